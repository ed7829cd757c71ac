# A placeholder: build deploy/Dockerfile, push it, and put its name here.
image: fleetgate:replace-me
imagePullSecrets: []

# managed (by fleetgate itself), openshift (the service CA) or cert-manager.
certificates: managed

# The file that --config names. While no pack fails closed, modes, exemptions and controllers can be set here. For anything
# else, put the config in a file and pass the output of: fleetgate manifests --config FILE --helm-values
config: {}
# Set by that command: the config, which `config` overrides, and its manifests. Default: generated/values.yaml.
generated: {}
# Extra files beside the config, such as modules, by name.
files: {}

# Namespaces that get the Role which the rules need there, such as [kube-federation-system] for KubeFed's Secrets.
rolesIn: []

replicas: 2
resources:
  requests: { cpu: 50m, memory: 192Mi }
  limits: { memory: 512Mi }
nodeOptions: --max-semi-space-size=4 --max-old-space-size=384
extraArgs: []
nodeSelector: {}
tolerations: []
priorityClassName: ''

networkPolicy:
  enabled: true
  # The peers that may scrape /metrics.
  monitoringNamespaces: [monitoring, openshift-monitoring, openshift-user-workload-monitoring]

audit:
  enabled: false
  schedule: 17 3 * * *
  resources:
    requests: { cpu: 50m, memory: 192Mi }
    limits: { memory: 512Mi }
  # Extra RBAC rules, such as a list of federated types that KubeFed does not enable by default.
  extraRules: []

# A ServiceMonitor and alert rules for the Prometheus Operator.
monitoring:
  enabled: false
  # The labels that your Prometheus selects these objects by.
  labels: {}
