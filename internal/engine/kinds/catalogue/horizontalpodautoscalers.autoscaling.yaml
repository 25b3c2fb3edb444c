# Completed in hpa.go.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: horizontalpodautoscalers.autoscaling
  annotations:
    tidetable.dev/note: It sleeps through its workload.
spec:
  group: autoscaling
  kind: HorizontalPodAutoscaler
  versions: [v2]
  shortName: hpa
  bounds: {min: spec.minReplicas, max: spec.maxReplicas, minWhenAbsent: 1, maxWhenAbsent: 1}
