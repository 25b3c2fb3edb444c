# flags: --controller-zone=Asia/Shanghai
apiVersion: autoscaling.alibabacloud.com/v1beta1
kind: CronHorizontalPodAutoscaler
metadata:
  name: web
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  jobs:
  - {name: up, schedule: "0 0 8 * * ?", targetSize: 3}
  - {name: down, schedule: "0 0 20 * * *", targetSize: 1}
---
apiVersion: autoscaling.alibabacloud.com/v1beta1
kind: CronHorizontalPodAutoscaler
metadata:
  name: api
spec:
  scaleTargetRef: {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, name: api}
  excludeDates: ["* * * 15 11 *", "* * * * * 5"]
  jobs:
  - {name: up, schedule: "30 15 8 * * *", targetSize: 6}
  - {name: reset, schedule: "@every 12h", targetSize: 2}
  - {name: sale, schedule: "@date 2027-10-27 21:54:00", targetSize: 40}
  - {name: once, schedule: "0 0 9 * * *", targetSize: 9, runOnce: true}
