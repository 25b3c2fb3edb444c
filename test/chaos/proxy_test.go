//go:build unix

package chaos

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

// What may happen to a write.
const (
	refused   = "fault: a write refused with 500"
	throttled = "fault: a write refused with 429"
	delayed   = "fault: a write delayed"
	replyLost = "fault: a write's reply lost"
)

var writeFaults = []string{refused, throttled, delayed, replyLost}

// proxy stands between the operators and the API server, where it has the operator's service account.
// It spoils writes and watches, and tells the oracle of each write that lands.
type proxy struct {
	*run
	upstream *httputil.ReverseProxy
	// open is read-locked by each write. While it is locked, writes fail as if the API server were gone.
	open sync.RWMutex

	mu      sync.Mutex
	random  *rand.Rand
	spoiled float64 // the share of writes that meet a fault
	watches map[*watch]bool
	expired map[string]bool // by path
}

func newProxy(r *run, config *rest.Config, random *rand.Rand) *proxy {
	server, err := url.Parse(config.Host)
	r.Check(err)
	p := &proxy{run: r, upstream: httputil.NewSingleHostReverseProxy(server), random: random, watches: map[*watch]bool{}, expired: map[string]bool{}}
	p.upstream.Transport, err = rest.TransportFor(config)
	r.Check(err)
	p.upstream.ErrorLog = log.New(io.Discard, "", 0)
	return p
}

func (p *proxy) serve(op *operator, reply http.ResponseWriter, r *http.Request) {
	if judged.MatchString(r.URL.Path) {
		op.reading.Store(true)
	}
	switch {
	case r.URL.Query().Get("watch") == "true":
		p.watch(op, reply, r)
	case r.Method == http.MethodGet || strings.Contains(r.URL.Path, "/leases"):
		p.upstream.ServeHTTP(reply, r)
	default:
		p.write(op, reply, r)
	}
}

func (p *proxy) spoil(share float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spoiled = share
}

func (p *proxy) drawFault() (writeFault string, delay time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.random.Float64() >= p.spoiled {
		return "", 0
	}
	writeFault = writeFaults[p.random.IntN(len(writeFaults))]
	p.counters.add(writeFault)
	return writeFault, between(p.random, 0, 1500*time.Millisecond)
}

// trap kills an operator at its next write of one sort.
type trap struct {
	record    bool // else a target
	landed    bool // else the write is dropped
	triggered chan struct{}
}

// hold keeps the operator waiting for its reply until it is dead.
func (t *trap) hold(r *http.Request) {
	close(t.triggered)
	<-r.Context().Done()
	panic(http.ErrAbortHandler)
}

var judged = regexp.MustCompile(`/(deployments|statefulsets|horizontalpodautoscalers|scaledobjects|cronjobs|nodepools|overrides|scheduledtargets)(?:/([^/]+))?(?:/scale)?$`)

// targetOf returns nil for a write that the oracle does not judge: a status or an Event.
func (p *proxy) targetOf(path string, body []byte) (tg *target, resource string) {
	match := judged.FindStringSubmatch(path)
	if match == nil {
		return nil, ""
	}
	object := metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: match[2]}}
	if object.Name == "" {
		_ = json.Unmarshal(body, &object) // without a name it is no target's, which is reported
	}
	i := slices.IndexFunc(p.targets, func(tg *target) bool { return strings.HasSuffix("-"+object.Name, "-"+tg.name) })
	if i < 0 {
		p.T.Errorf("a write to %s, which is no target: %s", path, body)
		return nil, ""
	}
	return p.targets[i], match[1]
}

func (p *proxy) write(op *operator, reply http.ResponseWriter, r *http.Request) {
	arrived := time.Now()
	body, err := io.ReadAll(r.Body)
	if err != nil || !p.open.TryRLock() {
		panic(http.ErrAbortHandler)
	}
	defer p.open.RUnlock()
	tg, resource := p.targetOf(r.URL.Path, body)
	trap := op.trap.Load()
	if trap == nil || tg == nil || resource == "overrides" || trap.record != (resource == "scheduledtargets") || !op.trap.CompareAndSwap(trap, nil) {
		trap = nil
	} else if !trap.landed {
		trap.hold(r)
	}

	writeFault, delay := p.drawFault()
	switch writeFault {
	case refused:
		http.Error(reply, writeFault, http.StatusInternalServerError)
		return
	case throttled:
		reply.Header().Set("Retry-After", "1")
		http.Error(reply, writeFault, http.StatusTooManyRequests)
		return
	case delayed:
		time.Sleep(delay)
	}

	answer, request := httptest.NewRecorder(), r.Clone(p.ctx) // it lands even if its sender has died
	request.Body = io.NopCloser(bytes.NewReader(body))
	if tg == nil {
		p.upstream.ServeHTTP(answer, request)
	} else {
		tg.mu.Lock()
		if p.upstream.ServeHTTP(answer, request); answer.Code < http.StatusMultipleChoices {
			op.writes.Add(1)
			tg.landed(op, resource, arrived)
		} else {
			tg.note("%s gets %d from %s %s", op, answer.Code, r.Method, resource)
		}
		if writeFault != "" {
			tg.note("(%s)", writeFault)
		}
		tg.mu.Unlock()
	}
	if answer.Code == http.StatusForbidden {
		p.T.Errorf("the shipped roles forbid %s %s", r.Method, r.URL.Path)
	}

	if trap != nil {
		trap.hold(r)
	}
	if writeFault == replyLost {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(reply.Header(), answer.Header())
	reply.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(reply) // the operator may be dead
}

// watch is one open watch, whose events can be held up.
type watch struct {
	http.ResponseWriter
	proxy   *proxy
	path    string
	end     context.CancelFunc
	stalled time.Time // until then
}

func (w *watch) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *watch) Write(events []byte) (int, error) {
	w.proxy.mu.Lock()
	stalled := w.stalled
	w.proxy.mu.Unlock()
	time.Sleep(time.Until(stalled))
	return w.ResponseWriter.Write(events)
}

func (p *proxy) watch(op *operator, reply http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	w := &watch{ResponseWriter: reply, proxy: p, path: r.URL.Path, end: cancel}
	p.mu.Lock()
	expired := p.expired[w.path]
	delete(p.expired, w.path)
	p.watches[w] = true
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.watches, w)
	}()
	if expired { // a young API server, asked for an old version, would replay its history instead
		p.counters.add(watchExpired)
		status := apierrors.NewResourceExpired("too old resource version").ErrStatus
		status.APIVersion, status.Kind = "v1", "Status"
		reply.Header().Set("Content-Type", "application/json")
		reply.WriteHeader(http.StatusGone)
		_ = json.NewEncoder(reply).Encode(status) // the operator may be dead
		return
	}
	if strings.HasSuffix(w.path, "/scheduledtargets") {
		op.watching.Store(true)
	}
	p.upstream.ServeHTTP(w, r.WithContext(ctx))
}

const watchExpired, watchLagging = "fault: a watch expired with 410", "fault: a watch lagging"

// lag holds up about half of the watches, each for its own time, so that kinds fall out of step.
func (p *proxy) lag() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for w := range p.watches {
		if p.random.IntN(2) == 0 {
			w.stalled = time.Now().Add(between(p.random, 200*time.Millisecond, 2*time.Second))
			p.counters.add(watchLagging)
		}
	}
}

// expire ends every watch, so that it cannot be resumed.
func (p *proxy) expire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for w := range p.watches {
		p.expired[w.path] = true
		w.end()
	}
}
