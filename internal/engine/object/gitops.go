package object

import (
	"fmt"
	"slices"
)

var argoManagers = []string{"argocd-controller", "argocd-application-controller"}

const (
	// argoOptions make Argo CD's diff ask the webhook, and heed its answer.
	argoOptions = "Argo CD shows it as OutOfSync while it is held, unless the Application has the annotation " +
		"argocd.argoproj.io/compare-options: ServerSideDiff=true,IncludeMutationWebhook=true"
	argoIgnoreRule = "Argo CD will undo the change; leave the field out of Git, or add to the Application " +
		"ignoreDifferences: [{group: %q, kind: %s, jsonPointers: [%s]}] and the sync option RespectIgnoreDifferences=true"
)

// ignoreRules are the advice, by field manager, where no webhook runs. Each takes the group, the kind and the field's JSON pointer.
var ignoreRules = map[string]string{
	argoManagers[0]: argoIgnoreRule,
	argoManagers[1]: argoIgnoreRule,
	"kustomize-controller": "Flux will undo the change; leave the field out of Git, or add to the Kustomization " +
		"ignore: [{target: {group: %q, kind: %s}, paths: [%s]}]",
	"helm-controller": "Flux undoes the change if drift detection is on; leave the field out of the chart, or add to the HelmRelease " +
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
	if !webhook {
		advice = fmt.Sprintf(ignoreRules[manager], o.Kind.Group, o.Kind.Kind, path)
	}
	return fmt.Sprintf("%s owns %s of %s: %s", manager, path, o.Ref().Qualified(), advice)
}
