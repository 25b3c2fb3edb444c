# Checked against prometheus-operator/prometheus-operator v0.94: pkg/apis/monitoring/v1, pkg/prometheus/server.
# Its /scale writes shards, so the count is written directly. It may be raised under a guard, since an added replica holds only a copy.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: prometheuses.monitoring.coreos.com
  annotations:
    tidetable.dev/note: The count is for each shard; while it sleeps, nothing is scraped and no alert fires.
spec:
  group: monitoring.coreos.com
  kind: Prometheus
  versions: [v1]
  count: {field: spec.replicas, whenAbsent: 1}
  ready: >-
    self.status.availableReplicas > 0 &&
    self.status.availableReplicas >= self.spec.?replicas.orValue(1) * (self.spec.?shards.orValue(1) > 1 ? self.spec.shards : 1)
  guards:
  - when: "!self.?spec.?storage.hasValue() || has(self.spec.storage.emptyDir) || has(self.spec.storage.ephemeral)"
    message: its data lives in its pods; give it spec.storage with only a volumeClaimTemplate
    allowRaising: true
  - when: self.?spec.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue("") == "Delete"
    message: scaling it down deletes its volumes; set spec.persistentVolumeClaimRetentionPolicy.whenScaled to Retain
    allowRaising: true
  skip:
  - when: self.?spec.?paused.orValue(false)
    message: it is paused, so its operator ignores the count; remove spec.paused
