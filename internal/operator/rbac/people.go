package rbac

// Roles for people. None writes a ScheduledTarget or a status: the operator trusts both. None writes a TargetKind, which can lift a guard.
//
// +kubebuilder:rbac:roleName=public-viewer,groups=tidetable.dev,resources=targetkinds;calendars;publicclusterschedules;clusterpauses,verbs=get;list;watch
//
// +kubebuilder:rbac:roleName=viewer,groups=tidetable.dev,resources=schedules;clusterschedules;overrides;calendars;spannerautoscalers;scheduledtargets;pauses,verbs=get;list;watch
//
// +kubebuilder:rbac:roleName=editor,groups=tidetable.dev,resources=schedules;overrides;spannerautoscalers;pauses,verbs=get;list;watch;create;update;patch;delete;deletecollection
// +kubebuilder:rbac:roleName=editor,groups=tidetable.dev,resources=scheduledtargets,verbs=get;list;watch
//
// +kubebuilder:rbac:roleName=overrider,groups=tidetable.dev,resources=overrides,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:roleName=overrider,groups=tidetable.dev,resources=schedules;scheduledtargets;pauses,verbs=get;list;watch
//
// +kubebuilder:rbac:roleName=cluster-editor,groups=tidetable.dev,resources=clusterschedules;calendars;clusterpauses,verbs=get;list;watch;create;update;patch;delete;deletecollection
