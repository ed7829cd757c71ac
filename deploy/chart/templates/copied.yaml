{{- /* Objects that are the same as in the kustomize files, except for their namespace and labels. */}}
{{- $namespace := .Release.Namespace }}
{{- $files := list }}
{{- if eq .Values.certificates "cert-manager" }}{{ $files = append $files "certificates" }}{{ end }}
{{- if .Values.monitoring.enabled }}{{ $files = concat $files (list "service-monitor" "alerts") }}{{ end }}
{{- range $file := $files }}
{{- range $.Files.Get (printf "generated/%s.yaml" $file) | splitList "\n---\n" }}
{{- $object := replace "fleetgate.fleetgate.svc" (printf "fleetgate.%s.svc" $namespace) . | fromYaml }}
{{- $_ := set $object.metadata "namespace" $namespace }}
{{- if ne $file "certificates" }}{{ $_ := merge $object.metadata.labels $.Values.monitoring.labels }}{{ end }}
---
{{ toYaml $object }}
{{- end }}
{{- end }}
