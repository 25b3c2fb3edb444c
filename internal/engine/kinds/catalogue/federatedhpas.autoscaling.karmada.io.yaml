# Completed in hpa.go.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: federatedhpas.autoscaling.karmada.io
  annotations:
    tidetable.dev/note: It sleeps through its workload.
spec:
  group: autoscaling.karmada.io
  kind: FederatedHPA
  versions: [v1alpha1]
  shortName: fhpa
  bounds: {min: spec.minReplicas, max: spec.maxReplicas, minWhenAbsent: 1, maxWhenAbsent: 1}
