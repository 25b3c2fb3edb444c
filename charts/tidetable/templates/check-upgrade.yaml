{{- /* Fails an upgrade that takes away the right to write a kind while one of its objects is scheduled. It makes no object. */}}
{{- $role := lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "tidetable" }}
{{- if and (include "tidetable.api" .) $role (.Capabilities.APIVersions.Has "tidetable.dev/v1alpha1/ScheduledTarget") }}
{{- $aggregated := lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "tidetable-custom-targets" }}
{{- $kept := concat (include "tidetable.targetRules" . | fromYamlArray) ($aggregated.rules | default list) }}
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
{{- with and (not (contains "/" $name)) (lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $name) }}
{{- if ne .spec.group "tidetable.dev" }}{{ $kinds = append $kinds (printf "%s/%s" .spec.group .spec.names.kind) }}{{ end }}
{{- end }}
{{- end }}

{{- $stranded := list }}
{{- if $kinds }}
{{- range $record := (lookup "tidetable.dev/v1alpha1" "ScheduledTarget" "" "").items }}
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
