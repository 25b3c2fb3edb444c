# Checked against CrunchyData/postgres-operator v6.0: internal/controller/postgrescluster.
# An instance set without a name is named after its index in the status, such as "00".
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: postgresclusters.postgres-operator.crunchydata.com
  annotations:
    tidetable.dev/note: Its scheduled backups are suspended while it sleeps.
spec:
  group: postgres-operator.crunchydata.com
  kind: PostgresCluster
  versions: [v1, v1beta1]
  sleep: {field: spec.shutdown, value: true}
  ready: >-
    self.spec.instances.all(wanted, self.?status.?instances.orValue([]).exists(found,
    wanted.?name.orValue("") in ["", found.name] && found.?readyReplicas.orValue(0) >= wanted.?replicas.orValue(1)))
  skip:
  - when: self.spec.?paused.orValue(false)
    message: its operator ignores it; remove spec.paused
  wave: -1
