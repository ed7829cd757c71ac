apiVersion: v1
kind: Service
metadata:
  name: fleetgate
  namespace: fleetgate
  labels:
    app.kubernetes.io/name: fleetgate
    app.kubernetes.io/component: webhook
spec:
  selector:
    app.kubernetes.io/name: fleetgate
    app.kubernetes.io/component: webhook
  ports:
    - { name: https, port: 443, targetPort: https }
    - { name: ops, port: 8080, targetPort: ops }
