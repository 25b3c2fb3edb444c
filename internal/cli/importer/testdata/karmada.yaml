apiVersion: autoscaling.karmada.io/v1alpha1
kind: CronFederatedHPA
metadata:
  name: web-up
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  rules:
  - {name: up, schedule: "0 8 * * 1-5", timeZone: Asia/Shanghai, targetReplicas: 5}
---
apiVersion: autoscaling.karmada.io/v1alpha1
kind: CronFederatedHPA
metadata:
  name: web-down
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  rules:
  - {name: down, schedule: "0 20 * * 1-5", timeZone: Asia/Shanghai, targetReplicas: 1}
---
apiVersion: autoscaling.karmada.io/v1alpha1
kind: CronFederatedHPA
metadata:
  name: api
spec:
  scaleTargetRef: {apiVersion: autoscaling.karmada.io/v1alpha1, kind: FederatedHPA, name: api}
  rules:
  - {name: morning, schedule: "0 8 * * *", timeZone: UTC, targetMinReplicas: 5, targetMaxReplicas: 50}
  - {name: evening, schedule: "0 18 * * *", timeZone: UTC, targetMinReplicas: 2}
  - {name: night, schedule: "0 23 * * *", timeZone: UTC, targetMaxReplicas: 10}
---
apiVersion: autoscaling.karmada.io/v1alpha1
kind: CronFederatedHPA
metadata:
  name: tie
spec:
  scaleTargetRef: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: tie}
  rules:
  - {name: default, schedule: "0 8 * * *", targetReplicas: 2, successfulHistoryLimit: 10}
  - {name: monthly, schedule: "0 9 1 * *", timeZone: Africa/Lagos, targetReplicas: 9}
  - {name: "off", schedule: "0 3 * * *", timeZone: UTC, targetReplicas: 0, suspend: true}
