{{- $managed := eq .Values.certificates "managed" }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "fleetgate.metadata" . | nindent 2 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "fleetgate.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  minReadySeconds: 5
  selector:
    matchLabels:
      {{- include "fleetgate.labels" "webhook" | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "fleetgate.labels" "webhook" | nindent 8 }}
      annotations:
        {{- /* Restarts the pods when a setting that cannot be reloaded changes. */}}
        {{- $settings := include "fleetgate.settings" (list (include "fleetgate.config" . | fromJson) "mode") }}
        fleetgate.dev/settings: {{ print $settings (toJson .Values.files) | sha256sum | quote }}
    spec:
      serviceAccountName: fleetgate
      {{- include "fleetgate.pod" . | nindent 6 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "fleetgate.labels" "webhook" | nindent 14 }}
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: fleetgate
          args:
            - serve
            {{- if $managed }}
            - --cert-secret=fleetgate-tls
            - --service=fleetgate
            {{- else }}
            - --cert-dir=/app/tls
            {{- end }}
            {{- /* Every address of the pod, IPv4 and IPv6. kubectl port-forward connects to its loopback address. */}}
            - --host=
            - --config=/app/config/config.yaml
            - --fallback-config=/app/config/installed.yaml
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - { name: NODE_OPTIONS, value: {{ quote .Values.nodeOptions }} }
          ports:
            - { name: https, containerPort: 8443 }
            - { name: ops, containerPort: 8080 }
          readinessProbe: { httpGet: { path: /readyz, port: ops }, periodSeconds: 2, timeoutSeconds: 3 }
          livenessProbe: { httpGet: { path: /healthz, port: ops }, timeoutSeconds: 5, failureThreshold: 6 }
          resources: {{ toJson .Values.resources }}
          {{- include "fleetgate.container" . | nindent 10 }}
            {{- if not $managed }}
            - { name: tls, mountPath: /app/tls, readOnly: true }
            {{- end }}
      volumes:
        - { name: config, configMap: { name: fleetgate } }
        {{- if not $managed }}
        - { name: tls, secret: { secretName: fleetgate-serving-cert, defaultMode: 288 } }
        {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "fleetgate.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "fleetgate.labels" "webhook" | nindent 6 }}
