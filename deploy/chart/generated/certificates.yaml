# A separate CA: a renewed self-signed leaf would replace the caBundle a minute before the kubelet updates the volume.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: { name: fleetgate-self-signed, namespace: fleetgate }
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: { name: fleetgate-ca, namespace: fleetgate }
spec:
  isCA: true
  commonName: fleetgate-ca
  secretName: fleetgate-ca
  duration: 87600h
  # With the same key, the current leaf still verifies against a renewed CA.
  privateKey: { algorithm: ECDSA, rotationPolicy: Never }
  issuerRef: { name: fleetgate-self-signed }
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: { name: fleetgate-ca, namespace: fleetgate }
spec:
  ca: { secretName: fleetgate-ca }
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: { name: fleetgate, namespace: fleetgate }
spec:
  secretName: fleetgate-serving-cert
  dnsNames: [fleetgate.fleetgate.svc]
  privateKey: { algorithm: ECDSA, rotationPolicy: Always }
  issuerRef: { name: fleetgate-ca }
