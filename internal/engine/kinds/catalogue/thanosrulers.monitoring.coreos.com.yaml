# Checked against prometheus-operator/prometheus-operator v0.94: pkg/apis/monitoring/v1, pkg/thanos.
# It has no /scale. It may be raised under its guard, since an added replica holds only a copy.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: thanosrulers.monitoring.coreos.com
  annotations:
    tidetable.dev/note: While it sleeps, no rule is evaluated and no alert fires.
spec:
  group: monitoring.coreos.com
  kind: ThanosRuler
  versions: [v1]
  count: {field: spec.replicas, whenAbsent: 1}
  readyCount: status.availableReplicas
  guards:
  - when: "!self.?spec.?storage.hasValue() || has(self.spec.storage.emptyDir) || has(self.spec.storage.ephemeral)"
    message: the results that it has not yet sent live in its pods; give it spec.storage with only a volumeClaimTemplate
    allowRaising: true
  skip:
  - when: self.?spec.?paused.orValue(false)
    message: it is paused, so its operator ignores the count; remove spec.paused
