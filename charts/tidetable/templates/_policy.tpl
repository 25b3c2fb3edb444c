{{/* The keys of a field's path up to its first list, each after a space: "spec.pools[name=gpu].size" gives " spec pools". */}}
{{- define "tidetable.keys" -}}
{{- range regexFindAll `\[[^\]]*\]|[^.\[]+` (regexReplaceAll `\[(\d+|[^\]]*=[^\]]*)\].*` . "") -1 }} {{ trimAll `[]"'` . }}{{ end }}
{{- end }}

{{/*
CEL that is true if two maps differ only in scheduled fields. The variable at<depth> has the new map, the old one and their path.
CEL cannot call itself, so this unrolls the comparison, as deep as any of the catalogue's fields and a little more.
*/}}
{{- define "tidetable.onlyScheduled" -}}
{{- $key := printf "key%d" . }}
{{- $new := printf "at%d[0]" . }}
{{- $old := printf "at%d[1]" . }}
{{- $path := printf "at%d[2] + ' ' + %s" . $key }}
{{- $both := printf "[%s[?%s], %s[?%s]]" $new $key $old $key -}}
({{ $new }}.map(k, k) + {{ $old }}.filter(k, !(k in {{ $new }}))).all({{ $key }},
{{ $key }} in {{ $new }} && {{ $key }} in {{ $old }} && {{ $new }}[{{ $key }}] == {{ $old }}[{{ $key }}] || {{ $path }} in variables.fields
{{- if has . (list 1 2) }} ||
variables.unlisted && (at{{ . }}[2] == ' metadata annotations' || at1[2] == ' spec' && {{ $both }}.all(v, type(dyn(v.orValue(0))) == int || type(dyn(v.value())) == bool))
{{- end }}
{{- if lt . 6 }} ||
{{ $both }}.all(v, type(dyn(v.orValue({}))) == map) &&
[[dyn({{ $new }}[?{{ $key }}].orValue({})), dyn({{ $old }}[?{{ $key }}].orValue({})), dyn({{ $path }})]].all(at{{ add1 . }},
{{ include "tidetable.onlyScheduled" (add1 . | int) }})
{{- end }})
{{- end }}
