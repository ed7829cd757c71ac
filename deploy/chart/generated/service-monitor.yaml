apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: fleetgate
  namespace: fleetgate
  labels:
    app.kubernetes.io/name: fleetgate
    app.kubernetes.io/component: webhook
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: fleetgate
      app.kubernetes.io/component: webhook
  endpoints:
    - { port: ops, path: /metrics }
