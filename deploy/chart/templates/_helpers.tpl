{{- define "fleetgate.labels" -}}
app.kubernetes.io/name: fleetgate
app.kubernetes.io/component: {{ . }}
{{- end }}

{{- define "fleetgate.metadata" -}}
name: fleetgate
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "fleetgate.labels" "webhook" | nindent 2 }}
{{- end }}

{{/* The pod spec fields that the server and the audit share. */}}
{{- define "fleetgate.pod" -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  seccompProfile: { type: RuntimeDefault }
{{- range $key, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "priorityClassName" }}
{{- if $value }}
{{ dict $key $value | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{- define "fleetgate.container" -}}
image: {{ .Values.image | quote }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
volumeMounts:
  - { name: config, mountPath: /app/config, readOnly: true }
{{- end }}
