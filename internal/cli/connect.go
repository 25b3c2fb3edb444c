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

// connection is kubectl's connection flags. They come from clientcmd, because cli-runtime's link in all of kustomize,
// whose plugins keep the linker from dropping unused code.
type connection struct {
	kubeconfig string
	overrides  clientcmd.ConfigOverrides
}

func (c *connection) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&c.kubeconfig, clientcmd.RecommendedConfigPathFlag, "", "Path to the kubeconfig file")
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	clientcmd.BindOverrideFlags(&c.overrides, flags, names)
}

func (c *connection) clientConfig() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = c.kubeconfig
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &c.overrides)
}

// givenNamespace is that of -n, or "".
func (c *connection) givenNamespace() string { return c.overrides.Context.Namespace }

// restConfig does without kubectl's last resort, a guess at localhost:8080.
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

// clusterNamespace is that of -n, or else of the kubeconfig's context.
func (app *app) clusterNamespace() (string, error) {
	namespace, _, err := app.clientConfig().Namespace()
	if clientcmd.IsEmptyConfig(err) {
		return app.fileNamespace(), nil
	}
	return namespace, err
}

// fileNamespace is that of manifests which name none. It ignores the kubeconfig, so that files give the same result everywhere.
func (app *app) fileNamespace() string {
	return cmp.Or(app.givenNamespace(), metav1.NamespaceDefault)
}
