apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: cronjobs.batch
spec:
  group: batch
  kind: CronJob
  versions: [v1]
  shortName: cj
  suspendJobs: {field: spec.suspend, value: true}
