# Checked against argoproj/argo-workflows v4.0: workflow/cron.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: cronworkflows.argoproj.io
  annotations:
    tidetable.dev/note: Workflows that have started go on, and a run missed within startingDeadlineSeconds starts on resuming.
spec:
  group: argoproj.io
  kind: CronWorkflow
  versions: [v1alpha1]
  suspendJobs: {field: spec.suspend, value: true}
