# OpenShift's service CA issues the certificate and injects its CA.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
components:
  - ../../components/mounted-certificate
patches:
  - target: { kind: Service, name: fleetgate }
    patch: |
      - op: add
        path: /metadata/annotations/service.beta.openshift.io~1serving-cert-secret-name
        value: fleetgate-serving-cert
  - target: { kind: .*WebhookConfiguration, name: fleetgate }
    patch: |
      - op: add
        path: /metadata/annotations/service.beta.openshift.io~1inject-cabundle
        value: 'true'
