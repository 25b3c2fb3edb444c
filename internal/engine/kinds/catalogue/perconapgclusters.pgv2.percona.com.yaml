# Checked against percona/percona-postgresql-operator v3.0: percona/controller, pkg/apis/pgv2.percona.com/v2.
# Its data is always in claims, and the finalizer percona.com/delete-pvc acts only when the object is deleted.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: perconapgclusters.pgv2.percona.com
  annotations:
    tidetable.dev/note: A running backup delays its sleep. A major upgrade writes `spec.pause` too, so take the cluster out of its Schedule for one.
spec:
  group: pgv2.percona.com
  kind: PerconaPGCluster
  versions: [v2]
  sleep: {field: spec.pause, value: true}
  ready: self.?status.?state.orValue("") == "ready"
  skip:
  - when: self.spec.?unmanaged.orValue(false)
    message: its operator ignores it; remove spec.unmanaged
  wave: -1
