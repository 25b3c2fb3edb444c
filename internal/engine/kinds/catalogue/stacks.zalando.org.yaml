# Checked against zalando-incubator/stackset-controller v1.4.131: pkg/core, docs/stack_crd.yaml.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: stacks.zalando.org
  annotations:
    tidetable.dev/note: With spec.autoscaler only a change to or from 0 has effect, and a Stack that was scaled down for lack of traffic stays down.
spec:
  group: zalando.org
  kind: Stack
  versions: [v1]
  count: {field: spec.replicas, scale: true}
  readyCount: status.readyReplicas
  skip:
  - when: self.metadata.?annotations[?"zalando.org/forward-backend"].hasValue()
    message: it forwards its traffic to another cluster and has no pods
