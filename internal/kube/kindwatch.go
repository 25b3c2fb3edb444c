package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"tidetable.dev/tidetable/internal/engine/object"
)

// forbiddenRetry is how often a kind that is needed but forbidden is tried again, for a grant outside the chart's roles.
const forbiddenRetry = 10 * time.Second

// need is what a kind has been asked for.
type need int

const (
	unneeded need = iota
	scheduling
	// releasing has even a kind listed that nothing describes. No tenant can ask for that, since it takes a record.
	releasing
)

// kindWatch is the watch of one kind.
type kindWatch struct {
	kind  schema.GroupKind
	state error
	// listed is true while its objects are watched, as resolved describes them.
	listed   bool
	resolved *object.Kind
	need     need
	// revoked is true from the loss of the right to it until its objects are dropped. A server that is starting refuses too, and drops nothing.
	revoked bool
	// watcher knows which objects have been handed on.
	watcher *Watcher
	// running is true while a goroutine follows the kind, or waits to try it again. A kind that is absent has none.
	running bool
	// retry carries how many more times to try after the next.
	retry chan int
	// interrupt ends the present attempt.
	interrupt context.CancelFunc
}

func (w *KindWatcher) newWatch(gk schema.GroupKind) *kindWatch {
	return &kindWatch{kind: gk, state: pending(gk), retry: make(chan int, 1), interrupt: func() {}, watcher: &Watcher{
		Client: w.Client, ofTargets: true,
		Remove: func(key client.ObjectKey, version string) {
			w.Remove(object.Ref{GroupKind: gk, Namespace: key.Namespace, Name: key.Name}, version)
		},
	}}
}

func (w *KindWatcher) retryNow(k *kindWatch, tries int) {
	select {
	case k.retry <- tries:
	default:
	}
	if !k.running {
		k.running = true
		go w.run(w.ctx, k)
	}
}

func (w *KindWatcher) restart(k *kindWatch) {
	k.state, k.listed = pending(k.kind), false
	k.interrupt()
	w.retryNow(k, 0)
}

func (w *KindWatcher) run(ctx context.Context, k *kindWatch) {
	delay, tries := retry.DelayWithReset(clock.RealClock{}, time.Minute), 0
	for again := (<-chan time.Time)(nil); again != nil || !w.rest(k); {
		select {
		case <-ctx.Done():
			return
		case <-again:
		case tries = <-k.retry:
		}
		err := w.attempt(ctx, k)
		refused := apierrors.IsForbidden(err)
		if refused && w.takeRevoked(k) { // its state keeps the records from being released
			k.watcher.removeAll()
		}
		switch {
		case tries > 0 || !refused && !errors.Is(err, ErrAbsent) && !errors.Is(err, ErrUnschedulable):
			again, tries = time.After(delay()), tries-1
		case (refused || w.Client.Namespaced()) && w.lookup(k.kind).need != unneeded: // no Role allows a watch of CRDs
			again = time.After(forbiddenRetry)
		default:
			again = nil // no request until a CRD, a role or a TargetKind changes, or the kind is needed
		}
	}
}

func (w *KindWatcher) takeRevoked(k *kindWatch) (revoked bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	revoked, k.revoked = k.revoked, false
	return revoked
}

// rest reports whether the kind's goroutine may end, because no retry has been asked for.
func (w *KindWatcher) rest(k *kindWatch) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	k.running = len(k.retry) > 0
	return !k.running
}

// attempt resolves a kind, and follows it for as long as it can.
func (w *KindWatcher) attempt(ctx context.Context, k *kindWatch) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w.mu.Lock()
	table, watcher := w.table, k.watcher
	k.interrupt = cancel
	w.mu.Unlock()

	kind, err := w.Client.Resolve(ctx, table, k.kind)
	if kind != nil && kind.ClusterScoped && w.Client.Namespaced() {
		err = forbidden(kind, "they are in no namespace, and only some namespaces are watched")
	} else if err == nil && kind.AlwaysReadable {
		err = w.Client.checkAccess(ctx, kind)
	}
	undescribed := errors.Is(err, ErrUndescribed)
	if err == nil || undescribed && w.lookup(k.kind).need == releasing {
		w.mu.Lock()
		k.resolved = kind
		w.mu.Unlock()
		watcher.List = w.Client.newList(kind)
		watcher.Put = func(o client.Object) { w.Put(kind.Read(o)) }
		watcher.Listed = func(failure error) { w.setState(ctx, k, cmp.Or(failure, err), failure == nil) }
		return watcher.follow(ctx)
	}
	if undescribed || errors.Is(err, ErrAbsent) {
		watcher.removeAll()
	}
	w.setState(ctx, k, err, false)
	if undescribed && w.lookup(k.kind).need == releasing {
		w.mu.Lock()
		w.retryNow(k, 0) // it was asked for meanwhile
		w.mu.Unlock()
	}
	return err
}

func (w *KindWatcher) setState(ctx context.Context, k *kindWatch, state error, listed bool) {
	w.mu.Lock()
	// Objects that were listed stay of use through an outage, since every write names the version that it was decided on.
	_, unanswered := errors.AsType[*url.Error](state)
	changed := ctx.Err() == nil && (!unanswered || !k.listed) && (fmt.Sprint(k.state) != fmt.Sprint(state) || k.listed != listed)
	if changed {
		k.state, k.listed = state, listed
	}
	needed := k.need != unneeded
	w.mu.Unlock()
	if !changed {
		return
	}
	if logger := log.FromContext(ctx).WithValues("kind", k.kind); state == nil {
		logger.Info("Watching a kind of target")
	} else if needed || !errors.Is(state, ErrAbsent) {
		logger.Info("Waiting for a kind of target", "reason", state.Error())
	}
	w.StateChanged(k.kind)
}
