# Checked against strimzi/strimzi-kafka-operator 1.2: KafkaMirrorMaker2AssemblyOperator.java.
# It is Ready with no replicas too. The operator writes status.replicas only after it has waited for the pods.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: kafkamirrormaker2s.kafka.strimzi.io
  annotations:
    tidetable.dev/note: Records that expire at the source while it sleeps are never mirrored.
spec:
  group: kafka.strimzi.io
  kind: KafkaMirrorMaker2
  versions: [v1, v1beta2]
  count: {field: spec.replicas, scale: true}
  ready: >-
    self.spec.replicas > 0 && self.?status.?replicas.orValue(0) >= self.spec.replicas &&
    self.?status.?conditions.orValue([]).exists(c, c.type == "Ready" && c.status == "True")
  skip:
  - when: self.metadata.?annotations[?"strimzi.io/pause-reconciliation"].orValue("").lowerAscii() == "true"
    message: its operator ignores it; remove the annotation strimzi.io/pause-reconciliation
