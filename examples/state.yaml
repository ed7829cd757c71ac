# A small fictional cluster for `npm start`: OpenShift on AWS, a KubeFed control plane and an OCM hub.
apiVersion: config.openshift.io/v1
kind: Infrastructure
metadata: { name: cluster }
status:
  infrastructureName: example-4f7kq
  platformStatus: { type: AWS, aws: { region: eu-west-1 } }
---
apiVersion: core.kubefed.io/v1beta1
kind: KubeFedConfig
metadata: { name: kubefed, namespace: kube-federation-system }
spec: { scope: Cluster }
---
apiVersion: core.kubefed.io/v1beta1
kind: FederatedTypeConfig
metadata: { name: namespaces, namespace: kube-federation-system }
spec:
  propagation: Enabled
  targetType: { version: v1, kind: Namespace, pluralName: namespaces, scope: Cluster }
  federatedType:
    group: types.kubefed.io
    version: v1beta1
    kind: FederatedNamespace
    pluralName: federatednamespaces
    scope: Namespaced
---
apiVersion: cluster.open-cluster-management.io/v1beta2
kind: ManagedClusterSet
metadata: { name: default }
