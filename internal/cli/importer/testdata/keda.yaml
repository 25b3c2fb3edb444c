apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: only-cron
  namespace: shop
spec:
  scaleTargetRef: {name: only-cron}
  minReplicaCount: 1
  maxReplicaCount: 8
  cooldownPeriod: 600
  pollingInterval: 10
  cooldown: 5
  triggers:
  - type: cron
    metadata: {timezone: Europe/Prague, start: "30 6 * * 1-5", end: "0 22 * * 1-5", desiredReplicas: "3"}
  - type: cron
    metadata: {timezone: Europe/Prague, start: "0 18 * * 5", end: "0 8 * * 1", desiredReplicas: "20"}
  - type: cron
    metadata: {timezone: Europe/Prague, start: "0 0 1 * *", end: "0 0 2 * *", desiredReplicas: "5"}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: queue
  resourceVersion: "7"
spec:
  scaleTargetRef: {name: queue}
  minReplicaCount: 2
  idleReplicaCount: 0
  triggers:
  - type: cron
    metadata: {timezone: UTC, start: "0 9 * * 1-5", end: "0 17 * * *", desiredReplicas: "4"}
  - type: rabbitmq
    metadata: {queueName: jobs, value: "20", activate: "yes"}
status: {hpaName: keda-hpa-queue}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: cpu
spec:
  scaleTargetRef: {name: cpu}
  triggers:
  - type: cron
    metadata: {timezone: Europe/Prague, start: "0 22 * * *", end: "0 6 * * *", desiredReplicas: "2"}
  - type: cpu
    metricType: Utilization
    metadata: {value: "60"}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: paused
  annotations:
    autoscaling.keda.sh/paused: "true"
spec:
  scaleTargetRef: {name: paused}
  triggers:
  - type: cron
    metadata: {timezone: Europe/Prague, start: "0 0 * * 6", end: "0 0 * * 1", desiredReplicas: "2"}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: formula
spec:
  scaleTargetRef: {name: formula}
  advanced:
    scalingModifiers: {formula: "a + b", target: "1"}
  triggers:
  - type: cron
    metadata: {timezone: Europe/Prague, start: "0 8 * * *", end: "0 9 * * *", desiredReplicas: "2"}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: no-cron
spec:
  scaleTargetRef: {name: no-cron}
  triggers:
  - type: kafka
    metadata: {topic: cron}
    newKey: 1
