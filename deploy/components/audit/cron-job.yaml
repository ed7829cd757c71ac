apiVersion: batch/v1
kind: CronJob
metadata:
  name: fleetgate-audit
  namespace: fleetgate
  labels:
    app.kubernetes.io/name: fleetgate
    app.kubernetes.io/component: audit
spec:
  schedule: 17 3 * * *
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 1
      activeDeadlineSeconds: 1800
      template:
        metadata:
          labels:
            app.kubernetes.io/name: fleetgate
            app.kubernetes.io/component: audit
        spec:
          serviceAccountName: fleetgate-audit
          restartPolicy: Never
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            seccompProfile: { type: RuntimeDefault }
          containers:
            - name: audit
              image: fleetgate:replace-me
              args: [audit, --write-reports, --exit-zero, --config=/app/config/config.yaml]
              resources:
                requests: { cpu: 50m, memory: 192Mi }
                limits: { memory: 512Mi }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: config, mountPath: /app/config, readOnly: true }
          volumes:
            - name: config
              configMap: { name: fleetgate-config }
