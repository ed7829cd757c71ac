apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - kubernetes-version.yaml
  - namespace.yaml
  - service-account.yaml
  - rbac.yaml
  - certificates.yaml
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml
  - network-policy.yaml
  - webhooks.yaml
# The ConfigMap's name ends in a hash of its content, so a config change starts a rollout. With an invalid config it
# stops, and the old pods keep the last valid config even when they restart.
configMapGenerator:
  # Not plain `fleetgate`: kustomize would add the hash to that name in the resourceNames of a ClusterRole too.
  - name: fleetgate-config
    namespace: fleetgate
    # A replica falls back to installed.yaml at startup if config.yaml was made invalid in the cluster.
    files: [config.yaml, installed.yaml=config.yaml]
    options:
      # Makes Argo CD keep the last config until the new pods are ready.
      annotations: { argocd.argoproj.io/sync-options: PruneLast=true }
      labels:
        app.kubernetes.io/name: fleetgate
        app.kubernetes.io/component: webhook
