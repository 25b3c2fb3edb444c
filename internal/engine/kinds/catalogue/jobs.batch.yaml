# Checked against kubernetes/kubernetes v1.36: pkg/controller/job, and kubernetes-sigs/kueue v0.17: pkg/controller/jobframework.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: jobs.batch
  annotations:
    tidetable.dev/note: Suspending deletes its running pods, and resuming restarts activeDeadlineSeconds.
spec:
  group: batch
  kind: Job
  versions: [v1]
  namedOnly: true
  suspendJobs: {field: spec.suspend, value: true}
  guards:
  - when: '!self.spec.?suspend.orValue(false) && self.?status.?active.orValue(0) > 0'
    message: suspending would delete its running pods with their work; let it finish
  skip:
  - when: self.?status.?conditions.orValue([]).exists(c, c.type in ["Complete", "Failed"] && c.status == "True")
    message: it has finished
  - when: self.metadata.?labels[?"kueue.x-k8s.io/queue-name"].orValue("") != ""
    message: it is queued in Kueue, which writes spec.suspend; schedule its LocalQueue
