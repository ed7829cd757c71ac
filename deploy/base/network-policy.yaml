apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: fleetgate
  namespace: fleetgate
  labels:
    app.kubernetes.io/name: fleetgate
    app.kubernetes.io/component: webhook
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: fleetgate
  # The API server's address and port differ by cluster, and a wrong ingress or egress rule causes an outage.
  policyTypes: [Ingress]
  ingress:
    - ports:
        - { port: 8443, protocol: TCP }
    - ports:
        - { port: 8080, protocol: TCP }
      from:
        - namespaceSelector:
            matchExpressions:
              - key: kubernetes.io/metadata.name
                operator: In
                values: [monitoring, openshift-monitoring, openshift-user-workload-monitoring]
