# Permits fleetgate to list the Secrets in KubeFed's namespace. Set that namespace as packs.kubefed.namespace in the
# config. The Namespace itself is never listed here: uninstalling would delete it.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml
