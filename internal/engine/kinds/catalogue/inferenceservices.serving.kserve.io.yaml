# Checked against kserve/kserve v0.20.0-rc0: pkg/apis/serving/v1beta1, pkg/controller/v1beta1/inferenceservice.
# Its webhook respells an older deploymentMode on any write. Its observedGeneration is a child's, so ready cannot use it.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: inferenceservices.serving.kserve.io
  annotations:
    tidetable.dev/side-effects: 'metadata.annotations["serving.kserve.io/deploymentMode"]'
    tidetable.dev/note: The bounds are the predictor's; sleep stops every component, so no request wakes it, and needs KServe 0.16.
spec:
  group: serving.kserve.io
  kind: InferenceService
  versions: [v1beta1]
  bounds:
    min: spec.predictor.minReplicas
    max: spec.predictor.maxReplicas
    minWhenAbsent: 1
    zeroMaxIsUnlimited: true
  sleep: {field: 'metadata.annotations["serving.kserve.io/stop"]', value: "true"}
  ready: >-
    self.status.conditions.exists(c, c.type == "Ready" && c.status == "True") &&
    !self.status.conditions.exists(c, c.type == "Stopped" && c.status == "True")
  skip:
  - when: self.?metadata.?annotations[?"serving.kserve.io/deploymentMode"].orValue("") == "ModelMesh"
    message: its model runs in pods that ModelMesh shares among models; deploy it in the mode Standard or Knative
