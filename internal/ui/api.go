package ui

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"

	"github.com/samber/lo"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"tidetable.dev/tidetable/internal/kube"
	"tidetable.dev/tidetable/internal/render"
)

// api is the page, and what its script asks for. Every request must have a viewer.
type api struct {
	client *kube.Client
	clock  clock.PassiveClock
	plans  *plans
	access *access
}

// viewerKey is that of the viewer in a request's context.
type viewerKey struct{}

func viewerOf(r *http.Request) viewer { return r.Context().Value(viewerKey{}).(viewer) }

func (a *api) routes() http.Handler {
	page, policy := render.LivePage()
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", policy+"; frame-ancestors 'none'")
		_, _ = io.WriteString(w, page)
	})
	routes.Handle("GET /api/index", answer(a.index))
	routes.Handle("GET /api/plans", answer(a.namespacePlans))
	routes.Handle("POST /api/wake", a.action(toWake, a.wake))
	routes.Handle("POST /api/extend", a.action(toChangeWake, a.extend))
	routes.Handle("POST /api/end", a.action(toChangeWake, a.end))
	return routes
}

func answer[T any](read func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		value, err := read(r)
		if err != nil {
			fail(w, r, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(value) // the browser has gone
	}
}

// refusal is an error of the viewer's.
type refusal struct {
	code    int
	message string
}

func (r refusal) Error() string { return r.message }

// fail passes on a refusal, and the API server's reason for refusing an Override. Any other cause is for the log.
func fail(w http.ResponseWriter, r *http.Request, err error) {
	refused, ok := errors.AsType[refusal](err)
	if status, fromServer := errors.AsType[*apierrors.StatusError](err); !ok && fromServer && r.Method == http.MethodPost && !apierrors.IsUnauthorized(err) {
		refused, ok = refusal{int(status.Status().Code), status.Error()}, true
	}
	if !ok {
		log.FromContext(r.Context()).Error(err, "Answering the page failed", "path", r.URL.Path)
		refused = refusal{http.StatusBadGateway, "the cluster does not answer"}
	}
	http.Error(w, refused.message, refused.code)
}

// index lists the namespaces that the viewer may see. Instants are Unix seconds.
type index struct {
	Viewer     string       `json:"viewer"`
	Now        int64        `json:"now"`
	From       int64        `json:"from"`
	Until      int64        `json:"until"`
	Namespaces []indexEntry `json:"namespaces"`
}

type indexEntry struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	MayWake bool   `json:"mayWake"`
}

func (a *api) index(r *http.Request) (index, error) {
	v := viewerOf(r)
	plans, from := a.plans.current()
	visible, err := a.access.filter(r.Context(), v, toSee, slices.Sorted(maps.Keys(plans)))
	if err != nil {
		return index{}, err
	}
	wakeable, err := a.access.filter(r.Context(), v, toWake, visible)
	mayWake := lo.Keyify(wakeable)
	entries := lo.Map(visible, func(name string, _ int) indexEntry {
		return indexEntry{name, plans[name].Version, lo.HasKey(mayWake, name)}
	})
	return index{v.name, a.clock.Now().Unix(), from.Unix(), from.Add(planLength).Unix(), entries}, err
}

// namespacePlans treats a namespace that the viewer may not see as one that does not exist.
func (a *api) namespacePlans(r *http.Request) ([]*namespacePlan, error) {
	plans, _ := a.plans.current()
	visible, err := a.access.filter(r.Context(), viewerOf(r), toSee, lo.Keys(lo.PickByKeys(plans, r.URL.Query()["namespace"])))
	return lo.Map(visible, func(name string, _ int) *namespacePlan { return plans[name] }), err
}
