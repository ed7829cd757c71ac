apiVersion: v1
kind: ServiceAccount
metadata:
  name: fleetgate-audit
  namespace: fleetgate
  labels:
    app.kubernetes.io/name: fleetgate
    app.kubernetes.io/component: audit
