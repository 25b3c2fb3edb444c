# Checked against zalando/postgres-operator v2.0: pkg/cluster, pkg/apis/acid.zalan.do/v1.
# It has no readiness, since its status says Running with no instances too.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: postgresqls.acid.zalan.do
  annotations:
    tidetable.dev/note: 'Check two settings of its operator, which no guard can see: `when_scaled: delete` deletes the volumes of the pods that go, and `min_instances` keeps it awake.'
spec:
  group: acid.zalan.do
  kind: postgresql
  versions: [v1]
  count: {field: spec.numberOfInstances}
  wave: -1
