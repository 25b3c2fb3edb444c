# Checked against strimzi/strimzi-kafka-operator 1.2: KafkaConnectAssemblyOperator.java.
# It is Ready with no replicas too. The operator writes status.replicas only after it has waited for the pods.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: kafkaconnects.kafka.strimzi.io
  annotations:
    tidetable.dev/note: Its KafkaConnectors report an error while it sleeps.
spec:
  group: kafka.strimzi.io
  kind: KafkaConnect
  versions: [v1, v1beta2]
  count: {field: spec.replicas, scale: true}
  ready: >-
    self.spec.replicas > 0 && self.?status.?replicas.orValue(0) >= self.spec.replicas &&
    self.?status.?conditions.orValue([]).exists(c, c.type == "Ready" && c.status == "True")
  skip:
  - when: self.metadata.?annotations[?"strimzi.io/pause-reconciliation"].orValue("").lowerAscii() == "true"
    message: its operator ignores it; remove the annotation strimzi.io/pause-reconciliation
