{{- if .Values.audit.enabled }}
{{- $metadata := dict "name" "fleetgate-audit" "namespace" .Release.Namespace "labels" (include "fleetgate.labels" "audit" | fromYaml) }}
apiVersion: v1
kind: ServiceAccount
metadata: {{ toJson $metadata }}
---
apiVersion: batch/v1
kind: CronJob
metadata: {{ toJson $metadata }}
spec:
  schedule: {{ quote .Values.audit.schedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 1
      activeDeadlineSeconds: 1800
      template:
        metadata:
          labels: {{ toJson $metadata.labels }}
        spec:
          serviceAccountName: fleetgate-audit
          restartPolicy: Never
          {{- include "fleetgate.pod" . | nindent 10 }}
          containers:
            - name: audit
              args: [audit, --write-reports, --exit-zero, --config=/app/config/config.yaml]
              resources: {{ toJson .Values.audit.resources }}
              {{- include "fleetgate.container" . | nindent 14 }}
          volumes:
            - { name: config, configMap: { name: fleetgate } }
{{- end }}
