apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: fleetgate
  namespace: fleetgate
  labels:
    app.kubernetes.io/name: fleetgate
    app.kubernetes.io/component: webhook
spec:
  maxUnavailable: 1
  # An unhealthy replica must not block a node drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: fleetgate
      app.kubernetes.io/component: webhook
