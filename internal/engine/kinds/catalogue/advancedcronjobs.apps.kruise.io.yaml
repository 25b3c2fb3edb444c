# Checked against openkruise/kruise of July 2026: apis/apps, pkg/controller/advancedcronjob.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: advancedcronjobs.apps.kruise.io
  annotations:
    tidetable.dev/note: Jobs that have started go on, and a run missed within startingDeadlineSeconds starts on resuming.
spec:
  group: apps.kruise.io
  kind: AdvancedCronJob
  versions: [v1beta1, v1alpha1]
  suspendJobs: {field: spec.paused, value: true}
  skip:
  - when: "!self.?spec.?startingDeadlineSeconds.hasValue()"
    message: after 100 missed runs its controller would never run it again; give it spec.startingDeadlineSeconds
