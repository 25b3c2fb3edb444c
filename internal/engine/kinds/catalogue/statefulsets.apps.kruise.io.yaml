# Checked against openkruise/kruise v1.9: apis/apps, pkg/features.
# v1alpha1 is left out because it hides the retention policy, which the guard must see.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: statefulsets.apps.kruise.io
  annotations:
    tidetable.dev/chart-switch: KruiseStatefulSet
spec:
  group: apps.kruise.io
  kind: StatefulSet
  versions: [v1beta1]
  needsAPIVersion: true
  count: {field: spec.replicas, scale: true}
  readyCount: status.readyReplicas
  guards:
  - when: >-
      size(self.?spec.?volumeClaimTemplates.orValue([])) > 0 &&
      self.spec.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue("") == "Delete"
    message: scaling it down deletes its volumes; set spec.persistentVolumeClaimRetentionPolicy.whenScaled to Retain
