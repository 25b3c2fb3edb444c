{{- if include "tidetable.shared" . }}
{{- $aggregateTo := dict
  "viewer" (list "view" "edit" "admin")
  "editor" (list "edit" "admin")
  "overrider" (list)
  "public-viewer" (list)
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
{{- if eq $role "editor" }}
{{- /* Whoever may schedule a kind may read it, or there would be no plan of it. */}}
{{- include "tidetable.targetReadRules" $ }}
{{- end }}
{{- end }}
---
{{- /* Like discovery, these are for everyone to read: a plan for one namespace needs them, and no RoleBinding can grant them. */}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tidetable-public-viewer
  labels:
    {{- include "tidetable.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tidetable-public-viewer
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: Group
  name: system:authenticated
{{- end }}
