# Checked against mariadb-operator/mariadb-operator 26.6: api/v1alpha1, internal/webhook/v1alpha1, pkg/builder.
# Its /scale bypasses the operator's webhook, so it could stop a Galera cluster or give a single server a second,
# unrelated database. It therefore only sleeps, and the field is written directly.
# Before 25.10 a mutating webhook turns 0 into 1. Its status.replicas counts ready pods.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: mariadbs.k8s.mariadb.com
  annotations:
    tidetable.dev/note: Needs operator 25.10 or later. Only a single server sleeps, not one with Galera or replication.
spec:
  group: k8s.mariadb.com
  kind: MariaDB
  versions: [v1alpha1]
  sleep: {field: spec.replicas, value: 0, awake: 1}
  ready: >-
    self.?status.?replicas.orValue(0) > 0 &&
    self.?status.?conditions.orValue([]).exists(c, c.type == "Ready" && c.status == "True")
  guards:
  - when: self.spec.?storage.?ephemeral.orValue(false)
    message: its data lives in its pod; give it spec.storage.size in place of spec.storage.ephemeral
  - when: self.spec.?storage.?pvcRetentionPolicy.?whenScaled.orValue("") == "Delete"
    message: its volume is deleted with its pod; set spec.storage.pvcRetentionPolicy.whenScaled to Retain
  skip:
  - when: self.spec.?galera.?enabled.orValue(false) || self.spec.?replication.?enabled.orValue(false)
    message: its operator refuses fewer than 2 replicas with Galera or replication
  - when: self.spec.?suspend.orValue(false)
    message: its operator ignores it; remove spec.suspend
  wave: -1
