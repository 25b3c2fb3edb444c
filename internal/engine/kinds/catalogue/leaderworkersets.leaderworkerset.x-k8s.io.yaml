# Checked against kubernetes-sigs/lws v0.10: api/leaderworkerset/v1, pkg/controllers.
# A group's workers are a StatefulSet that is deleted with its leader, so whenDeleted also acts on any decrease.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: leaderworkersets.leaderworkerset.x-k8s.io
spec:
  group: leaderworkerset.x-k8s.io
  kind: LeaderWorkerSet
  versions: [v1]
  count: {field: spec.replicas, scale: true}
  unit: group
  readyCount: status.readyReplicas
  guards:
  - when: >-
      size(self.?spec.?leaderWorkerTemplate.?volumeClaimTemplates.orValue([])) > 0 &&
      self.spec.leaderWorkerTemplate.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue("") == "Delete"
    message: scaling it down deletes its leaders' volumes; set spec.leaderWorkerTemplate.persistentVolumeClaimRetentionPolicy.whenScaled to Retain
  - when: >-
      size(self.?spec.?leaderWorkerTemplate.?volumeClaimTemplates.orValue([])) > 0 &&
      self.spec.leaderWorkerTemplate.?size.orValue(1) > 1 &&
      self.spec.leaderWorkerTemplate.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue("") == "Delete"
    message: scaling it down deletes its workers' volumes; set spec.leaderWorkerTemplate.persistentVolumeClaimRetentionPolicy.whenDeleted to Retain
