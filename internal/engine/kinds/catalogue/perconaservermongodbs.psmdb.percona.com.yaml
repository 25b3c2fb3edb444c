# Checked against percona/percona-server-mongodb-operator v1.22: pkg/controller/perconaservermongodb, pkg/psmdb.
# Pausing lowers each replica set in steps. With the finalizer percona.com/delete-psmdb-pvc, such a step deletes
# every data volume that has no pod, even those of a shard that has already stopped.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: perconaservermongodbs.psmdb.percona.com
  annotations:
    tidetable.dev/note: A running backup delays its sleep.
spec:
  group: psmdb.percona.com
  kind: PerconaServerMongoDB
  versions: [v1]
  sleep: {field: spec.pause, value: true}
  ready: self.?status.?state.orValue("") == "ready"
  guards:
  - when: self.metadata.?finalizers.orValue([]).exists(f, f in ["percona.com/delete-psmdb-pvc", "delete-psmdb-pvc"])
    message: its operator may delete the volumes of the pods that stop; remove the finalizer percona.com/delete-psmdb-pvc
  - when: >-
      self.spec.?replsets.orValue([]).exists(r, !r.?volumeSpec.?persistentVolumeClaim.hasValue() &&
      (r.?volumeSpec.?emptyDir.hasValue() || r.?volumeSpec.?hostPath.hasValue()))
    message: its data lives in its pods or on their nodes; give each of spec.replsets a volumeSpec.persistentVolumeClaim
  - when: >-
      self.spec.?sharding.?enabled.orValue(false) &&
      !self.spec.sharding.?configsvrReplSet.?volumeSpec.?persistentVolumeClaim.hasValue()
    message: its config servers keep their data in their pods or on their nodes; give it spec.sharding.configsvrReplSet.volumeSpec.persistentVolumeClaim
  - when: self.spec.?replsets.orValue([]).exists(r, r.?storage.?engine.orValue("") == "inMemory")
    message: its data lives in memory; give each of spec.replsets the storage.engine wiredTiger
  skip:
  - when: self.spec.?unmanaged.orValue(false)
    message: it pauses only once its first pod is the primary, and spec.unmanaged leaves the primary to another site
  wave: -1
