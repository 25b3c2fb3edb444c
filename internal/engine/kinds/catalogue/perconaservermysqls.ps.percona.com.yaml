# Checked against percona/percona-server-mysql-operator v1.2: api/v1, pkg/controller/ps, pkg/mysql.
# The finalizer percona.com/delete-mysql-pvc acts only when the object is deleted.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: perconaservermysqls.ps.percona.com
  annotations:
    tidetable.dev/note: A restore writes `spec.pause` too, so take the cluster out of its Schedule for one.
spec:
  group: ps.percona.com
  kind: PerconaServerMySQL
  versions: [v1, v1alpha1]
  sleep: {field: spec.pause, value: true}
  ready: self.?status.?state.orValue("") == "ready"
  guards:
  - when: >-
      !self.spec.?mysql.?volumeSpec.?persistentVolumeClaim.hasValue() &&
      (self.spec.?mysql.?volumeSpec.?emptyDir.hasValue() || self.spec.?mysql.?volumeSpec.?hostPath.hasValue())
    message: its data lives in its pods or on their nodes; give it spec.mysql.volumeSpec.persistentVolumeClaim
  wave: -1
