# Checked against kubernetes-sigs/kueue v0.17: apis/kueue, pkg/controller/core.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: localqueues.kueue.x-k8s.io
  annotations:
    tidetable.dev/note: Asleep, it admits nothing new, and admitted workloads run to their end.
spec:
  group: kueue.x-k8s.io
  kind: LocalQueue
  versions: [v1beta2, v1beta1]
  sleep: {field: spec.stopPolicy, value: Hold, awake: None}
  ready: >-
    self.spec.?stopPolicy.orValue("None") == "None" &&
    self.?status.?conditions.orValue([]).exists(c, c.type == "Active" && c.status == "True")
  skip:
  - when: self.?spec.?stopPolicy.orValue("") == "HoldAndDrain"
    message: it is being drained, which sleep would stop; set spec.stopPolicy to None when that is done
