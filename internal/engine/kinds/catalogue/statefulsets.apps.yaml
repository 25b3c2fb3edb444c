apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: statefulsets.apps
spec:
  group: apps
  kind: StatefulSet
  versions: [v1]
  shortName: sts
  count: {field: spec.replicas, scale: true}
  readyCount: status.readyReplicas
  guards:
  - when: self.?spec.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue("") == "Delete"
    message: scaling it down deletes volumes, since its persistentVolumeClaimRetentionPolicy.whenScaled is Delete; set that to Retain
