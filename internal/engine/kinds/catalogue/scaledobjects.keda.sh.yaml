# Completed in scaledobject.go.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: scaledobjects.keda.sh
spec:
  group: keda.sh
  kind: ScaledObject
  versions: [v1alpha1]
  shortName: so
  bounds: {min: spec.minReplicaCount, max: spec.maxReplicaCount, maxWhenAbsent: 100}
  sleep: {field: 'metadata.annotations["autoscaling.keda.sh/paused-replicas"]', value: "0"}
