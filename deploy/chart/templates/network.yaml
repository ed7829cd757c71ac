apiVersion: v1
kind: Service
metadata:
  {{- include "fleetgate.metadata" . | nindent 2 }}
  {{- if eq .Values.certificates "openshift" }}
  annotations:
    service.beta.openshift.io/serving-cert-secret-name: fleetgate-serving-cert
  {{- end }}
spec:
  selector:
    {{- include "fleetgate.labels" "webhook" | nindent 4 }}
  ports:
    - { name: https, port: 443, targetPort: https }
    - { name: ops, port: 8080, targetPort: ops }
{{- if .Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "fleetgate.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: fleetgate }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 8443, protocol: TCP }]
    - ports: [{ port: 8080, protocol: TCP }]
      from:
        - namespaceSelector:
            matchExpressions:
              - key: kubernetes.io/metadata.name
                operator: In
                values: {{ toJson .Values.networkPolicy.monitoringNamespaces }}
{{- end }}
