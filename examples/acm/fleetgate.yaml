# Installs fleetgate on each OpenShift cluster of the set "global" that has the label fleetgate=enabled.
apiVersion: cluster.open-cluster-management.io/v1beta2
kind: ManagedClusterSetBinding
metadata: { name: global, namespace: openshift-gitops }
spec: { clusterSet: global }
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata: { name: fleetgate, namespace: openshift-gitops }
spec:
  clusterSets: [global]
  predicates:
    - requiredClusterSelector:
        labelSelector:
          matchLabels: { vendor: OpenShift, fleetgate: enabled }
  # Without these, a cluster that loses its connection to the hub leaves the Placement.
  tolerations:
    - { key: cluster.open-cluster-management.io/unreachable, operator: Exists }
    - { key: cluster.open-cluster-management.io/unavailable, operator: Exists }
---
apiVersion: apps.open-cluster-management.io/v1beta1
kind: GitOpsCluster
metadata: { name: fleetgate, namespace: openshift-gitops }
spec:
  argoServer: { argoNamespace: openshift-gitops }
  placementRef: { apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, name: fleetgate }
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: { name: fleetgate, namespace: openshift-gitops }
spec:
  generators:
    - clusterDecisionResource:
        configMapRef: acm-placement
        labelSelector:
          matchLabels: { cluster.open-cluster-management.io/placement: fleetgate }
        requeueAfterSeconds: 180
  template:
    metadata: { name: 'fleetgate-{{name}}' }
    spec:
      project: default
      destination: { server: '{{server}}', namespace: fleetgate }
      source:
        repoURL: https://git.example.com/platform/fleetgate.git # your copy of this repository
        targetRevision: main
        path: deploy/chart
        helm:
          releaseName: fleetgate
          valuesObject:
            image: fleetgate:replace-me
            certificates: openshift
            config: { mode: audit }
      syncPolicy:
        automated: { prune: true }
        syncOptions: [CreateNamespace=true, ServerSideApply=true]
