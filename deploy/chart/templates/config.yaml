{{- range (include "fleetgate.generated" . | fromJson).modules }}
{{- $name := clean .path }}
{{- if not (hasKey $.Values.files $name) }}
{{- fail (printf "the config names the module %s: give its text under files, as with --set-file 'files.%s=%s'; it must sit beside the config, in no subfolder" .path (base .path | replace "." "\\.") .path) }}
{{- end }}
{{- if ne (get $.Values.files $name | sha256sum) .sha256 }}
{{- fail (printf "files.%s is not the module that the values were generated from: run `fleetgate manifests --config FILE --helm-values` again, and pass the same file with --set-file" $name) }}
{{- end }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "fleetgate.metadata" . | nindent 2 }}
data:
  {{- /* A replica falls back to installed.yaml at startup if config.yaml was made invalid in the cluster. */}}
  {{- $config := include "fleetgate.config" . | fromJson | toYaml }}
  {{- merge (dict "config.yaml" $config "installed.yaml" $config) .Values.files | toYaml | nindent 2 }}
