# Checked against strimzi/strimzi-kafka-operator 1.2: KafkaClusterCreator.java, NodePoolUtils.java, PvcReconciler.java.
# Kafka cannot sleep. The kind is here because its /scale would otherwise be written with no guard.
# It has no readiness, since status.replicas counts unready pods too.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: kafkanodepools.kafka.strimzi.io
  annotations:
    tidetable.dev/note: For spare brokers, not for sleep. Strimzi keeps brokers that hold partitions, unless their Kafka has `strimzi.io/skip-broker-scaledown-check`, which no guard can see.
spec:
  group: kafka.strimzi.io
  kind: KafkaNodePool
  versions: [v1, v1beta2]
  namedOnly: true
  count: {field: spec.replicas, scale: true}
  guards:
  - when: >-
      self.spec.?storage.?type.orValue("") == "ephemeral" ||
      self.spec.?storage.?volumes.orValue([]).exists(v, v.?type.orValue("") == "ephemeral")
    message: its data lives in its pods; give it spec.storage of type persistent-claim
  - when: >-
      self.spec.?storage.?deleteClaim.orValue(false) ||
      self.spec.?storage.?volumes.orValue([]).exists(v, v.?deleteClaim.orValue(false))
    message: its volumes are deleted with its brokers; set deleteClaim to false in spec.storage
  skip:
  - when: '"controller" in self.spec.?roles.orValue([])'
    message: the number of controllers cannot change; select a pool whose only role is broker
  wave: -1
