// Command bench measures Tidetable against the floor: the time that one bare, concurrent PATCH of /scale for each
// Deployment takes on the same API server in the same run. It prints a Markdown table, and its progress on stderr.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/peers"
)

// bench is one run: its settings, and the rows so far.
type bench struct {
	small, large, edges int
	peerEdges           int
	workloads, windows  int
	idle, peerWait      time.Duration
	profileDir          string
	operatorArgs        []string

	table
}

type scenario func(*bench, context.Context) error

const defaultScenarios = "single,small,large,cluster,mixed,catalogue,databases,overlap,failover,hang,outage,churn,override,calendar,webhook,cli,page,readiness"

var scenarios = map[string]scenario{
	"page":   (*bench).measurePage,
	"single": func(b *bench, ctx context.Context) error { return b.measureEdges(ctx, "single", layout{targets: 1}) },
	"small": func(b *bench, ctx context.Context) error {
		return b.measureEdges(ctx, "small", layout{targets: b.small})
	},
	"large": func(b *bench, ctx context.Context) error {
		return b.measureEdges(ctx, "large", layout{targets: b.large})
	},
	"cluster": func(b *bench, ctx context.Context) error {
		return b.measureEdges(ctx, "cluster", layout{targets: b.large, clusterSchedule: true})
	},
	"mixed": func(b *bench, ctx context.Context) error {
		return b.measureEdges(ctx, "mixed", layout{targets: b.small, autoscaled: b.small / 10, unrelated: b.large})
	},
	"catalogue": func(b *bench, ctx context.Context) error {
		return b.measureEdges(ctx, "catalogue", layout{targets: b.small, catalogue: true})
	},
	"databases": func(b *bench, ctx context.Context) error {
		return b.measureEdges(ctx, "databases", layout{targets: b.small, catalogue: true, databases: true})
	},
	"failover":     (*bench).measureFailover,
	"hang":         (*bench).measureHang,
	"outage":       (*bench).measureOutage,
	"churn":        (*bench).measureChurn,
	"overlap":      (*bench).measureOverlap,
	"override":     (*bench).measureOverrides,
	"calendar":     (*bench).measureCalendar,
	"webhook":      (*bench).measureWebhook,
	"cli":          (*bench).measureCommands,
	"karmada":      karmadaDefaults.measure,
	"karmada-best": karmadaBest.measure,
	"keda":         kedaDefaults.measure,
	"keda-best":    kedaBest.measure,

	"readiness":           readinessOnNodes.measure,
	"readiness-peers":     readinessOfPeers.measure,
	"readiness-karpenter": readinessWithKarpenter.measure,
}

// scenarioTools are built beforehand if the run is isolated, since nothing can be downloaded then.
var scenarioTools = map[string][]peers.Tool{
	"karmada":             {peers.Karmada},
	"keda":                {peers.KEDA},
	"readiness":           {peers.KWOK},
	"readiness-peers":     {peers.KWOK, peers.Karmada, peers.KEDA},
	"readiness-karpenter": {peers.KWOK, peers.KarpenterKWOK},
}

func main() {
	log.SetFlags(log.Ltime)
	var b bench
	list := flag.String("scenarios", defaultScenarios, "what to measure, in order, of: "+strings.Join(slices.Sorted(maps.Keys(scenarios)), ", "))
	withPeers := flag.Bool("peers", false, "add the real Karmada and KEDA, each with its defaults and its best settings, their readiness, and readiness with the real Karpenter")
	flag.IntVar(&b.small, "small", 1000, "targets in small, mixed, catalogue, databases, override, calendar and the peers' scenarios, and Schedules to plan")
	flag.IntVar(&b.large, "large", 10000, "targets in large, cluster and page, unrelated Deployments in mixed, and manifests to validate and import")
	flag.IntVar(&b.edges, "edges", 5, "edges, or other samples, for each median")
	flag.IntVar(&b.workloads, "workloads", 30, "Deployments for each contender in the readiness scenarios")
	flag.IntVar(&b.windows, "windows", 5, "windows for each of those Deployments")
	flag.IntVar(&b.peerEdges, "peer-edges", 2, "1 for a peer's opening edge, 2 for its closing edge too")
	flag.DurationVar(&b.peerWait, "peer-wait", 6*time.Minute, "how long a peer gets for its last edge")
	flag.DurationVar(&b.idle, "idle", 3*time.Second, "how long to count requests once the last edge has settled")
	flag.StringVar(&b.profileDir, "profile", "", "a folder for the operator's CPU profile across each edge, and its heap profile after it")
	operatorArgs := flag.String("operator-args", "", "further flags for tidetable run")
	flag.Parse()
	b.operatorArgs = strings.Fields(*operatorArgs)
	if min(b.small, b.large, b.edges, b.peerEdges, b.workloads, b.windows) < 1 || b.peerEdges > 2 || flag.NArg() > 0 {
		log.Fatal("sizes, edges and windows are at least 1, -peer-edges is at most 2, and there are only flags: see -help")
	}
	if *withPeers {
		*list += ",karmada,karmada-best,keda,keda-best,readiness-peers,readiness-karpenter"
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := b.run(ctx, strings.FieldsFunc(*list, func(r rune) bool { return r == ',' })); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(ctx context.Context, names []string) error {
	var tools []peers.Tool
	for _, name := range names {
		if scenarios[name] == nil {
			return fmt.Errorf("-scenarios: there is no %q: see -help", name)
		}
		tools = append(tools, scenarioTools[strings.TrimSuffix(name, "-best")]...)
	}
	if (slices.Contains(tools, peers.KEDA) || slices.Contains(tools, peers.KarpenterKWOK)) && !peers.Isolated() {
		return peers.Isolate(ctx, tools, os.Stdout, os.Stderr, os.Args[1:]...)
	}
	if _, err := controlplane.Tidetable(); err != nil {
		return err
	}

	var failures error
	for _, name := range names {
		log.Print(name)
		if err := scenarios[name](b, ctx); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", name, err))
			b.add(name, "", "failed", "")
		}
		if ctx.Err() != nil {
			break
		}
	}
	b.print(os.Stdout)
	return failures
}
