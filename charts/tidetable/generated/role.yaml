---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cluster-editor
rules:
- apiGroups:
  - tidetable.dev
  resources:
  - calendars
  - clusterpauses
  - clusterschedules
  verbs:
  - create
  - delete
  - deletecollection
  - get
  - list
  - patch
  - update
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cluster-operator
rules:
- apiGroups:
  - apiextensions.k8s.io
  resources:
  - customresourcedefinitions
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - rbac.authorization.k8s.io
  resourceNames:
  - tidetable
  - tidetable-custom-targets
  resources:
  - clusterroles
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - tidetable.dev
  resources:
  - calendars
  - clusterpauses
  - clusterschedules
  - targetkinds
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - tidetable.dev
  resources:
  - calendars/status
  - clusterschedules/status
  - targetkinds/status
  verbs:
  - patch
  - update
- apiGroups:
  - tidetable.dev
  resources:
  - publicclusterschedules
  verbs:
  - create
  - delete
  - list
  - update
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: editor
rules:
- apiGroups:
  - tidetable.dev
  resources:
  - overrides
  - pauses
  - schedules
  - spannerautoscalers
  verbs:
  - create
  - delete
  - deletecollection
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - tidetable.dev
  resources:
  - scheduledtargets
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: leader
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - tidetable
  resources:
  - leases
  verbs:
  - get
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: namespace-operator
rules:
- apiGroups:
  - rbac.authorization.k8s.io
  resourceNames:
  - tidetable
  resources:
  - roles
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: operator
rules:
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - autoscaling
  resources:
  - horizontalpodautoscalers
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - tidetable.dev
  resources:
  - overrides
  verbs:
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - tidetable.dev
  resources:
  - overrides/status
  - schedules/status
  - spannerautoscalers/status
  verbs:
  - patch
  - update
- apiGroups:
  - tidetable.dev
  resources:
  - pauses
  - schedules
  - spannerautoscalers
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - tidetable.dev
  resources:
  - scheduledtargets
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: overrider
rules:
- apiGroups:
  - tidetable.dev
  resources:
  - overrides
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - tidetable.dev
  resources:
  - pauses
  - scheduledtargets
  - schedules
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: public-viewer
rules:
- apiGroups:
  - tidetable.dev
  resources:
  - calendars
  - clusterpauses
  - publicclusterschedules
  - targetkinds
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: spanner-secrets
rules:
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ui
rules:
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - apiextensions.k8s.io
  resources:
  - customresourcedefinitions
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - authorization.k8s.io
  resources:
  - subjectaccessreviews
  verbs:
  - create
- apiGroups:
  - autoscaling
  resources:
  - horizontalpodautoscalers
  verbs:
  - list
  - watch
- apiGroups:
  - tidetable.dev
  resources:
  - overrides
  verbs:
  - create
  - get
  - list
  - patch
  - watch
- apiGroups:
  - tidetable.dev
  resources:
  - pauses
  - scheduledtargets
  - schedules
  verbs:
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: viewer
rules:
- apiGroups:
  - tidetable.dev
  resources:
  - calendars
  - clusterschedules
  - overrides
  - pauses
  - scheduledtargets
  - schedules
  - spannerautoscalers
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: webhook-configuration
rules:
- apiGroups:
  - admissionregistration.k8s.io
  resourceNames:
  - tidetable-webhook
  resources:
  - mutatingwebhookconfigurations
  - validatingwebhookconfigurations
  verbs:
  - get
  - list
  - patch
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: webhook-secret
rules:
- apiGroups:
  - ""
  resourceNames:
  - tidetable-webhook
  resources:
  - secrets
  verbs:
  - get
  - list
  - update
  - watch
