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

// google is the one pair of clients that all objects share. They hold no credentials, and being handed their
// connections they look for none: each call carries its own token.
type google struct {
	endpoint  string
	transport credentials.TransportCredentials
	tokens    *tokens // nil in plaintext

	mu      sync.Mutex
	admin   *instance.InstanceAdminClient // nil until first needed
	metrics *monitoring.MetricClient
}

func newGoogle(o Options) *google {
	if o.Insecure {
		return &google{endpoint: o.Endpoint, transport: insecure.NewCredentials()}
	}
	return &google{endpoint: o.Endpoint, transport: credentials.NewTLS(nil), tokens: newTokens(http.DefaultTransport)}
}

// remote is one instance, as one identity reaches it.
type remote struct {
	v1alpha1.SpannerInstance
	admin   *instance.InstanceAdminClient
	metrics *monitoring.MetricClient
	options []gax.CallOption
}

func (r *remote) name() string { return "projects/" + r.ProjectID + "/instances/" + r.InstanceID }

func (g *google) reach(ctx context.Context, object types.NamespacedName, target v1alpha1.SpannerInstance, id identity) (*remote, error) {
	// The controller retries, on its own clock and with the cause in a condition, so the clients do not.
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
	return &remote{target, g.admin, g.metrics, options}, err
}

func connect[C any](ctx context.Context, g *google, endpoint string, newClient func(context.Context, ...option.ClientOption) (*C, error)) (*C, error) {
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

func (g *google) forget(object types.NamespacedName) {
	if g.tokens != nil {
		g.tokens.forget(object)
	}
}

func (g *google) close() (err error) {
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
