# Completed in spanner.go. It counts processing units, which a rule for replicas must not reach.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: spannerautoscalers.tidetable.dev
  annotations:
    tidetable.dev/note: It cannot sleep.
spec:
  group: tidetable.dev
  kind: SpannerAutoscaler
  versions: [v1alpha1]
  namedOnly: true
  bounds: {min: spec.processingUnits.min, max: spec.processingUnits.max}
  unit: unit
  ready: self.?status.?observedGeneration.orValue(0) == self.metadata.?generation.orValue(0)
  readyCount: status.processingUnits
  wave: -1
