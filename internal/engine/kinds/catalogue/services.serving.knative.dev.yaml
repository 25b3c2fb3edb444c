# Checked against knative/serving v0.51: pkg/apis/autoscaling, pkg/apis/serving/v1.
# It has no off switch. At a min of 0 it goes to zero once it is idle, and a request starts it again.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: services.serving.knative.dev
  annotations:
    tidetable.dev/chart-switch: KnativeService
    tidetable.dev/side-effects: 'metadata.annotations["serving.knative.dev/lastModifier"]'
    tidetable.dev/note: Sleep only lowers the min to 0, and each write makes a Revision, which resolves the image's tag anew.
spec:
  group: serving.knative.dev
  kind: Service
  versions: [v1]
  needsAPIVersion: true
  bounds:
    min: 'spec.template.metadata.annotations["autoscaling.knative.dev/min-scale"]'
    max: 'spec.template.metadata.annotations["autoscaling.knative.dev/max-scale"]'
    zeroMaxIsUnlimited: true
  ready: >-
    self.status.observedGeneration >= self.?metadata.?generation.orValue(0) &&
    self.status.conditions.exists(c, c.type == "Ready" && c.status == "True")
  skip:
  - when: >-
      self.?spec.?template.?metadata.?annotations[?"autoscaling.knative.dev/minScale"].hasValue() ||
      self.?spec.?template.?metadata.?annotations[?"autoscaling.knative.dev/maxScale"].hasValue()
    message: its bounds are spelt minScale or maxScale; spell them autoscaling.knative.dev/min-scale and autoscaling.knative.dev/max-scale
  - when: self.?spec.?template.?metadata.?name.orValue("") != ""
    message: its template names its Revision, so Knative refuses new bounds; remove spec.template.metadata.name
  - when: >-
      size(self.?spec.?traffic.orValue([])) > 0 &&
      !self.spec.traffic.exists(t, t.?revisionName.orValue("") == "" && t.?percent.orValue(0) > 0)
    message: "all its traffic is pinned to Revisions that keep their bounds; give a share in spec.traffic to latestRevision: true"
