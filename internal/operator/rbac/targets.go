package rbac

// One role for each kind of target, named "target-" and the kind in lower case. Workloads are scaled
// through /scale, and patched only to annotate them; the chart's admission policy refuses anything else.
//
// +kubebuilder:rbac:roleName=target-deployment,groups=apps,resources=deployments,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=target-deployment,groups=apps,resources=deployments/scale,verbs=patch
// +kubebuilder:rbac:roleName=target-statefulset,groups=apps,resources=statefulsets,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=target-statefulset,groups=apps,resources=statefulsets/scale,verbs=patch
// +kubebuilder:rbac:roleName=target-horizontalpodautoscaler,groups=autoscaling,resources=horizontalpodautoscalers,verbs=patch
// +kubebuilder:rbac:roleName=target-federatedhpa,groups=autoscaling.karmada.io,resources=federatedhpas,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=target-scaledobject,groups=keda.sh,resources=scaledobjects,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=target-nodepool,groups=karpenter.sh,resources=nodepools,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=target-cronjob,groups=batch,resources=cronjobs,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=target-spannerautoscaler,groups=tidetable.dev,resources=spannerautoscalers,verbs=patch
