# The floor moves, but not for read-only replicas that have their own limits.
# warn read-only replicas
# until 2027-02-02T12:00:00Z
# want SpannerAutoscaler/orders 2027-02-01T12:00:00Z {"min": 1000, "max": 20000}
# want SpannerAutoscaler/orders 2027-02-02T02:00:00Z {"min": 4000, "max": 20000}
# want SpannerAutoscaler/orders 2027-02-02T03:00:00Z {"min": 1000, "max": 20000}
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
    reason: AsymmetricAutoscaling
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
      min: 4000
