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
  name: editor
rules:
- apiGroups:
  - tidetable.dev
  resources:
  - overrides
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
  name: kind-viewer
rules:
- apiGroups:
  - tidetable.dev
  resources:
  - targetkinds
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
  - apiextensions.k8s.io
  resources:
  - customresourcedefinitions
  verbs:
  - get
  - list
  - watch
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
  - clusterschedules
  - schedules
  - spannerautoscalers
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
  - overrides/status
  - schedules/status
  - spannerautoscalers/status
  - targetkinds/status
  verbs:
  - patch
  - update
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
  name: viewer
rules:
- apiGroups:
  - tidetable.dev
  resources:
  - calendars
  - clusterschedules
  - overrides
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
