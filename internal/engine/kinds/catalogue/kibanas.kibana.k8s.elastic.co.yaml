# Checked against elastic/cloud-on-k8s v3.5: pkg/apis/kibana/v1, pkg/controller/kibana, pkg/controller/association.
# Its operator drops a count of 0 when it updates the object, so the count is written directly and not through /scale.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: kibanas.kibana.k8s.elastic.co
  annotations:
    tidetable.dev/note: While it sleeps, its alerting rules do not run.
spec:
  group: kibana.k8s.elastic.co
  kind: Kibana
  versions: [v1]
  count: {field: spec.count, whenAbsent: 0}
  readyCount: status.availableNodes
  skip:
  - when: self.?metadata.?annotations[?"eck.k8s.elastic.co/managed"].orValue("") == "false"
    message: it is unmanaged, so its operator ignores the count; remove the annotation eck.k8s.elastic.co/managed
  - when: self.?metadata.?annotations[?"eck.k8s.elastic.co/pause-orchestration"].orValue("") == "true"
    message: it is paused, so its operator ignores the count; remove the annotation eck.k8s.elastic.co/pause-orchestration
  - when: self.?metadata.?annotations[?"common.k8s.elastic.co/pause"].orValue("") == "true"
    message: it is paused, so its operator ignores the count; remove the annotation common.k8s.elastic.co/pause
