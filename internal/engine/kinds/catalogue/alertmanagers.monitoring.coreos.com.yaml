# Checked against prometheus-operator/prometheus-operator v0.94: pkg/apis/monitoring/v1, pkg/alertmanager.
# Each pod's arguments list its peers, so any new count replaces every pod. Without storage, even a raise can lose the silences.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: alertmanagers.monitoring.coreos.com
  annotations:
    tidetable.dev/note: It must have spec.replicas; while it sleeps, no notification is sent.
spec:
  group: monitoring.coreos.com
  kind: Alertmanager
  versions: [v1]
  count: {field: spec.replicas, scale: true}
  readyCount: status.availableReplicas
  guards:
  - when: "!self.?spec.?storage.hasValue() || has(self.spec.storage.emptyDir) || has(self.spec.storage.ephemeral)"
    message: its silences live in its pods; give it spec.storage with only a volumeClaimTemplate
  - when: self.?spec.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue("") == "Delete"
    message: scaling it down deletes its volumes; set spec.persistentVolumeClaimRetentionPolicy.whenScaled to Retain
    allowRaising: true
  skip:
  - when: self.?spec.?paused.orValue(false)
    message: it is paused, so its operator ignores the count; remove spec.paused
