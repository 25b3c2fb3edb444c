# Checked against kubernetes/kubernetes v1.36: pkg/controller/disruption.
# The two fields exclude each other, and a maxUnavailable of 0 would block every eviction.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: poddisruptionbudgets.policy
  annotations:
    tidetable.dev/note: Asleep, it lets every ready pod be evicted.
spec:
  group: policy
  kind: PodDisruptionBudget
  versions: [v1]
  shortName: pdb
  namedOnly: true
  sleep:
    field: spec.minAvailable
    value: 0
    instead: {field: spec.maxUnavailable, value: "100%"}
