package rbac

// What the live page needs when it serves a whole company, besides reading the kinds of target and what everyone may read.
//
// +kubebuilder:rbac:roleName=ui,groups=tidetable.dev,resources=schedules;scheduledtargets;pauses,verbs=list;watch
// +kubebuilder:rbac:roleName=ui,groups=tidetable.dev,resources=overrides,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:roleName=ui,groups="",resources=namespaces,verbs=get;list;watch
// +kubebuilder:rbac:roleName=ui,groups=autoscaling,resources=horizontalpodautoscalers,verbs=list;watch
// +kubebuilder:rbac:roleName=ui,groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get;list;watch
// +kubebuilder:rbac:roleName=ui,groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create
