# This policy has no binding, so it has no effect. Kubernetes before 1.30 does not serve its kind, and kubectl's error then
# shows its name. `kubectl apply --dry-run=client` returns that error before anything is installed.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: fleetgate-needs-kubernetes-1.30-or-later
  labels:
    app.kubernetes.io/name: fleetgate
    app.kubernetes.io/component: version-check
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: [fleetgate.dev], apiVersions: [v1], resources: [nothing], operations: [CREATE] }
  validations:
    - expression: 'true'
