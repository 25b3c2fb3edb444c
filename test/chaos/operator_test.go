//go:build unix

package chaos

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"tidetable.dev/tidetable/api/v1alpha1"
	tidetable "tidetable.dev/tidetable/internal/operator"
	"tidetable.dev/tidetable/internal/operator/webhook"
	"tidetable.dev/tidetable/test/controlplane"
)

const serverVariable, clockVariable, electVariable, webhookVariable = "CHAOS_SERVER", "CHAOS_CLOCK", "CHAOS_ELECT", "CHAOS_WEBHOOK"

// TestMain lets the test's binary be the operator too, since the shipped one has no way to set its clock.
func TestMain(m *testing.M) {
	server := os.Getenv(serverVariable)
	if server == "" {
		os.Exit(m.Run())
	}
	log.SetLogger(logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, nil)))
	fmt.Fprintln(os.Stderr, tidetable.Run(context.Background(), &rest.Config{Host: server}, tidetable.Options{
		Namespace:   v1alpha1.DefaultNamespace,
		LeaderElect: os.Getenv(electVariable) == "true",
		Webhook:     webhook.Options{BindAddress: os.Getenv(webhookVariable)},
		Clock:       shiftedClock{path: os.Getenv(clockVariable)},
	}))
	os.Exit(1)
}

// operator is one process, with a listener of its own at the proxy.
type operator struct {
	*controlplane.Process
	number   int
	elected  bool
	started  time.Time
	ended    atomic.Pointer[time.Time]
	listener *httptest.Server
	webhook  string
	// reading is true once it has asked for a target, an Override or a record.
	reading atomic.Bool
	// watching is true once it follows the records, and writes counts those of targets and records that landed.
	watching atomic.Bool
	writes   atomic.Int64
	trap     atomic.Pointer[trap]
}

func (op *operator) String() string { return fmt.Sprint("operator ", op.number) }

func (r *run) launch(elected bool) *operator {
	op := &operator{elected: elected, started: time.Now(), webhook: controlplane.FreeAddress()}
	r.mu.Lock()
	r.operators = append(r.operators, op)
	op.number = len(r.operators)
	r.mu.Unlock()
	op.listener = httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) { r.proxy.serve(op, reply, request) }))
	binary, err := os.Executable()
	r.Check(err)
	cmd := exec.Command(binary)
	cmd.Env = append(os.Environ(), serverVariable+"="+op.listener.URL, clockVariable+"="+r.clock.path, electVariable+"="+strconv.FormatBool(elected),
		webhookVariable+"="+op.webhook)
	op.Process, err = r.RunCommand(cmd)
	r.Check(err)
	r.announce("%s starts", op)
	return op
}

const crashed = "operators that panicked or raced"

var crash = regexp.MustCompile(`(?s)(panic|DATA RACE).*`)

// kill is kill -9. Requests that the operator has sent may still land.
func (r *run) kill(op *operator, when string) {
	select {
	case <-op.Done():
		if !op.elected { // one that loses its Lease must exit
			r.T.Errorf("%s ended by itself:\n%s", op, op.Log())
		}
	default:
		op.Kill()
		r.counters.add("kills")
		r.counters.add("kills: " + when)
	}
	op.ended.Store(new(time.Now()))
	r.announce("%s is killed %s", op, when)
	if text := crash.FindString(op.Log()); text != "" {
		if r.counters.add(crashed); r.counters.get(crashed) == 1 {
			r.T.Errorf("%s crashed: %.4000s", op, text)
		}
	}
	r.closing.Go(op.listener.Close)
}

func (r *run) operatorsSince(t time.Time) []*operator {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.operators), func(op *operator) bool {
		ended := op.ended.Load()
		return ended != nil && ended.Before(t)
	})
}
