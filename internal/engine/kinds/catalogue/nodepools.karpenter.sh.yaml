# Completed in nodepool.go, which adds the budgets and the limits.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: nodepools.karpenter.sh
  annotations:
    tidetable.dev/note: Only a static pool has a count.
spec:
  group: karpenter.sh
  kind: NodePool
  versions: [v1]
  scope: Cluster
  count: {field: spec.replicas, whenAbsent: 0}
  unit: node
  readyCount: status.nodes
