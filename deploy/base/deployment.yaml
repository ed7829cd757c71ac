apiVersion: apps/v1
kind: Deployment
metadata:
  name: fleetgate
  namespace: fleetgate
  labels:
    app.kubernetes.io/name: fleetgate
    app.kubernetes.io/component: webhook
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  # Lets kube-proxy on every node add a new pod's endpoint before an old pod terminates.
  minReadySeconds: 5
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: fleetgate
      app.kubernetes.io/component: webhook
  template:
    metadata:
      labels: *labels
    spec:
      serviceAccountName: fleetgate
      enableServiceLinks: false
      # No runAsUser: the image has one, and OpenShift assigns its own.
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          # A soft constraint, so that both replicas are scheduled when only one node is available.
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: *labels
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: fleetgate
          # A placeholder: build deploy/Dockerfile, push it, and put its name here.
          image: fleetgate:replace-me
          args:
            - serve
            - --cert-secret=fleetgate-tls
            - --service=fleetgate
            # Every address of the pod, IPv4 and IPv6. kubectl port-forward connects to its loopback address.
            - --host=
            - --config=/app/config/config.yaml
            - --fallback-config=/app/config/installed.yaml
          env:
            - name: NODE_OPTIONS
              value: --max-semi-space-size=4 --max-old-space-size=384
          resources:
            requests: { cpu: 50m, memory: 192Mi }
            limits: { memory: 512Mi }
          ports:
            - { name: https, containerPort: 8443 }
            - { name: ops, containerPort: 8080 }
          readinessProbe:
            httpGet: { path: /readyz, port: ops }
            periodSeconds: 2
            timeoutSeconds: 3
          livenessProbe:
            httpGet: { path: /healthz, port: ops }
            timeoutSeconds: 5
            failureThreshold: 6
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            # Mounted as a directory, because the kubelet never updates a subPath mount.
            - { name: config, mountPath: /app/config, readOnly: true }
      volumes:
        - name: config
          configMap: { name: fleetgate-config }
