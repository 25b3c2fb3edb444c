# Checked against kubernetes/kubernetes v1.36: pkg/controller/daemon, pkg/registry/apps/daemonset.
# Pods are deleted from nodes that no longer match under either update strategy.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: daemonsets.apps
  annotations:
    tidetable.dev/side-effects: 'metadata.annotations["deprecated.daemonset.template.generation"]'
    tidetable.dev/note: Nodes lose its pods while it sleeps, and each sleep is a revision to which `kubectl rollout undo` can return.
spec:
  group: apps
  kind: DaemonSet
  versions: [v1]
  shortName: ds
  namedOnly: true
  sleep: {field: 'spec.template.spec.nodeSelector["tidetable.dev/asleep"]', value: "true"}
  ready: >-
    !self.spec.template.spec.?nodeSelector[?"tidetable.dev/asleep"].hasValue() &&
    self.?status.?observedGeneration.orValue(0) >= self.metadata.generation &&
    self.status.?numberReady.orValue(0) >= self.status.?desiredNumberScheduled.orValue(0)
  guards:
  - when: >-
      self.spec.?updateStrategy.?type.orValue("") == "OnDelete" &&
      !self.spec.?template.?spec.?nodeSelector[?"tidetable.dev/asleep"].hasValue()
    message: its pods are replaced only by hand, and sleep would replace them all with the newest template; set spec.updateStrategy.type to RollingUpdate
