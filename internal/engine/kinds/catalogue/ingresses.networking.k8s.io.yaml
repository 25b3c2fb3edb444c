# Checked against kubernetes/kubernetes v1.36: pkg/apis/networking/validation, kubernetes/ingress-gce: pkg/utils,
# and kubernetes-sigs/aws-load-balancer-controller v3.5: pkg/ingress, webhooks/networking.
# Those controllers ignore ingressClassName on an Ingress that has the older annotation.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: ingresses.networking.k8s.io
  annotations:
    tidetable.dev/note: The AWS Load Balancer Controller refuses the write until an IngressClass `tidetable-asleep` exists, with a controller that nobody runs.
spec:
  group: networking.k8s.io
  kind: Ingress
  versions: [v1]
  shortName: ing
  sleep:
    field: spec.ingressClassName
    value: tidetable-asleep
    instead: {field: 'metadata.annotations["kubernetes.io/ingress.class"]', value: tidetable-asleep}
  ready: >-
    self.metadata.?annotations[?"kubernetes.io/ingress.class"].or(self.spec.?ingressClassName).orValue("") != "tidetable-asleep" &&
    size(self.?status.?loadBalancer.?ingress.orValue([])) > 0
  guards:
  - when: >-
      self.metadata.?annotations[?"kubernetes.io/ingress.class"].or(self.spec.?ingressClassName).orValue("") != "tidetable-asleep" &&
      self.metadata.?annotations[?"kubernetes.io/ingress.global-static-ip-name"].orValue("") == ""
    message: its load balancer may come back with another address; on GKE, name a reserved one in the annotation kubernetes.io/ingress.global-static-ip-name
  skip:
  - when: self.metadata.?annotations[?"kubernetes.io/ingress.class"].hasValue() && has(self.spec.ingressClassName)
    message: it names its class twice, and only one would be changed; drop spec.ingressClassName or the annotation kubernetes.io/ingress.class
