package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"tidetable.dev/tidetable/internal/kube"
)

var errNoCluster = errors.New("no cluster is configured; set KUBECONFIG or --kubeconfig")

// addConnectionFlags takes kubectl's flags from clientcmd, which links in far less than cli-runtime.
func (app *app) addConnectionFlags(flags *pflag.FlagSet) {
	flags.StringVar(&app.kubeconfig, clientcmd.RecommendedConfigPathFlag, "", "Path to the kubeconfig file")
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	clientcmd.BindOverrideFlags(&app.configOverrides, flags, names)
}

func (app *app) clientConfig() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = app.kubeconfig
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &app.configOverrides)
}

// namespaceFlag is the value of -n, or "".
func (app *app) namespaceFlag() string { return app.configOverrides.Context.Namespace }

// restConfig fails without a kubeconfig, where kubectl would try localhost:8080.
func (app *app) restConfig() (*rest.Config, error) {
	config, err := app.clientConfig().ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errNoCluster
	}
	if err != nil {
		return nil, err
	}
	config.WarningHandlerWithContext = nil
	config.WarningHandler = rest.NewWarningWriter(app.ErrOut, rest.WarningWriterOptions{Deduplicate: true})
	return config, nil
}

func (app *app) connect() (*kube.Client, error) {
	config, err := app.restConfig()
	if err != nil {
		return nil, err
	}
	return kube.New(config)
}

// clusterNamespace is the value of -n, or else the namespace of the kubeconfig's context.
func (app *app) clusterNamespace() (string, error) {
	namespace, _, err := app.clientConfig().Namespace()
	if clientcmd.IsEmptyConfig(err) {
		return app.fileNamespace(), nil
	}
	return namespace, err
}

// fileNamespace is the namespace for manifests that name none. It ignores the kubeconfig, so that files give the same result everywhere.
func (app *app) fileNamespace() string {
	return cmp.Or(app.namespaceFlag(), metav1.NamespaceDefault)
}
