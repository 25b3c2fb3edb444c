# Checked against cloudnative-pg/cloudnative-pg v1.30: api/v1/pooler_types.go, internal/controller/pooler_status.go.
# It has no readiness, since status.instances counts unready pods too.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: poolers.postgresql.cnpg.io
  annotations:
    tidetable.dev/note: It does not sleep with its Cluster, so select both.
spec:
  group: postgresql.cnpg.io
  kind: Pooler
  versions: [v1]
  count: {field: spec.instances, scale: true}
  wave: -1
