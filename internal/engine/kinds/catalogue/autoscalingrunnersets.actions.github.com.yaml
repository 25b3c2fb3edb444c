# Checked against actions/actions-runner-controller gha-runner-scale-set-0.14: controllers/actions.github.com, cmd/ghalistener.
# New bounds replace the listener, and a runner that has a job finishes it. Older releases have no phase.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: autoscalingrunnersets.actions.github.com
  annotations:
    tidetable.dev/note: The min counts idle runners; while it sleeps, jobs wait at GitHub, which cancels them after 24 hours.
spec:
  group: actions.github.com
  kind: AutoscalingRunnerSet
  versions: [v1alpha1]
  bounds: {min: spec.minRunners, max: spec.maxRunners}
  unit: runner
  ready: >-
    self.spec.?maxRunners.orValue(1) > 0 &&
    self.status.?phase.orValue("Running") == "Running" &&
    self.status.?runningEphemeralRunners.orValue(0) >= self.spec.?minRunners.orValue(0)
