# Checked against kubernetes-sigs/gateway-api v1.6: apis/v1, config/crd/standard.
# The class may be changed, but the API does not say what the old controller must then remove.
# No controller updates its status while it sleeps, so Programmed counts only for the current generation.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: gateways.gateway.networking.k8s.io
  annotations:
    tidetable.dev/note: Some controllers, such as Istio, leave its load balancer in place when its class changes.
spec:
  group: gateway.networking.k8s.io
  kind: Gateway
  versions: [v1, v1beta1]
  sleep: {field: spec.gatewayClassName, value: tidetable-asleep}
  ready: >-
    self.spec.gatewayClassName != "tidetable-asleep" && self.?status.?conditions.orValue([]).exists(c,
    c.type == "Programmed" && c.status == "True" && c.?observedGeneration.orValue(0) >= self.metadata.generation)
  guards:
  - when: >-
      self.spec.?gatewayClassName.orValue("") != "tidetable-asleep" &&
      (size(self.spec.?addresses.orValue([])) == 0 || self.spec.addresses.exists(a, a.?value.orValue("") == ""))
    message: its load balancer may come back with another address; reserve one and name it in spec.addresses
