# Checked against percona/percona-xtradb-cluster-operator v1.19: pkg/apis/pxc/v1, pkg/controller/pxc, pkg/pxc/app.
# Its /scale writes spec.pxc.size, which the operator refuses below 3, so it only sleeps.
# The finalizer percona.com/delete-pxc-pvc acts only when the object is deleted.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: perconaxtradbclusters.pxc.percona.com
  annotations:
    tidetable.dev/note: A restore writes `spec.pause` too, so take the cluster out of its Schedule for one.
spec:
  group: pxc.percona.com
  kind: PerconaXtraDBCluster
  versions: [v1]
  sleep: {field: spec.pause, value: true}
  ready: self.?status.?state.orValue("") == "ready"
  guards:
  - when: >-
      !self.spec.?pxc.?volumeSpec.?persistentVolumeClaim.hasValue() &&
      (self.spec.?pxc.?volumeSpec.?emptyDir.hasValue() || self.spec.?pxc.?volumeSpec.?hostPath.hasValue())
    message: its data lives in its pods or on their nodes; give it spec.pxc.volumeSpec.persistentVolumeClaim
  wave: -1
