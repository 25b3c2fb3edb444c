package install

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
)

// monitoring returns the PrometheusRule's spec, which is a rule file, and the dashboard, as the chart ships them.
func monitoring(t *testing.T) (rules, dashboard string) {
	t.Helper()
	objects := render(t, `monitoring: {prometheusRule: {enabled: true}, dashboard: {enabled: true}}`)
	i := slices.IndexFunc(objects, func(o *unstructured.Unstructured) bool { return o.GetKind() == "PrometheusRule" })
	spec := framework.Must(yaml.Marshal(objects[i].Object["spec"]))(t)
	return string(spec), all[corev1.ConfigMap](t, objects, "ConfigMap")[0].Data["tidetable.json"]
}

// operatorSource returns the operator's Go files, one after the other.
func operatorSource(t *testing.T) (text string) {
	framework.Check(t, fs.WalkDir(os.DirFS(controlplane.Root), "internal/operator", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			text += framework.RepositoryFile(t, path)
		}
		return err
	}))
	return text
}

func TestMonitoringAndItsPageNameTheOperatorsMetrics(t *testing.T) {
	const metric, alert = `\b(tidetable_[a-z_]+?)(?:_bucket|_count)?\b`, `\b(Tidetable[A-Z]\w+)`
	rules, dashboard := monitoring(t)
	exported, page := matches(`"(tidetable_[a-z_]+)"`, operatorSource(t)), framework.RepositoryFile(t, "docs/operations.md")
	for what, diff := range map[string]string{
		"the metrics of the rules and the dashboard": cmp.Diff(exported, matches(metric, rules+dashboard)),
		"the metrics of the page":                    cmp.Diff(exported, matches(metric, page)),
		"the alerts of the page":                     cmp.Diff(matches(alert, rules), matches(alert, page)),
	} {
		if diff != "" {
			t.Errorf("%s:\n%s", what, diff)
		}
	}
}

func TestServiceMonitorFindsTheMetricsPort(t *testing.T) {
	objects := render(t, `monitoring: {serviceMonitor: {enabled: true, labels: {release: prometheus}}}`)
	monitor := objects[slices.IndexFunc(objects, func(o *unstructured.Unstructured) bool { return o.GetKind() == "ServiceMonitor" })]
	service := all[corev1.Service](t, objects, "Service")[0]
	want := map[string]any{
		"selector":  map[string]any{"matchLabels": map[string]any{"app.kubernetes.io/name": service.Labels["app.kubernetes.io/name"]}},
		"endpoints": []any{map[string]any{"port": service.Spec.Ports[0].Name, "interval": "30s", "honorLabels": true}},
	}
	if diff := cmp.Diff(want, monitor.Object["spec"]); diff != "" || monitor.GetLabels()["release"] != "prometheus" {
		t.Errorf("labels %v\n%s", monitor.GetLabels(), diff)
	}
	container := deployment(t, objects).Spec.Template.Spec.Containers[0]
	if port := container.Ports[0]; port.Name != service.Spec.Ports[0].TargetPort.StrVal ||
		!slices.Contains(container.Args, fmt.Sprintf("--metrics-bind-address=:%d", port.ContainerPort)) {
		t.Errorf("the Service's %v does not lead to the metrics of %q", service.Spec.Ports[0], container.Args)
	}
}

// exposition is a leader's nth scrape, with everything wrong (faults is 1) or nothing (0).
func exposition(n, faults int64) string {
	const farFuture = 1 << 40
	return fmt.Sprintf(`tidetable_edge_lateness_seconds_bucket{kind="Deployment",le="1"} %[4]d
tidetable_edge_lateness_seconds_bucket{kind="Deployment",le="60"} %[1]d
tidetable_edge_lateness_seconds_bucket{kind="Deployment",le="+Inf"} %[1]d
tidetable_edge_lateness_seconds_count{kind="Deployment"} %[1]d
tidetable_failed_writes_total{kind="Deployment"} %[3]d
tidetable_reverts_total{kind="Deployment"} %[3]d
tidetable_ready_lateness_seconds_bucket{kind="Deployment",le="0"} %[4]d
tidetable_ready_lateness_seconds_bucket{kind="Deployment",le="+Inf"} %[1]d
tidetable_targets_not_ready %[2]d
tidetable_fights %[2]d
tidetable_schedules_not_ready %[2]d
tidetable_targets 2
tidetable_held_targets 1
tidetable_nodepool_horizon_timestamp_seconds %[5]d
tidetable_replica_seconds_saved_total %[1]d
tidetable_replica_seconds_added_total 0
tidetable_paused_targets %[2]d
tidetable_request_hours_saved_total{namespace="shop",resource="cpu"} %[1]d
tidetable_request_hours_saved_total{namespace="shop",resource="memory"} %[1]d
tidetable_request_hours_saved_total{namespace="shop",resource="gpu"} 0
tidetable_request_hours_added_total{namespace="shop",resource="cpu"} 0
tidetable_request_hours_added_total{namespace="shop",resource="memory"} 0
tidetable_request_hours_added_total{namespace="shop",resource="gpu"} 0
tidetable_money_saved_total{namespace="shop"} %[1]d
tidetable_money_added_total{namespace="shop"} 0
`, n, faults, n*faults, n*(1-faults), farFuture*(1-faults))
}

// startPrometheus scrapes /well and /unwell as two jobs, and returns a function that asks it for the labels of a query's series.
func startPrometheus(t *testing.T, rules, target string) func(query string) ([]map[string]string, error) {
	address := controlplane.FreeAddress()
	config := fmt.Sprintf(`
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [%q]
scrape_configs:
- {job_name: well, metrics_path: /well, static_configs: [{targets: [%[2]q]}]}
- {job_name: unwell, metrics_path: /unwell, static_configs: [{targets: [%[2]q]}]}
`, framework.TempFile(t, rules), target)
	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), framework.Program(t, "prometheus"),
		"--config.file="+framework.TempFile(t, config), "--storage.tsdb.path="+t.TempDir(), "--web.listen-address="+address)
	cmd.Stderr = &log
	framework.Check(t, cmd.Start())
	t.Cleanup(func() {
		if err := cmd.Wait(); t.Failed() {
			t.Logf("prometheus: %v\n%s", err, &log)
		}
	})
	return func(query string) (series []map[string]string, err error) {
		body, err := controlplane.Fetch(t.Context(), "http://"+address+"/api/v1/query?query="+url.QueryEscape(query))
		if err != nil {
			return nil, err
		}
		var reply struct {
			Data struct {
				Result []struct{ Metric map[string]string }
			}
		}
		err = json.Unmarshal([]byte(body), &reply)
		for _, result := range reply.Data.Result {
			series = append(series, result.Metric)
		}
		return series, err
	}
}

func TestPrometheusRaisesEachAlertAndFillsEachPanel(t *testing.T) {
	rules, dashboard := monitoring(t)
	var leading atomic.Bool
	var scrapes atomic.Int64
	operator := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		if leading.Load() {
			fmt.Fprint(w, exposition(scrapes.Add(1), map[string]int64{"/unwell": 1}[r.URL.Path]))
		}
	}))
	defer operator.Close()
	query := startPrometheus(t, rules, operator.Listener.Addr().String())
	awaitAlerts := func(job string, want ...string) {
		t.Helper()
		controlplane.Eventually(t, func() error {
			series, err := query("ALERTS")
			var got []string
			for _, labels := range series {
				got = append(got, labels["alertname"])
				if labels["job"] != job {
					return fmt.Errorf("unwanted alert %v", labels)
				}
			}
			if slices.Sort(got); err == nil && !slices.Equal(got, want) {
				return fmt.Errorf("the alerts are %q, want %q", got, want)
			}
			return err
		})
	}
	awaitAlerts("", "TidetableNoLeader")
	leading.Store(true)
	awaitAlerts("unwell", slices.DeleteFunc(matches(`alert: (\w+)`, rules), func(name string) bool { return name == "TidetableNoLeader" })...)

	var parsed struct {
		Panels []struct {
			Title   string
			Targets []struct{ Expr string }
		}
	}
	framework.Check(t, json.Unmarshal([]byte(dashboard), &parsed))
	variables := strings.NewReplacer("$job", ".*", "$__rate_interval", "1m", "$__range", "1h")
	for _, panel := range parsed.Panels {
		for _, target := range panel.Targets {
			if series, err := query(variables.Replace(target.Expr)); len(series) == 0 {
				t.Errorf("%s is empty: %v", panel.Title, err)
			}
		}
	}
}
