{{- if include "tidetable.api" . }}
{{- $aggregateTo := dict
  "viewer" (list "view" "edit" "admin")
  "editor" (list "edit" "admin")
  "overrider" (list)
  "kind-viewer" (list)
  "cluster-editor" (list) }}
{{- range $role, $builtIns := $aggregateTo }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tidetable-{{ $role }}
  labels:
    {{- include "tidetable.labels" $ | nindent 4 }}
    {{- if $.Values.rbac.aggregate }}
    {{- range $builtIns }}
    rbac.authorization.k8s.io/aggregate-to-{{ . }}: "true"
    {{- end }}
    {{- end }}
rules:
{{ include "tidetable.rules" (list $ $role) }}
{{- end }}
---
{{- /* Like discovery, TargetKinds are for everyone to read: a plan for one namespace needs them, and no RoleBinding can grant them. */}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tidetable-kind-viewer
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tidetable-kind-viewer
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: Group
  name: system:authenticated
{{- end }}
