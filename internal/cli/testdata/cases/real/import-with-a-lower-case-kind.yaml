# Both rules are about one Deployment, however they spell its kind, so the later one ends the earlier.
# until 2027-03-02T00:00:00Z
# want Deployment/web 2027-03-01T00:00:00Z {"replicas": 1}
# want Deployment/web 2027-03-01T08:00:00Z {"replicas": 5}
# want Deployment/web 2027-03-01T18:00:00Z {"replicas": 1}
apiVersion: autoscaling.karmada.io/v1alpha1
kind: CronFederatedHPA
metadata: {name: up}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: deployment, name: web}
  rules:
  - {name: up, schedule: "0 8 * * *", timeZone: UTC, targetReplicas: 5}
---
apiVersion: autoscaling.karmada.io/v1alpha1
kind: CronFederatedHPA
metadata: {name: down}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  rules:
  - {name: down, schedule: "0 18 * * *", timeZone: UTC, targetReplicas: 1}
