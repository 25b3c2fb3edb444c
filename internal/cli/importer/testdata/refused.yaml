apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: zero
spec:
  scaleTargetRef: {name: zero}
  triggers:
  - type: cron
    metadata: {timezone: Europe/Prague, start: "0 8 * * *", end: "0 9 * * *", desiredReplicas: "0"}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: zone
spec:
  scaleTargetRef: {name: zone}
  triggers:
  - type: cron
    metadata: {timezone: Europe/Berln, start: "0 8 * * *", end: "0 9 * * *", desiredReplicas: "1"}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: cron
spec:
  scaleTargetRef: {name: cron}
  triggers:
  - type: cron
    metadata: {timezone: Europe/Prague, start: "0 25 * * *", end: "0 9 * * *", desiredReplicas: "1"}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: type
spec:
  scaleTargetRef: {name: type}
  minReplicaCount: "2"
  triggers:
  - type: cron
    metadata: {timezone: Europe/Prague, start: "0 8 * * *", end: "0 9 * * *", desiredReplicas: "1"}
---
apiVersion: autoscaling.alibabacloud.com/v1beta1
kind: CronHorizontalPodAutoscaler
metadata:
  name: no-zone
spec:
  scaleTargetRef: {kind: Deployment, name: web}
  jobs:
  - {name: up, schedule: "0 0 8 * * *", targetSize: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: night
  annotations:
    downscaler/downtime: "Mon-Fri 20:00-08:00 UTC"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: replicas
  annotations:
    downscaler/uptime: "Mon-Fri 08:00-20:00 UTC"
    downscaler/downtime-replicas: "1"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: no-zone
  annotations:
    downscaler/uptime: "Mon-Fri 08:00-20:00"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: prose
  annotations:
    downscaler/uptime: "weekdays"
---
apiVersion: keda.sh/v1alpha1
kind: Scaledobject
metadata: {name: kind}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: Web_1
  annotations: {downscaler/downtime: always}
