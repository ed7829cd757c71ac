{{- /* Webhook configurations and RBAC, as `fleetgate manifests --helm-values` derived them from the rules. */}}
{{- $generated := include "fleetgate.generated" . | replace "RELEASE_NAMESPACE" .Release.Namespace | fromJson }}
{{- $objects := concat $generated.rbac $generated.webhooks }}

{{- if eq .Values.certificates "managed" }}
{{- $objects = concat $objects $generated.certificates }}
{{- else }}
{{- $injection := dict
  "openshift" (dict "service.beta.openshift.io/inject-cabundle" "true")
  "cert-manager" (dict "cert-manager.io/inject-ca-from" (print .Release.Namespace "/fleetgate")) }}
{{- range $generated.webhooks }}
{{- $_ := set .metadata "annotations" (get $injection $.Values.certificates) }}
{{- end }}
{{- end }}

{{- range $namespace := uniq .Values.rolesIn }}
{{- $before := len $objects }}
{{- range $generated.roles }}
{{- if eq .metadata.namespace $namespace }}{{ $objects = append $objects . }}{{ end }}
{{- end }}
{{- if eq $before (len $objects) }}
{{- fail (printf "rolesIn: no rule reads anything in namespace %s; if KubeFed runs there, say so in packs.kubefed.namespace of the config" $namespace) }}
{{- end }}
{{- end }}

{{- if .Values.audit.enabled }}
{{- $role := first $generated.audit }}
{{- $_ := set $role "rules" (concat $role.rules .Values.audit.extraRules) }}
{{- $objects = concat $objects $generated.audit }}
{{- end }}

{{- range $objects }}
---
{{ toYaml . }}
{{- end }}
