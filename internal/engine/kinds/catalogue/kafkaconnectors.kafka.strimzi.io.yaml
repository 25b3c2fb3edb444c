# Checked against strimzi/strimzi-kafka-operator 1.2: AbstractConnectOperator.java.
# Its /scale writes spec.tasksMax, which cannot be 0, so it only sleeps.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: kafkaconnectors.kafka.strimzi.io
  annotations:
    tidetable.dev/note: Needs Strimzi 0.38 or later. Stopping it frees no pod; its KafkaConnect does that.
spec:
  group: kafka.strimzi.io
  kind: KafkaConnector
  versions: [v1, v1beta2]
  sleep: {field: spec.state, value: stopped, awake: running}
  ready: >-
    self.?status.?connectorStatus.?connector.?state.orValue("") == "RUNNING" &&
    self.?status.?conditions.orValue([]).exists(c, c.type == "Ready" && c.status == "True")
  skip:
  - when: self.metadata.?annotations[?"strimzi.io/pause-reconciliation"].orValue("").lowerAscii() == "true"
    message: its operator ignores it; remove the annotation strimzi.io/pause-reconciliation
