package spanner

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	monitoring "cloud.google.com/go/monitoring/apiv3/v2"
	instance "cloud.google.com/go/spanner/admin/instance/apiv1"
	"github.com/googleapis/gax-go/v2"
	"google.golang.org/api/option"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"k8s.io/apimachinery/pkg/types"

	"tidetable.dev/tidetable/api/v1alpha1"
)

const (
	adminEndpoint      = "spanner.googleapis.com:443"
	monitoringEndpoint = "monitoring.googleapis.com:443"
	callTimeout        = 20 * time.Second
)

// googleClients is the one pair of clients that all objects share. They have no credentials: each call carries
// its own token. They are given their connections, so they do not look for default credentials either.
type googleClients struct {
	endpoint  string
	transport credentials.TransportCredentials
	tokens    *tokens // nil in plaintext

	mu      sync.Mutex
	admin   *instance.InstanceAdminClient // nil until first needed
	metrics *monitoring.MetricClient
}

func newGoogle(o Options) *googleClients {
	if o.Insecure {
		return &googleClients{endpoint: o.Endpoint, transport: insecure.NewCredentials()}
	}
	return &googleClients{endpoint: o.Endpoint, transport: credentials.NewTLS(nil), tokens: newTokens(http.DefaultTransport)}
}

// instanceClient calls Google about one instance, as one identity.
type instanceClient struct {
	v1alpha1.SpannerInstance
	admin   *instance.InstanceAdminClient
	metrics *monitoring.MetricClient
	options []gax.CallOption
}

func (c *instanceClient) name() string {
	return "projects/" + c.ProjectID + "/instances/" + c.InstanceID
}

func (g *googleClients) clientFor(ctx context.Context, object types.NamespacedName, name v1alpha1.SpannerInstance, id identity) (*instanceClient, error) {
	// The clients do not retry. The controller does, and shows the cause in a condition meanwhile.
	options := []gax.CallOption{gax.WithRetry(func() gax.Retryer { return nil })}
	if g.tokens != nil {
		token, err := g.tokens.get(ctx, object, id)
		if err != nil {
			return nil, err
		}
		options = append(options, gax.WithGRPCOptions(grpc.PerRPCCredentials(token)))
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	var err error
	if g.admin == nil {
		g.admin, err = connect(ctx, g, adminEndpoint, instance.NewInstanceAdminClient)
	}
	if g.metrics == nil && err == nil {
		g.metrics, err = connect(ctx, g, monitoringEndpoint, monitoring.NewMetricClient)
	}
	return &instanceClient{name, g.admin, g.metrics, options}, err
}

func connect[C any](ctx context.Context, g *googleClients, endpoint string, newClient func(context.Context, ...option.ClientOption) (*C, error)) (*C, error) {
	conn, err := grpc.NewClient(cmp.Or(g.endpoint, endpoint), grpc.WithTransportCredentials(g.transport),
		grpc.WithDisableServiceConfig(), grpc.WithChainUnaryInterceptor(withDeadline, refusePartial))
	if err != nil {
		return nil, err
	}
	return newClient(ctx, option.WithGRPCConn(conn))
}

// withDeadline bounds every call; the admin client's own limit is an hour.
func withDeadline(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return invoke(ctx, method, request, reply, conn, options...)
}

func (g *googleClients) forget(object types.NamespacedName) {
	if g.tokens != nil {
		g.tokens.forget(object)
	}
}

func (g *googleClients) close() (err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.admin != nil {
		err = g.admin.Close()
	}
	if g.metrics != nil {
		err = errors.Join(err, g.metrics.Close())
	}
	return err
}
