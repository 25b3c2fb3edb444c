package importer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/kinds"
)

var scaledJobKind = kinds.Builtin.Named("ScaledJob").GroupVersionKind

// embeddingKinds are read from a cluster only for the schedules within them, in whatever version it serves. Among files, any kind is searched.
var embeddingKinds = []schema.GroupVersionKind{
	scaledJobKind,
	{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"},
	{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"},
	{Group: "argoproj.io", Kind: "Application"},
	{Group: "argoproj.io", Kind: "ApplicationSet"},
	{Group: "helm.cattle.io", Kind: "HelmChart"},
}

// toolPattern tells a tool's schedule within a chart's values, a patch or a nested manifest.
type toolPattern struct {
	what string
	// importedFrom is the kind whose own spec it describes.
	importedFrom schema.GroupVersionKind
	// One of the words must be in one text, or in the entries of one mapping, and all the expressions must match there.
	words       []string
	expressions []*regexp.Regexp
}

func (p toolPattern) mentionedIn(text string) bool {
	return slices.ContainsFunc(p.words, func(word string) bool { return strings.Contains(text, word) })
}

func patterns(expressions ...string) []*regexp.Regexp {
	return lo.Map(expressions, func(text string, _ int) *regexp.Regexp { return regexp.MustCompile(text) })
}

const (
	downscalerAnnotation = "a downscaler's annotation"
	downscalerOwnSetting = "a downscaler's own setting"
	cronTrigger          = "a KEDA cron trigger"
)

var toolPatterns = []toolPattern{
	// In a JSON patch the slash is ~1.
	{what: downscalerAnnotation, words: []string{"downscaler"}, expressions: patterns(`downscaler(\\*/|~1)(` + strings.Join(settingKeys, "|") + `)\b`)},
	{what: downscalerOwnSetting, words: []string{
		"DEFAULT_UPTIME", "DEFAULT_DOWNTIME", "SCALE_PERIOD", "DOWNTIME_REPLICAS", "EXCLUDE_NAMESPACES", "EXCLUDE_DEPLOYMENTS",
		"--default-uptime", "--default-downtime", "--upscale-period", "--downscale-period", "--force-uptime", "--force-downtime", "--downtime-replicas",
		"--exclude-namespaces", "--exclude-deployments", "--explicit-include", "--matching-labels", "--include-resources",
		"excludedNamespaces", "includedResources", // in their charts
	}},
	{cronTrigger, scaledObjectKind, []string{"desiredReplicas"}, patterns(`\b(cron|start|timezone)\b`)},
	{cronTrigger, scaledObjectKind, []string{"cron"}, patterns(`\btype["']?:\s*["']?cron["',}\s]`, `\b(start|metadata)["']?:`)},
	{cronTrigger, scaledObjectKind, []string{"triggers"}, patterns(`triggers[/[]\d+\]?[/.]metadata[/.](start|end|timezone|desiredReplicas)\b`)},
	{"a SleepInfo", sleepInfoKind, []string{"sleepAt", "wakeUpAt"}, patterns(`(sleep|wakeUp)At["']?:|[/.](sleep|wakeUp)At\b`)},
	{"a CronFederatedHPA", cronFederatedHPAKind, []string{"targetReplicas", "targetMinReplicas", "targetMaxReplicas"}, patterns(`\bschedule\b`)},
	{"a CronHPA", cronHPAKind, []string{"targetSize"}, patterns(`\bschedule\b`)},
	{"a scheduled Karpenter budget", nodePoolKind, []string{"nodes"}, patterns(`\bnodes["']?:`, `\bschedule["']?:`, `\bduration["']?:`)},
	{"a SpannerAutoscaleSchedule", mercariScheduleKind, []string{"additionalProcessingUnits"}, nil},
}

// embeddedSchedules warns of the schedules that lie where no importer reads them.
func embeddedSchedules(in *input) []*conversion {
	return lo.Filter(convertEach(in, in.docs, (*conversion).warnOfEmbedded), func(c *conversion, _ int) bool { return len(c.findings) > 0 })
}

func (c *conversion) warnOfEmbedded(doc *manifest.Document) {
	if doc.GVK.Group == v1alpha1.GroupVersion.Group || doc.GVK.Kind == "CustomResourceDefinition" || copiesItsOwner(doc) {
		return
	}
	var found []string
	root := gjson.ParseBytes(doc.JSON)
	// Other programs have flags like a downscaler's.
	isDownscaler := mentions(doc, "kube-downscaler") || mentions(doc, "kubedownscaler")
	for _, p := range toolPatterns {
		ownKind := doc.GVK.Group == p.importedFrom.Group && strings.EqualFold(doc.GVK.Kind, p.importedFrom.Kind)
		if ownKind || slices.Contains(found, p.what) || p.what == downscalerOwnSetting && !isDownscaler {
			continue
		}
		if path := p.find(root, nil); path != nil {
			found = append(found, p.what)
			c.warnOfPattern(fieldRef{doc, path}, p.what)
		}
	}
}

func (c *conversion) warnOfPattern(at fieldRef, what string) {
	switch kind := at.doc.GVK.GroupKind(); {
	case what == downscalerOwnSetting:
		c.warn(at, "not imported: this looks like %s; pass it with --downscaler-default or --downscaler-kinds, or give what it skips the label %s: \"true\"", what, v1alpha1.ExcludeLabel)
	case what == cronTrigger && kind == scaledJobKind.GroupKind():
		c.warn(at, "not imported: a ScaledJob's cron trigger starts Jobs, which no Schedule does; keep KEDA for it, or write a CronJob")
	case what == downscalerAnnotation && findDownscalerKind(kind) != nil && at.doc.Text(at.path.String()+"."+downscalerPrefix+keyForceUp) != "":
		c.warn(at, "not imported: %s", podKeepsAllUp)
	case what == downscalerAnnotation && (findDownscalerKind(kind) != nil || kind == namespaceKind.GroupKind()):
		c.warn(at, "not imported: %s counts only in the %s's own metadata.annotations; move it there", what, kind.Kind)
	default:
		c.warn(at, "not imported: this looks like %s within the %s; import the objects that come of it, rendered or from the cluster, and then take it out here", what, kind.Kind)
	}
}

// copiesItsOwner is true of a Pod, a ReplicaSet and the like, which only repeat what their controller's manifest says.
func copiesItsOwner(doc *manifest.Document) bool {
	return slices.Contains([]string{"", "apps", "batch"}, doc.GVK.Group) && hasController(doc)
}

func hasController(doc *manifest.Document) bool {
	return mentions(doc, `"ownerReferences"`) && gjson.GetBytes(doc.JSON, "metadata.ownerReferences.#(controller==true)").Exists()
}

// notSearched are an object's own annotations, which are read as such, and what controllers write.
var notSearched = []string{"metadata.annotations", "metadata.managedFields", "status"}

// find returns the path of the first text or mapping that matches, the innermost first, or nil.
func (p toolPattern) find(value gjson.Result, path *field.Path) *field.Path {
	if !p.mentionedIn(value.Raw) {
		return nil
	}
	text := value.Str
	if value.Type == gjson.JSON {
		var entries strings.Builder
		for key, child := range value.ForEach {
			at := path.Index(int(key.Num))
			if value.IsObject() {
				at = path.Child(key.Str)
				entries.WriteString(key.Str + ": " + child.Str + "\n")
			}
			if child.Type == gjson.JSON && slices.Contains(notSearched, at.String()) {
				continue
			}
			if found := p.find(child, at); found != nil {
				return found
			}
		}
		text = entries.String()
	}
	if !p.mentionedIn(text) || !lo.EveryBy(p.expressions, func(r *regexp.Regexp) bool { return r.MatchString(text) }) {
		return nil
	}
	return path
}
