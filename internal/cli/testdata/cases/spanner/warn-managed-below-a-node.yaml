# Google's managed autoscaler has no size below one node.
# warn at least 1000 processing units
apiVersion: tidetable.dev/v1alpha1
kind: SpannerAutoscaler
metadata:
  name: orders
spec:
  instance:
    projectId: my-project
    instanceId: orders
  processingUnits:
    min: 1000
    max: 20000
status:
  conditions:
  - type: ManagedAutoscaler
    status: "True"
    reason: Enabled
    message: its limits are 1000-10000 processing units
    lastTransitionTime: "2027-01-01T00:00:00Z"
---
apiVersion: tidetable.dev/v1alpha1
kind: Schedule
metadata:
  name: plan
spec:
  target:
    kind: SpannerAutoscaler
    name: orders
  rules:
  - name: night
    when:
      during: "02:00-03:00"
    set:
      min: 500
      max: 500
