apiVersion: v1
kind: Namespace
metadata:
  name: fleetgate
  labels:
    app.kubernetes.io/name: fleetgate
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
