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

// operator is one process, with a door of its own into the proxy.
type operator struct {
	*controlplane.Process
	number  int
	elected bool
	started time.Time
	ended   atomic.Pointer[time.Time]
	door    *httptest.Server
	webhook string
	// reading is true once it has asked for a target, an Override or a record.
	reading atomic.Bool
	// watching is true once it follows the records, and writes counts those of targets and records that landed.
	watching atomic.Bool
	writes   atomic.Int64
	trap     atomic.Pointer[trap]
}

func (op *operator) String() string { return fmt.Sprint("operator ", op.number) }

func (w *world) launch(elected bool) *operator {
	op := &operator{elected: elected, started: time.Now(), webhook: controlplane.FreeAddress()}
	w.mu.Lock()
	w.operators = append(w.operators, op)
	op.number = len(w.operators)
	w.mu.Unlock()
	op.door = httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) { w.proxy.serve(op, reply, r) }))
	binary, err := os.Executable()
	w.must(err)
	cmd := exec.Command(binary)
	cmd.Env = append(os.Environ(), serverVariable+"="+op.door.URL, clockVariable+"="+w.clock.path, electVariable+"="+strconv.FormatBool(elected),
		webhookVariable+"="+op.webhook)
	op.Process, err = w.RunCommand(cmd)
	w.must(err)
	w.announce("%s starts", op)
	return op
}

const crashed = "operators that panicked or raced"

var crash = regexp.MustCompile(`(?s)(panic|DATA RACE).*`)

// kill is kill -9. Requests that the operator has sent may still land.
func (w *world) kill(op *operator, when string) {
	select {
	case <-op.Done():
		if !op.elected { // one that loses its Lease must exit
			w.t.Errorf("%s ended by itself:\n%s", op, op.Log())
		}
	default:
		op.Kill()
		w.figures.add("kills")
		w.figures.add("kills: " + when)
	}
	op.ended.Store(new(time.Now()))
	w.announce("%s is killed %s", op, when)
	if text := crash.FindString(op.Log()); text != "" {
		if w.figures.add(crashed); w.figures.get(crashed) == 1 {
			w.t.Errorf("%s crashed: %.4000s", op, text)
		}
	}
	w.closing.Go(op.door.Close)
}

func (w *world) operatorsSince(t time.Time) []*operator {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.operators), func(op *operator) bool {
		ended := op.ended.Load()
		return ended != nil && ended.Before(t)
	})
}
