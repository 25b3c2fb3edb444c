package object

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/internal/engine/plan"
)

var argoManagers = []string{"argocd-controller", "argocd-application-controller"}

const (
	// argoOptions make Argo CD's diff ask the webhook, and heed its answer.
	argoOptions = "Argo CD shows it as OutOfSync while it is held, unless the Application has the annotation " +
		"argocd.argoproj.io/compare-options: ServerSideDiff=true,IncludeMutationWebhook=true"
	argoIgnoreRule = "Argo CD undoes the change unless the Application has " +
		"ignoreDifferences: [{group: %q, kind: %s, jsonPointers: [%s]}] and the sync option RespectIgnoreDifferences=true"
)

// ignoreRules are the advice, by field manager, where no webhook runs. Each takes the group, the kind and the JSON pointers.
var ignoreRules = map[string]string{
	argoManagers[0]: argoIgnoreRule,
	argoManagers[1]: argoIgnoreRule,
	"kustomize-controller": "Flux undoes the change unless the Kustomization has " +
		"ignore: [{target: {group: %q, kind: %s}, paths: [%s]}]",
	"helm-controller": "with drift detection on, Flux undoes the change unless the HelmRelease has " +
		"driftDetection.ignore: [{target: {group: %q, kind: %s}, paths: [%s]}]",
}

// GitOpsAdvice names the GitOps controller that declares a field and the setting that it needs, or is "".
// With webhook, deploys go through Tidetable's.
func (o *Object) GitOpsAdvice(name string, webhook bool) string {
	manager := o.Fields.Get(name).GitOps
	if manager == "" || webhook && !slices.Contains(argoManagers, manager) {
		return ""
	}
	path := pointer(o.Kind.Path(name).Keys())
	advice := argoOptions
	switch {
	case webhook:
	case o.Shape.Has(plan.Bounds): // a dry run of Git's values comes first, and fails if one bound is Git's and the other is held beyond it
		bounds := o.Kind.Spec.Bounds
		both := pointer(lo.Must(ParsePath(bounds.Min)).Keys()) + ", " + pointer(lo.Must(ParsePath(bounds.Max)).Keys())
		advice = fmt.Sprintf(ignoreRules[manager], o.Kind.Group, o.Kind.Kind, both) + "; declare both bounds in Git"
	default:
		advice = fmt.Sprintf(ignoreRules[manager], o.Kind.Group, o.Kind.Kind, path) + "; or leave the field out of Git"
	}
	return fmt.Sprintf("%s owns %s of %s: %s", manager, path, o.Ref().Qualified(), advice)
}
