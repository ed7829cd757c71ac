# Serves with the Secret fleetgate-serving-cert, which is issued externally, and removes all write permissions.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: { labelSelector: app.kubernetes.io/component=certificates }
    patch: |
      $patch: delete
      apiVersion: v1
      kind: Any
      metadata: { name: any }
  - target: { kind: Deployment, name: fleetgate }
    patch: |
      - { op: test, path: /spec/template/spec/containers/0/args/1, value: --cert-secret=fleetgate-tls }
      - { op: test, path: /spec/template/spec/containers/0/args/2, value: --service=fleetgate }
      - { op: remove, path: /spec/template/spec/containers/0/args/2 }
      - { op: replace, path: /spec/template/spec/containers/0/args/1, value: --cert-dir=/app/tls }
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: { name: tls, mountPath: /app/tls, readOnly: true }
      # 288 is 0440. The image's group, and OpenShift's, is root, which owns the files.
      - op: add
        path: /spec/template/spec/volumes/-
        value: { name: tls, secret: { secretName: fleetgate-serving-cert, defaultMode: 288 } }
