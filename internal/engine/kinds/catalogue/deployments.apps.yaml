apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: deployments.apps
spec:
  group: apps
  kind: Deployment
  versions: [v1]
  shortName: deploy
  count: {field: spec.replicas, scale: true}
  readyCount: status.readyReplicas
