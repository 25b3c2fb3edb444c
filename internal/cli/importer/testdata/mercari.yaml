# flags: --controller-zone=UTC
apiVersion: spanner.mercari.com/v1beta1
kind: SpannerAutoscaler
metadata:
  name: orders
  namespace: db
spec:
  targetInstance: {projectId: my-project, instanceId: orders}
  authentication:
    iamKeySecret: {name: gcp, namespace: keys, key: key.json}
  scaleConfig:
    processingUnits: {min: 2000, max: 4000}
    scaledownStepSize: "25%"
    scaledownInterval: 30m0s
    scaleupStepSize: 1000
    scaledownAllowedTimes: ["CRON_TZ=Europe/Rome * 23 * * *", "* 0-5 * * *"]
    targetCPUUtilization: {highPriority: 60}
---
apiVersion: spanner.mercari.com/v1beta1
kind: SpannerAutoscaleSchedule
metadata:
  name: nightly
  namespace: db
spec:
  targetResource: orders
  additionalProcessingUnits: 1000
  schedule: {cron: "CRON_TZ=Asia/Tokyo 0 2 * * *", duration: 3h}
---
apiVersion: spanner.mercari.com/v1beta1
kind: SpannerAutoscaleSchedule
metadata:
  name: batch
  namespace: db
spec:
  targetResource: orders
  additionalProcessingUnits: 3000
  maxPUPolicy: Cap
  schedule: {cron: "CRON_TZ=Europe/Rome 0 1 * * *", duration: 2h}
---
apiVersion: spanner.mercari.com/v1beta1
kind: SpannerManualScaling
metadata:
  name: new
  namespace: db
  creationTimestamp: 2027-01-02T00:00:00Z
spec:
  targetResource: orders
  processingUnits: 7000
  expiresAt: 2027-03-01T00:00:00Z
---
apiVersion: spanner.mercari.com/v1beta1
kind: SpannerManualScaling
metadata:
  name: old
  namespace: db
  creationTimestamp: 2027-01-01T00:00:00Z
spec:
  targetResource: orders
  processingUnits: 5000
---
apiVersion: spanner.mercari.com/v1beta1
kind: SpannerAutoscaler
metadata:
  name: nodes
  namespace: db
spec:
  targetInstance: {projectId: my-project, instanceId: nodes}
  authentication:
    impersonateConfig: {targetServiceAccount: scaler@my-project.iam.gserviceaccount.com}
  scaleConfig:
    nodes: {min: 1, max: 3}
    scaledownNotAllowedTimes: ["* 9-17 * * 1-5"]
    targetCPUUtilization: {total: 70}
