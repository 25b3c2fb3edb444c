{{- /* Fails an upgrade that takes away the right to write a kind while one of its objects is scheduled, or to write a namespace, or the operator itself. It makes no object. */}}
{{- $role := dict }}
{{- $kept := include "tidetable.targetRules" . | fromYamlArray }}
{{- if include "tidetable.api" . }}
{{- $role = lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "tidetable" }}
{{- $kept = concat $kept ((lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "tidetable-custom-targets").rules | default list) }}
{{- end }}
{{- range .Values.watchNamespaces }}
{{- $role = or $role (lookup "rbac.authorization.k8s.io/v1" "Role" . "tidetable") }}
{{- end }}
{{- $installed := .Capabilities.APIVersions.Has "tidetable.dev/v1alpha1/ScheduledTarget" }}
{{- if and $role $installed }}
{{- $lost := dict }}
{{- range $rule := $role.rules }}
{{- range $resource := ternary .resources list (has "patch" .verbs) }}
{{- $_ := set $lost (printf "%s.%s" (trimSuffix "/scale" $resource) (first $rule.apiGroups)) true }}
{{- end }}
{{- end }}
{{- range $rule := $kept }}
{{- range $resource := ternary .resources list (has "patch" .verbs) }}
{{- range $group := $rule.apiGroups }}
{{- $_ := unset $lost (printf "%s.%s" (trimSuffix "/scale" $resource) $group) }}
{{- end }}
{{- end }}
{{- end }}

{{- /* A record names kinds, as "apps/Deployment" does here, where a role names resources. */}}
{{- $kinds := list }}
{{- range include "tidetable.catalogue" . | fromYaml }}
{{- if hasKey $lost (printf "%s.%s" .resource .group) }}{{ $kinds = append $kinds (printf "%s/%s" (.group | default ".") .kind) }}{{ end }}
{{- end }}
{{- range $name, $_ := $lost }}
{{- with and (not (contains "/" $name)) (not $.Values.watchNamespaces) (lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $name) }}
{{- if ne .spec.group "tidetable.dev" }}{{ $kinds = append $kinds (printf "%s/%s" .spec.group .spec.names.kind) }}{{ end }}
{{- end }}
{{- end }}

{{- $stranded := list }}
{{- if $kinds }}
{{- $records := list }}
{{- range .Values.watchNamespaces | default (list "") }}
{{- $records = concat $records ((lookup "tidetable.dev/v1alpha1" "ScheduledTarget" . "").items | default list) }}
{{- end }}
{{- range $record := $records }}
{{- range .spec.objects }}
{{- if and (has (printf "%s/%s" (dir .apiVersion) .kind) $kinds) (not .missingSince) }}
{{- $stranded = append $stranded (printf "%s/%s/%s (%s)" $record.metadata.namespace .kind .name (join ", " $record.spec.sources)) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- if $stranded }}
{{- $named := slice $stranded 0 (min 5 (len $stranded) | int) | join ", " }}
{{- fail (printf "targets, customTargets: this upgrade turns off a kind of which %d objects are scheduled, and their originals could not be given back: %s. Suspend or delete those Schedules, wait until `kubectl get scheduledtargets -A` no longer lists them, and upgrade again" (len $stranded) $named) }}
{{- end }}
{{- end }}

{{- if and .Values.watchNamespaces .Release.IsUpgrade $installed }}
{{- $watched := list }}
{{- with lookup "apps/v1" "Deployment" .Release.Namespace "tidetable" }}
{{- range (first .spec.template.spec.containers).args }}
{{- if hasPrefix "--watch-namespace=" . }}{{ $watched = append $watched (trimPrefix "--watch-namespace=" .) }}{{ end }}
{{- end }}
{{- end }}
{{- range $watched | default (list "") }}
{{- range (lookup "tidetable.dev/v1alpha1" "ScheduledTarget" . "").items }}
{{- if not (has .metadata.namespace $.Values.watchNamespaces) }}
{{- fail (printf "watchNamespaces: this upgrade leaves out %s, where %s/%s is scheduled, and its originals could not be given back. Suspend or delete the Schedules there, wait until `kubectl get scheduledtargets` lists none, and upgrade again" .metadata.namespace .spec.target.kind .spec.target.name) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- if and (eq .Values.install "crds") .Release.IsUpgrade $installed }}
{{- $owner := dig "metadata" "annotations" "meta.helm.sh/release-name" "" (lookup "apps/v1" "Deployment" .Release.Namespace "tidetable") }}
{{- if and (eq $owner .Release.Name) (lookup "tidetable.dev/v1alpha1" "ScheduledTarget" "" "").items }}
{{- fail "install: this upgrade removes the operator while targets are scheduled, and their originals could not be given back. Run helm uninstall, which gives them back and keeps the CRDs, and then install with install=crds" }}
{{- end }}
{{- end }}
