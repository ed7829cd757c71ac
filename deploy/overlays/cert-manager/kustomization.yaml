# cert-manager issues the certificate and injects its CA.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - certificates.yaml
components:
  - ../../components/mounted-certificate
patches:
  - target: { kind: .*WebhookConfiguration, name: fleetgate }
    patch: |
      - op: add
        path: /metadata/annotations/cert-manager.io~1inject-ca-from
        value: fleetgate/fleetgate
