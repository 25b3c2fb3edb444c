# Checked against openkruise/kruise v1.9: apis/apps, pkg/controller/cloneset/sync.
# A decrease deletes the claims of each pod that goes, whether or not claims are set to be reused.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: clonesets.apps.kruise.io
spec:
  group: apps.kruise.io
  kind: CloneSet
  versions: [v1beta1, v1alpha1]
  count: {field: spec.replicas, scale: true}
  readyCount: status.readyReplicas
  guards:
  - when: size(self.?spec.?volumeClaimTemplates.orValue([])) > 0
    message: scaling it down deletes the volumes from spec.volumeClaimTemplates; keep its data in a StatefulSet or in a claim of its own
