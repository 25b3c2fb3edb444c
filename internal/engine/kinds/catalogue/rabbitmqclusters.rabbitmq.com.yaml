# Checked against rabbitmq/cluster-operator v2.22: internal/controller, internal/resource/statefulset.go, internal/status.
# The operator refuses every decrease but that to 0, and wakes only to the count that it had, so it only sleeps.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: rabbitmqclusters.rabbitmq.com
  annotations:
    tidetable.dev/note: Needs operator 2.16 or later. Transient messages are lost, and it does not wake if `spec.replicas` changed while it slept.
spec:
  group: rabbitmq.com
  kind: RabbitmqCluster
  versions: [v1beta1]
  sleep: {field: spec.replicas, value: 0}
  ready: self.?status.?conditions.orValue([]).exists(c, c.type == "AllReplicasReady" && c.status == "True")
  guards:
  # The size is a number or a quantity, such as 0 or "0Gi".
  - when: self.spec.?persistence.?storage.hasValue() && string(self.spec.persistence.storage).matches("^[0.]+[A-Za-z]*$")
    message: its data lives in its pods; give it a spec.persistence.storage above 0
  - when: self.spec.?override.?statefulSet.?spec.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue("") == "Delete"
    message: its volumes are deleted with its pods; set spec.override.statefulSet.spec.persistentVolumeClaimRetentionPolicy.whenScaled to Retain
  skip:
  - when: self.metadata.?labels[?"rabbitmq.com/pauseReconciliation"].orValue("") == "true"
    message: its operator ignores it; remove the label rabbitmq.com/pauseReconciliation
  - when: self.spec.?override.?statefulSet.?spec.?replicas.hasValue()
    message: spec.override.statefulSet.spec.replicas takes precedence over spec.replicas; remove it
  wave: -1
