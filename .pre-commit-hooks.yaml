- id: fleetgate
  name: fleetgate check
  description: Judge Machine API, KubeFed and Open Cluster Management objects as the admission webhook would.
  entry: fleetgate check
  language: node
  files: (?i)\.(ya?ml|json)$
  # Cross-object rules resolve references among the inputs of one invocation.
  require_serial: true
