// Package rbac holds the markers from which `make generate` writes the chart's roles. It has no code.
// The chart picks the rules of each role by its roleName. Those for the kinds of target come from the catalogue.
package rbac

// What the operator needs in each namespace, whichever kinds are enabled. It always reads HPAs, because it must not
// scale a workload that one governs.
//
// +kubebuilder:rbac:roleName=operator,groups=tidetable.dev,resources=schedules;spannerautoscalers;pauses,verbs=get;list;watch
// +kubebuilder:rbac:roleName=operator,groups=tidetable.dev,resources=overrides,verbs=get;list;watch;patch;delete
// +kubebuilder:rbac:roleName=operator,groups=tidetable.dev,resources=scheduledtargets,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:roleName=operator,groups=tidetable.dev,resources=schedules/status;overrides/status;spannerautoscalers/status,verbs=update;patch
// +kubebuilder:rbac:roleName=operator,groups="",resources=namespaces,verbs=get;list;watch
// +kubebuilder:rbac:roleName=operator,groups=batch,resources=jobs,verbs=get;list;watch
// +kubebuilder:rbac:roleName=operator,groups=autoscaling,resources=horizontalpodautoscalers,verbs=get;list;watch
// +kubebuilder:rbac:roleName=operator,groups="";events.k8s.io,resources=events,verbs=create;patch

// What it needs besides for a whole cluster, or for some namespaces. It watches its own roles to learn that a kind has been turned on.
//
// +kubebuilder:rbac:roleName=cluster-operator,groups=tidetable.dev,resources=clusterschedules;calendars;targetkinds;clusterpauses,verbs=get;list;watch
// +kubebuilder:rbac:roleName=cluster-operator,groups=tidetable.dev,resources=publicclusterschedules,verbs=list;watch;create;update;delete
// +kubebuilder:rbac:roleName=cluster-operator,groups=tidetable.dev,resources=clusterschedules/status;calendars/status;targetkinds/status,verbs=update;patch
// +kubebuilder:rbac:roleName=cluster-operator,groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get;list;watch
// +kubebuilder:rbac:roleName=cluster-operator,groups=rbac.authorization.k8s.io,resources=clusterroles,resourceNames=tidetable;tidetable-custom-targets,verbs=get;list;watch
// +kubebuilder:rbac:roleName=namespace-operator,groups=rbac.authorization.k8s.io,resources=roles,resourceNames=tidetable,verbs=get;list;watch

// The Lease, in the operator's namespace. RBAC cannot limit a create by name.
//
// +kubebuilder:rbac:roleName=leader,groups=coordination.k8s.io,resources=leases,verbs=create
// +kubebuilder:rbac:roleName=leader,groups=coordination.k8s.io,resources=leases,resourceNames=tidetable,verbs=get;update

// The webhook's certificate. The chart creates its Secret empty, so the operator may create none.
//
// +kubebuilder:rbac:roleName=webhook-secret,groups="",resources=secrets,resourceNames=tidetable-webhook,verbs=get;list;watch;update
// +kubebuilder:rbac:roleName=webhook-configuration,groups=admissionregistration.k8s.io,resources=mutatingwebhookconfigurations;validatingwebhookconfigurations,resourceNames=tidetable-webhook,verbs=get;list;watch;patch

// Google keys, only in the namespaces that an administrator lists.
//
// +kubebuilder:rbac:roleName=spanner-secrets,groups="",resources=secrets,verbs=get
