package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	// listed is true while its objects are watched.
	listed bool
	need   need
	// retry carries how many more times to try after the next.
	retry chan int
	// interrupt ends the present attempt.
	interrupt context.CancelFunc
}

func (k *kindWatch) retryNow(tries int) {
	select {
	case k.retry <- tries:
	default:
	}
}

func (k *kindWatch) restart() {
	k.state, k.listed = pending(k.kind), false
	k.interrupt()
	k.retryNow(0)
}

func (w *KindWatcher) run(ctx context.Context, k *kindWatch) {
	watcher := &Watcher{Client: w.Client, Remove: func(key client.ObjectKey, version string) {
		w.Remove(object.Ref{GroupKind: k.kind, Namespace: key.Namespace, Name: key.Name}, version)
	}}
	delay, tries := retry.DelayWithReset(clock.RealClock{}, time.Minute), 0
	for ctx.Err() == nil {
		err := w.attempt(ctx, k, watcher)
		var again <-chan time.Time // nil makes no request until a CRD, a role or a TargetKind changes, or the kind is needed
		switch forbidden := apierrors.IsForbidden(err); {
		case tries > 0 || !forbidden && !errors.Is(err, ErrAbsent) && !errors.Is(err, ErrUnschedulable):
			again, tries = time.After(delay()), tries-1
		case forbidden && w.lookup(k.kind).need != unneeded:
			again = time.After(forbiddenRetry)
		}
		select {
		case <-ctx.Done():
		case <-again:
		case tries = <-k.retry:
		}
	}
}

// attempt resolves a kind, and follows it for as long as it can.
func (w *KindWatcher) attempt(ctx context.Context, k *kindWatch, watcher *Watcher) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w.mu.Lock()
	table := w.table
	k.interrupt = cancel
	w.mu.Unlock()

	kind, err := w.Client.Resolve(ctx, table, k.kind)
	if err == nil && kind.AlwaysReadable {
		err = w.Client.checkMayWrite(ctx, kind)
	}
	undescribed := errors.Is(err, ErrUndescribed)
	if err == nil || undescribed && w.lookup(k.kind).need == releasing {
		watcher.List = w.Client.newList(kind)
		watcher.Put = func(o client.Object) { w.Put(kind.Read(o)) }
		watcher.Listed = func(failure error) { w.setState(ctx, k, cmp.Or(failure, err), failure == nil) }
		return watcher.follow(ctx)
	}
	if undescribed || errors.Is(err, ErrAbsent) {
		watcher.removeAll(watcher.known.Clone(), "")
	}
	w.setState(ctx, k, err, false)
	if undescribed && w.lookup(k.kind).need == releasing {
		k.retryNow(0) // it was asked for meanwhile
	}
	return err
}

func (w *KindWatcher) setState(ctx context.Context, k *kindWatch, state error, listed bool) {
	w.mu.Lock()
	changed := ctx.Err() == nil && (fmt.Sprint(k.state) != fmt.Sprint(state) || k.listed != listed)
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
