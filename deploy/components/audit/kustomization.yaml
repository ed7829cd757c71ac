# A nightly audit, stored as openreports.io Reports and ClusterReports.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - service-account.yaml
  - rbac.yaml
  - cron-job.yaml
