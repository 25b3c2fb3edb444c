package target

import (
	"fmt"
	"slices"

	"tidetable.dev/tidetable/api/v1alpha1"
)

var argoManagers = []string{"argocd-controller", "argocd-application-controller"}

const (
	// argoOptions make Argo CD's diff ask the webhook, and heed its answer.
	argoOptions = "Argo CD shows it as OutOfSync while it is held, unless the Application has the annotation " +
		"argocd.argoproj.io/compare-options: ServerSideDiff=true,IncludeMutationWebhook=true"
	argoIgnoreRule = "Argo CD will undo the change; leave the field out of Git, or add to the Application " +
		"ignoreDifferences: [{group: %q, kind: %s, jsonPointers: [%s]}] and the sync option RespectIgnoreDifferences=true"
)

// ignoreRules are the cures, by field manager, where no webhook runs. Each takes the group, the kind and the field's JSON pointer.
var ignoreRules = map[string]string{
	argoManagers[0]: argoIgnoreRule,
	argoManagers[1]: argoIgnoreRule,
	"kustomize-controller": "Flux will undo the change; leave the field out of Git, or add to the Kustomization " +
		"ignore: [{target: {group: %q, kind: %s}, paths: [%s]}]",
	"helm-controller": "Flux undoes the change if drift detection is on; leave the field out of the chart, or add to the HelmRelease " +
		"driftDetection.ignore: [{target: {group: %q, kind: %s}, paths: [%s]}]",
}

// Contest names a GitOps controller that needs a setting for a field that is held or soon will be, or is "".
// With webhook, deploys of annotated objects go through Tidetable's.
func (t Target) Contest(accounts Accounts, webhook bool) string {
	for _, o := range t.Objects() {
		for _, account := range accounts.Of(o).Fields {
			written := account.Applied != "" || slices.ContainsFunc(account.Announced, func(a v1alpha1.Announcement) bool { return a.Value != "" })
			if cure := o.GitOpsCure(account.Name, webhook && o.Annotation.Text != ""); written && cure != "" {
				return cure
			}
		}
	}
	return ""
}

// GitOpsCure names the GitOps controller that declares a field and the setting that it needs, or is "".
func (o *Object) GitOpsCure(name string, webhook bool) string {
	manager := o.Fields.Get(name).GitOps
	if manager == "" || webhook && !slices.Contains(argoManagers, manager) {
		return ""
	}
	path := pointer(o.Kind.paths(name))
	cure := argoOptions
	if !webhook {
		cure = fmt.Sprintf(ignoreRules[manager], o.Kind.Group, o.Kind.Kind, path)
	}
	return fmt.Sprintf("%s owns %s of %s: %s", manager, path, o.Ref().Qualified(), cure)
}
