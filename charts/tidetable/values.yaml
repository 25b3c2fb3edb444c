# What to install. "all" is for one cluster. For Karmada, install "api" (CRDs, roles and the webhook's
# configuration) on Karmada's API server and "operator" (the pods) on the cluster that hosts it.
# "crds" is what an administrator installs once, for operators that have watchNamespaces.
install: all

# The only namespaces to work in. The release then has nothing outside namespaces: Roles for ClusterRoles, and no webhook.
watchNamespaces: []

# Writes no target. The log and the statuses say what would have been written.
dryRun: false

# For the savings in the metrics and on the page: the price of a core-hour, a GiB-hour and a GPU-hour,
# such as {cpu: 0.03, memory: 0.004, gpu: 0.95}. Any that is absent is OpenCost's default, in US dollars.
prices: {}

# The live page, for everyone who signs in. RBAC decides what each may see and wake. Put your Ingress before the Service tidetable-ui.
ui:
  enabled: false
  # Where browsers find it, such as https://tidetable.example.com. The client's redirect URL is this with /callback.
  url: ""
  replicas: 1
  # The claims and prefixes must give the names that your RoleBindings have, as the API server's own do.
  oidc:
    issuerURL: ""
    clientID: ""
    # A Secret beside the pods; none for a public client.
    clientSecret: {name: "", key: client-secret}
    # The issuer's certificate authority, from extraVolumes, if the system lacks it.
    caFile: ""
    scopes: [email]
    usernameClaim: email
    usernamePrefix: ""
    groupsClaim: groups
    groupsPrefix: ""

# The kubeconfig of the API server to work on, as a Secret beside the pods. For `install: operator` only.
kubeconfig:
  secretName: ""
  key: kubeconfig

image:
  # The name inside the image tarball. Change it once you have pushed the image to your registry.
  repository: localhost/tidetable
  # The chart's appVersion if empty.
  tag: ""
  # Such as "sha256:...". It takes the tag's place.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The kinds that the operator may write. Any other kind of the catalogue is off until it is added, such as `Prometheus: true`;
# `tidetable kinds` lists them. It has no permission for a kind that is off, except that it always reads HorizontalPodAutoscalers,
# Jobs and SpannerAutoscalers. An upgrade that turns off a kind fails while one of its objects is scheduled.
targets:
  Deployment: true
  StatefulSet: true
  HorizontalPodAutoscaler: true
  FederatedHPA: true
  ScaledObject: true
  NodePool: true
  CronJob: true
  SpannerAutoscaler: true

# Kinds of your own, which have a TargetKind or a /scale subresource, such as {group: example.com, resource: caches}.
# The operator may change their annotations, and the numbers and booleans in the first two levels of their spec.
# With a list such as `fields: [spec.state]` it may change just those, and with `fields: []` only /scale.
customTargets: []

spanner:
  # The namespaces whose Secrets the operator may get, for `credentials.secretRef`.
  secretNamespaces: []
  # Who may use the operator's own Google identity, such as
  # {namespace: team-a, instance: my-project/orders, impersonate: scaler@my-project.iam.gserviceaccount.com}.
  grants: []
  # A host:port in place of Google's, and whether to call it without TLS or credentials.
  endpoint: ""
  insecure: false

# The webhook checks Schedules as they are applied, and keeps deploys from moving what is held.
webhook:
  enabled: true
  # How long an apply waits for a webhook that does not answer, before it goes ahead.
  timeoutSeconds: 3
  # Where the API server finds the webhook, such as "https://tidetable.example.com:9443", if not by its Service.
  url: ""

admissionPolicy:
  # Refuses any write of the operator's but to its annotation, to managedFields and to the fields that it schedules.
  enabled: true

flowSchema:
  # Gives the operator its own share of the API server, so that no other workload's requests make an edge late or cost the Lease.
  enabled: false
  # Its nominalConcurrencyShares. Kubernetes' own priority levels have 245 together.
  shares: 30

networkPolicy:
  # Closes the pods to all but the webhook's and the metrics' callers.
  enabled: false
  # Who may call each port, as NetworkPolicy peers, such as [{ipBlock: {cidr: 10.0.0.0/28}}] for the API server.
  # Anyone may if the list is empty.
  webhookFrom: []
  metricsFrom: []

uninstall:
  # Gives every original back before `helm uninstall` removes anything, and fails the uninstall if it cannot.
  restore: true

crds:
  # False if something else installs them. An uninstall keeps them either way.
  install: true

rbac:
  # Adds Tidetable's kinds to the built-in view, edit and admin roles.
  aggregate: true

serviceAccount:
  # Such as iam.gke.io/gcp-service-account.
  annotations: {}

monitoring:
  # These two need the Prometheus Operator's CRDs.
  serviceMonitor:
    enabled: false
    labels: {}
    interval: 30s
  prometheusRule:
    enabled: false
    labels: {}
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard:
    enabled: false
    labels:
      grafana_dashboard: "1"

# One leads; the others stand by and serve the webhook.
replicas: 2
podDisruptionBudget:
  enabled: true

ports:
  metrics: 8080
  health: 8081
  webhook: 9443

# There is no CPU limit, because throttling would make an edge late.
# The memory limit is also the operator's GOMEMLIMIT, unless extraEnv sets that.
resources:
  requests:
    cpu: 100m
    memory: 128Mi
  limits:
    memory: 1Gi

podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

# True where the API server cannot reach the pod network.
hostNetwork: false
priorityClassName: ""
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
# If empty, replicas prefer different nodes and zones.
topologySpreadConstraints: []
podLabels: {}
podAnnotations: {}
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
