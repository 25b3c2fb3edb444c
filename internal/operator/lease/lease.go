// Package lease is the lock of the leader election. It writes the Lease seldom, and outlasts an outage of the API server.
package lease

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Name is that of the Lease, in the operator's namespace.
const Name = "tidetable"

// A standby takes over within 14 s of a crash and within 1 s of a stop: it asks every 0.4 to 0.9 s.
const (
	Duration    = 13 * time.Second
	RetryPeriod = 400 * time.Millisecond
	// RenewDeadline is how long after its last renewal a leader may write.
	RenewDeadline = 10 * time.Second

	renewInterval  = 2 * time.Second
	requestTimeout = 5 * time.Second
)

// ErrLapsed is the answer to a write of a leader that could not renew its Lease in time.
var ErrLapsed = errors.New("the operator could not renew its Lease, and writes nothing until it has")

var errLost = errors.New("someone else has held the Lease since")

// Lock is client-go's, whose elector renews as often as a standby asks, and gives up for good when a renewal is late.
// This one skips the renewals that are not due, and holds back the leader's writes instead of failing a late one.
// Only Lapsed and Fence are safe for concurrent use.
type Lock struct {
	resourcelock.Interface
	// renewed is when the last successful renewal was sent: nil on a standby, and zero once the Lease is lost.
	renewed atomic.Pointer[time.Time]
	outages int
}

// New returns the lock of a process.
func New(config *rest.Config, namespace string) (*Lock, error) {
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	config = rest.AddUserAgent(rest.CopyConfig(config), "leader-election")
	config.Timeout = requestTimeout
	client, err := coordinationv1.NewForConfig(config)
	return &Lock{Interface: &resourcelock.LeaseLock{
		LeaseMeta: metav1.ObjectMeta{Namespace: namespace, Name: Name}, Client: client,
		LockConfig: resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())},
	}}, err
}

// Get makes the Lease look renewed after an outage. The leader could not renew it meanwhile, and so gets its full time again.
func (l *Lock) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	record, raw, err := l.Interface.Get(ctx)
	switch {
	case unanswered(err):
		l.outages++
	case err == nil && l.renewed.Load() != nil && record.HolderIdentity != l.Identity():
		l.renewed.Store(&time.Time{})
	}
	return record, fmt.Append(raw, l.outages), err
}

// Create implements resourcelock.Interface.
func (l *Lock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.write(ctx, record, l.Interface.Create)
}

// Update implements resourcelock.Interface.
func (l *Lock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	renewed := l.renewed.Load()
	if renewed == nil || record.HolderIdentity != l.Identity() {
		return l.write(ctx, record, l.Interface.Update)
	}
	if time.Since(*renewed) < renewInterval {
		return nil
	}
	err := l.write(ctx, record, l.Interface.Update)
	if unanswered(err) {
		log.FromContext(ctx).Error(err, "Renewing the Lease failed")
		return nil
	}
	return err
}

func (l *Lock) write(ctx context.Context, record resourcelock.LeaderElectionRecord, send func(context.Context, resourcelock.LeaderElectionRecord) error) error {
	if renewed := l.renewed.Load(); renewed != nil && renewed.IsZero() {
		return errLost // what this process knows of the targets may be out of date, so it must end
	}
	sent := time.Now()
	err := send(ctx, record)
	if err == nil {
		l.renewed.Store(&sent)
	}
	return err
}

// unanswered reports whether a request failed without showing anything of the Lease. A server that is starting refuses everyone for a moment.
func unanswered(err error) bool {
	return err != nil && !errors.Is(err, errLost) && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err)
}

// Lapsed reports whether this process has led, and may have been replaced since.
func (l *Lock) Lapsed() bool {
	renewed := l.renewed.Load()
	return renewed != nil && time.Since(*renewed) > RenewDeadline
}

// Fence refuses every request but a read while the Lease has lapsed.
func (l *Lock) Fence(next http.RoundTripper) http.RoundTripper { return fence{l, next} }

type fence struct {
	lock *Lock
	next http.RoundTripper
}

func (f fence) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet && f.lock.Lapsed() {
		return nil, ErrLapsed
	}
	return f.next.RoundTrip(request)
}

// WrappedRoundTripper lets client-go reach the connection beneath.
func (f fence) WrappedRoundTripper() http.RoundTripper { return f.next }
