# Checked against kubernetes/kubernetes v1.36: pkg/registry/core/service, pkg/apis/core/validation.
# The API server frees node ports and allocates new ones. Asking for the old ones back would fail once they are taken.
# There is no `awake`, which would give a load balancer to a Service that never had one.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: services
  annotations:
    tidetable.dev/side-effects: 'spec.ports, spec.healthCheckNodePort, status.loadBalancer'
    tidetable.dev/note: Keep its address reserved while it sleeps; changing its type back by hand opens it without its source ranges. Helm 3 sends nothing if only its type changes to ClusterIP, so wake it before such an upgrade.
spec:
  kind: Service
  versions: [v1]
  shortName: svc
  sleep:
    field: spec.type
    value: ClusterIP
    remove:
    - spec.allocateLoadBalancerNodePorts
    - spec.externalTrafficPolicy
    - spec.loadBalancerClass
    - spec.loadBalancerSourceRanges
    - metadata.annotations["service.beta.kubernetes.io/load-balancer-source-ranges"]
  ready: self.spec.?type.orValue("") == "LoadBalancer" && size(self.?status.?loadBalancer.?ingress.orValue([])) > 0
  guards:
  - when: >-
      self.spec.?type.orValue("") == "LoadBalancer" && self.spec.?loadBalancerIP.orValue("") == "" &&
      self.metadata.?annotations[?"service.beta.kubernetes.io/azure-pip-name"].orValue("") == ""
    message: its load balancer would come back with another address; reserve one and name it in spec.loadBalancerIP
  skip:
  - when: self.spec.?type.orValue("") in ["NodePort", "ExternalName"]
    message: it has no load balancer to give up
  # A port that the API server allocated has no owner. Without managedFields, as in a file, every port counts as pinned.
  - when: >-
      self.spec.?type.orValue("") == "LoadBalancer" && (has(self.metadata.managedFields)
      ? self.metadata.managedFields.exists(m, m.?fieldsV1[?"f:spec"][?"f:healthCheckNodePort"].hasValue() ||
      m.?fieldsV1[?"f:spec"][?"f:ports"].orValue({}).exists(port, m.fieldsV1["f:spec"]["f:ports"][port][?"f:nodePort"].hasValue()))
      : has(self.spec.healthCheckNodePort) || self.spec.?ports.orValue([]).exists(port, has(port.nodePort)))
    message: it pins a node port, which sleep would give away; drop nodePort and healthCheckNodePort from its manifest
  # With these the API server puts a removed externalTrafficPolicy back, as Cluster.
  - when: self.spec.?type.orValue("") == "LoadBalancer" && size(self.spec.?externalIPs.orValue([])) > 0
    message: sleep would change how traffic to its spec.externalIPs is routed; move them to a Service of their own
