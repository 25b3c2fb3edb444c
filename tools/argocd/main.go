// Command argocd runs Argo CD's own diff and sync on one manifest, as an Application with those options would.
//
//	argocd [-compare-options LIST] [-sync-options LIST] diff|sync < manifest.json
//
// diff prints Synced or OutOfSync. The cluster is that of KUBECONFIG.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/gitops-engine/pkg/diff"
	"github.com/argoproj/argo-cd/gitops-engine/pkg/sync"
	"github.com/argoproj/argo-cd/gitops-engine/pkg/utils/kube"
	"github.com/argoproj/argo-cd/gitops-engine/pkg/utils/tracing"
	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

const fieldManager = "argocd-controller"

// application is one manifest, its live object and its options.
type application struct {
	config        *rest.Config
	kubectl       kube.Kubectl
	desired, live *unstructured.Unstructured
	options       []string
}

func main() {
	log.SetFlags(0)
	compareOptions := flag.String("compare-options", "", "as in the annotation argocd.argoproj.io/compare-options")
	syncOptions := flag.String("sync-options", "", "as in spec.syncPolicy.syncOptions, joined by commas")
	flag.Parse()
	app, err := load(strings.Split(*compareOptions+","+*syncOptions, ","))
	switch {
	case err != nil:
	case flag.Arg(0) == "diff":
		err = app.diff()
	case flag.Arg(0) == "sync":
		err = app.sync()
	default:
		err = fmt.Errorf("%q is neither diff nor sync", flag.Arg(0))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func load(options []string) (app application, err error) {
	app = application{kubectl: &kube.KubectlCmd{Log: logr.Discard(), Tracer: tracing.NopTracer{}}, options: options}
	if err := json.NewDecoder(os.Stdin).Decode(&app.desired); err != nil {
		return app, err
	}
	if app.config, err = clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG")); err != nil {
		return app, err
	}
	app.live, err = app.kubectl.GetResource(context.Background(), app.config, app.desired.GroupVersionKind(), app.desired.GetName(), app.desired.GetNamespace())
	if apierrors.IsNotFound(err) {
		return app, nil
	}
	return app, err
}

func (app application) has(option string) bool { return slices.Contains(app.options, option+"=true") }

func (app application) diff() error {
	_, parser, err := app.kubectl.LoadOpenAPISchema(app.config)
	if err != nil {
		return err
	}
	applier, cleanUp, err := app.kubectl.ManageServerSideDiffDryRuns(app.config)
	if err != nil {
		return err
	}
	defer cleanUp()
	result, err := diff.Diff(app.desired, app.live,
		diff.WithManager(fieldManager), diff.WithGVKParser(parser), diff.WithStructuredMergeDiff(app.has("ServerSideApply")),
		diff.WithServerSideDiff(app.has("ServerSideDiff")), diff.WithServerSideDryRunner(diff.NewK8sServerSideDryRunner(applier)),
		diff.WithIgnoreMutationWebhook(!app.has("IncludeMutationWebhook")))
	if err != nil {
		return err
	}
	if result.Modified {
		fmt.Println("OutOfSync")
	} else {
		fmt.Println("Synced")
	}
	return nil
}

func (app application) sync() error {
	resources := sync.ReconciliationResult{Target: []*unstructured.Unstructured{app.desired}, Live: []*unstructured.Unstructured{app.live}}
	operation, cleanUp, err := sync.NewSyncContext("HEAD", resources, app.config, app.config, app.kubectl, app.desired.GetNamespace(),
		sync.WithLogr(logr.Discard()), sync.WithServerSideApply(app.has("ServerSideApply")), sync.WithServerSideApplyManager(fieldManager))
	if err != nil {
		return err
	}
	defer cleanUp()
	operation.Sync()
	if phase, message, _ := operation.GetState(); !phase.Successful() {
		return fmt.Errorf("the sync is %s: %s", phase, message)
	}
	return nil
}
