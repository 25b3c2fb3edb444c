# Checked against argoproj/argo-rollouts v1.9: pkg/apis/rollouts/v1alpha1, rollout/controller.go.
# Its phase says nothing of readiness: it is Paused at a canary's pause, while the pods serve.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: rollouts.argoproj.io
spec:
  group: argoproj.io
  kind: Rollout
  versions: [v1alpha1]
  count: {field: spec.replicas, scale: true}
  readyCount: status.readyReplicas
