{{/* Names are fixed: one API server has room for one Tidetable, and the roles name its Lease and Secret. */}}

{{- define "tidetable.selector" -}}
app.kubernetes.io/name: tidetable
{{- end }}

{{- define "tidetable.labels" -}}
{{ include "tidetable.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | replace "+" "_" | trunc 63 | quote }}
{{- end }}

{{/* Not empty when this release holds what is for everyone: the CRDs, the roles for people and the policy on authors. */}}
{{- define "tidetable.shared" -}}
{{ if and (ne .Values.install "operator") (not .Values.watchNamespaces) }}true{{ end }}
{{- end }}

{{/* Not empty when this release holds what the operator of a whole cluster needs on the API server that is worked on. */}}
{{- define "tidetable.api" -}}
{{ if and (include "tidetable.shared" .) (ne .Values.install "crds") }}true{{ end }}
{{- end }}

{{/* Not empty when this release holds the pods. */}}
{{- define "tidetable.operator" -}}
{{ if has .Values.install (list "all" "operator") }}true{{ end }}
{{- end }}

{{/* Not empty when the pods serve the webhooks, whose configurations no Role can reach. */}}
{{- define "tidetable.webhook" -}}
{{ if and .Values.webhook.enabled (not .Values.watchNamespaces) }}true{{ end }}
{{- end }}

{{/* The flag with the prices, if any is given. */}}
{{- define "tidetable.price" -}}
{{- $pairs := list }}
{{- range $resource, $price := .Values.prices }}{{ $pairs = append $pairs (printf "%s=%v" $resource $price) }}{{ end }}
{{- with $pairs }}- --price={{ join "," . }}{{ end }}
{{- end }}

{{/* The generated rules of one role: (list $ "viewer"). */}}
{{- define "tidetable.rules" -}}
{{- $name := index . 1 }}
{{- $rules := list }}
{{- range (index . 0).Files.Get "generated/role.yaml" | splitList "---" }}
{{- $role := fromYaml . }}
{{- if eq (dig "metadata" "name" "" $role) $name }}{{ $rules = $role.rules }}{{ end }}
{{- end }}
{{- if not $rules }}{{ fail (printf "generated/role.yaml has no role %q" $name) }}{{ end }}
{{- toYaml $rules }}
{{- end }}

{{/* The catalogue, by switch. */}}
{{- define "tidetable.catalogue" -}}
{{ .Files.Get "generated/kinds.yaml" }}
{{- end }}

{{/* The operator's rules for the kinds of target that are turned on. */}}
{{- define "tidetable.targetRules" -}}
{{- $catalogue := include "tidetable.catalogue" . | fromYaml }}
{{- $kinds := list }}
{{- range $switch, $enabled := .Values.targets }}
{{- if not (hasKey $catalogue $switch) }}
{{- fail (printf "targets.%s: the catalogue has no such kind; list a kind of your own in customTargets, or write one of %s" $switch (keys $catalogue | sortAlpha | join ", ")) }}
{{- end }}
{{- if $enabled }}{{ $kinds = append $kinds (get $catalogue $switch) }}{{ end }}
{{- end }}
{{- range .Values.customTargets }}{{ $kinds = append $kinds (merge (dict "scale" true) .) }}{{ end }}
{{- $rules := list }}
{{- range $kinds }}
{{- $rules = append $rules (dict "apiGroups" (list .group) "resources" (list .resource) "verbs" (list "get" "list" "watch" "patch")) }}
{{- if .scale }}
{{- $rules = append $rules (dict "apiGroups" (list .group) "resources" (list (printf "%s/scale" .resource)) "verbs" (list "patch")) }}
{{- end }}
{{- end }}
{{- if $rules }}{{ uniq $rules | toYaml }}{{ end }}
{{- end }}

{{/* The rules to read those kinds. */}}
{{- define "tidetable.targetReadRules" -}}
{{- range include "tidetable.targetRules" . | fromYamlArray }}
{{- if has "list" .verbs }}
- {{ set . "verbs" (list "get" "list" "watch") | toJson }}
{{- end }}
{{- end }}
{{- end }}

{{/* Not empty when an uninstall gives the originals back. */}}
{{- define "tidetable.restores" -}}
{{ if dig "uninstall" "restore" true .Values.AsMap }}true{{ end }}
{{- end }}

{{/* Not empty when the uninstall hook has an account of its own. With a kubeconfig, it has the operator's. */}}
{{- define "tidetable.uninstaller" -}}
{{ if and (include "tidetable.restores" .) (eq .Values.install "all") }}true{{ end }}
{{- end }}

{{/* Where the API server finds one of the webhooks: (list $ "/validate"). */}}
{{- define "tidetable.clientConfig" -}}
{{- $root := index . 0 }}
{{- $path := index . 1 }}
{{- if $root.Values.webhook.url -}}
url: {{ printf "%s%s" (trimSuffix "/" $root.Values.webhook.url) $path | quote }}
{{- else if eq $root.Values.install "api" -}}
url: https://tidetable.{{ $root.Release.Namespace }}.svc:443{{ $path }}
{{- else -}}
service:
  name: tidetable
  namespace: {{ $root.Release.Namespace | quote }}
  path: {{ $path }}
  port: 443
{{- end }}
{{- end }}

{{/* Gives the operator, and the uninstall hook, a role: (list $ "Role" "tidetable" "a-namespace"). */}}
{{- define "tidetable.binding" -}}
{{- $root := index . 0 }}
{{- $kind := index . 1 }}
{{- $name := index . 2 -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}
  {{- if eq $kind "Role" }}
  namespace: {{ index . 3 | quote }}
  {{- end }}
  labels:
    {{- include "tidetable.labels" $root | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name }}
subjects:
- kind: ServiceAccount
  name: tidetable
  namespace: {{ $root.Release.Namespace | quote }}
{{- if and (include "tidetable.uninstaller" $root) (ne $name "tidetable-spanner-secrets") }}
- kind: ServiceAccount
  name: tidetable-uninstall
  namespace: {{ $root.Release.Namespace | quote }}
{{- end }}
{{- end }}
