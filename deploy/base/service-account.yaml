apiVersion: v1
kind: ServiceAccount
metadata:
  name: fleetgate
  namespace: fleetgate
  labels:
    app.kubernetes.io/name: fleetgate
    app.kubernetes.io/component: webhook
