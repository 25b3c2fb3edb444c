package operator

import (
	"context"
	"errors"
	"net/url"
	"time"

	"golang.org/x/sync/singleflight"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/kube"
	"tidetable.dev/tidetable/internal/operator/lease"
)

const probeInterval, probeTimeout = 200 * time.Millisecond, 2 * time.Second

// outages lets all the writes that an outage has failed wait for one probe, instead of each backing off by itself.
type outages struct {
	client *kube.Client
	// lapsed reports whether the Lease forbids writing.
	lapsed func() bool
	probes singleflight.Group
}

// await reports whether an error came of an outage, and returns once that is over.
func (o *outages) await(ctx context.Context, failure error) (wasOutage bool) {
	if _, unanswered := errors.AsType[*url.Error](failure); !unanswered && !apierrors.IsServiceUnavailable(failure) {
		return false
	}
	waited, err, _ := o.probes.Do("", func() (any, error) {
		probes := 0
		err := wait.PollUntilContextCancel(ctx, probeInterval, true, func(ctx context.Context) (bool, error) {
			probes++
			return o.serves(ctx) && !o.lapsed(), nil
		})
		return probes > 1, err
	})
	return err == nil && (waited.(bool) || errors.Is(failure, lease.ErrLapsed))
}

// serves asks what needs the authorizer, the CRDs and etcd, as a write does.
func (o *outages) serves(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	overrides := kube.MetadataList(v1alpha1.GroupVersion.WithKind(v1alpha1.KindOverride))
	return client.IgnoreNotFound(o.client.List(ctx, overrides, client.InNamespace(o.client.WatchedNamespaces()[0]), client.Limit(1))) == nil
}
