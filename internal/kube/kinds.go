package kube

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"tidetable.dev/tidetable/internal/engine/target"
)

const (
	// forbiddenRetry is how often a kind that is needed but forbidden is tried again; no event tells of a grant.
	forbiddenRetry = 10 * time.Second
	// Discovery lags behind a CRD, so a kind that is still absent after a change is tried a few times more.
	triesAfterChange = 4
)

// ErrPending is the state of a kind until its first list has an outcome.
var ErrPending = errors.New("is still being read")

// Kinds follows the kinds of target, each on its own, so that one that is absent or forbidden stalls no other.
type Kinds struct {
	Client *Client
	Put    func(o *target.Object)
	Remove func(ref target.Ref, version string)
	// Changed is told when a kind's state changes.
	Changed func(schema.GroupKind)

	ctx       context.Context // that of Start, for the kinds that are needed later
	mu        sync.RWMutex
	followers map[schema.GroupKind]*follower
}

type follower struct {
	kind   schema.GroupKind
	state  error
	needed bool
	poke   chan struct{}
}

// Start follows the known kinds, and watches for CRDs, until the context ends. It must be called first.
func (k *Kinds) Start(ctx context.Context) {
	k.ctx, k.followers = ctx, map[schema.GroupKind]*follower{}
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, kind := range target.Kinds {
		k.start(kind.GroupKind())
	}

	crds := &metav1.PartialObjectMetadataList{}
	crds.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinitionList"))
	stream := &Stream{
		Client: k.Client, List: crds, Listed: func(error) {},
		Put:    func(crd client.Object) { k.crdChanged(crd.GetName()) },
		Remove: func(client.ObjectKey, string) {}, // the kind's own watch ends
	}
	go stream.Run(ctx)
}

func (k *Kinds) start(gk schema.GroupKind) *follower {
	f := &follower{kind: gk, state: fmt.Errorf("%s %w", gk.Kind, ErrPending), poke: make(chan struct{}, 1)}
	k.followers[gk] = f
	go k.follow(k.ctx, f)
	return f
}

// Need returns nil if a kind is being followed, and else why not. From then on the kind is tried until it works.
func (k *Kinds) Need(gk schema.GroupKind) error {
	k.mu.RLock()
	f := k.followers[gk]
	if f != nil && f.needed {
		defer k.mu.RUnlock()
		return f.state
	}
	k.mu.RUnlock()

	k.mu.Lock()
	defer k.mu.Unlock()
	if f = k.followers[gk]; f == nil {
		f = k.start(gk)
	} else if !f.needed && apierrors.IsForbidden(f.state) {
		f.wake()
	}
	f.needed = true
	return f.state
}

// State is like Need for a known kind, but asks for nothing.
func (k *Kinds) State(kind *target.Kind) error {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.followers[kind.GroupKind()].state
}

func (f *follower) wake() {
	select {
	case f.poke <- struct{}{}:
	default:
	}
}

func (k *Kinds) crdChanged(name string) {
	_, group, _ := strings.Cut(name, ".")
	k.mu.RLock()
	defer k.mu.RUnlock()
	for gk, f := range k.followers {
		if gk.Group == group && f.state != nil {
			f.wake()
		}
	}
}

func (k *Kinds) follow(ctx context.Context, f *follower) {
	var kind *target.Kind
	stream := &Stream{
		Client: k.Client,
		Put:    func(o client.Object) { k.Put(kind.Read(o)) },
		Remove: func(key client.ObjectKey, version string) {
			k.Remove(target.Ref{GroupKind: kind.GroupKind(), Namespace: key.Namespace, Name: key.Name}, version)
		},
		Listed: func(err error) { k.setState(ctx, f, err) },
	}
	delay, tries := retry.DelayWithReset(clock.RealClock{}, time.Minute), 0
	for ctx.Err() == nil {
		resolved, err := k.Client.Resolve(ctx, f.kind)
		if err == nil {
			kind, stream.List = resolved, k.Client.ListOf(resolved)
			err = stream.follow(ctx)
		} else {
			if errors.Is(err, ErrAbsent) {
				stream.removeAll(stream.known.Clone(), "")
			}
			k.setState(ctx, f, err)
		}

		k.mu.RLock()
		needed := f.needed
		k.mu.RUnlock()
		var again <-chan time.Time // nil waits for a poke, and makes no request meanwhile
		switch absent := errors.Is(err, ErrAbsent) || errors.Is(err, ErrUnscalable); {
		case apierrors.IsForbidden(err) && needed:
			again = time.After(forbiddenRetry)
		case !apierrors.IsForbidden(err) && (!absent || tries > 0):
			again, tries = time.After(delay()), tries-1
		}
		select {
		case <-ctx.Done():
		case <-again:
		case <-f.poke:
			tries = triesAfterChange
		}
	}
}

func (k *Kinds) setState(ctx context.Context, f *follower, state error) {
	k.mu.Lock()
	changed := fmt.Sprint(f.state) != fmt.Sprint(state)
	f.state = state
	k.mu.Unlock()
	if changed && ctx.Err() == nil {
		if logger := log.FromContext(ctx).WithValues("kind", f.kind); state == nil {
			logger.Info("Watching a kind of target")
		} else {
			logger.Info("Waiting for a kind of target", "reason", state.Error())
		}
		k.Changed(f.kind)
	}
}
