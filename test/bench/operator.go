package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"tidetable.dev/tidetable/test/controlplane"
)

// operator is a running operator and its requests.
type operator struct {
	*controlplane.Operator
	*traffic
	// settled is when its bookkeeping last ended.
	settled  time.Time
	profiler string
}

// startOperator runs the operator with leader election and the webhooks, as the chart does, and waits until it has taken up every Schedule.
func (b *bench) startOperator(ctx context.Context, f *fleet, args ...string) (o *operator, err error) {
	o = &operator{}
	if o.traffic, err = f.watchTraffic(f.account.Name); err != nil {
		return nil, err
	}
	if b.profileDir != "" {
		o.profiler = controlplane.FreeAddress()
		args = append(args, "--profile-bind-address="+o.profiler)
	}
	launched := time.Now()
	if o.Operator, err = f.StartOperatorWithWebhooks(ctx, append(args, b.replicaArgs()...)...); err != nil {
		return nil, err
	}
	o.settled, err = o.settle(ctx, launched, f.schedules())
	return o, err
}

func (b *bench) replicaArgs() []string {
	return append([]string{"--leader-elect=true"}, b.operatorArgs...)
}

// profileCPU saves a profile that lasts at least that long, and profileHeap one of the heap. Both do nothing unless asked.
func (b *bench) profileCPU(ctx context.Context, o *operator, name string, length time.Duration) error {
	return b.saveProfile(ctx, o, name+".cpu", fmt.Sprintf("profile?seconds=%.0f", math.Ceil(length.Seconds())))
}

func (b *bench) profileHeap(ctx context.Context, o *operator, name string) error {
	return b.saveProfile(ctx, o, name+".heap", "heap")
}

func (b *bench) saveProfile(ctx context.Context, o *operator, name, page string) error {
	if b.profileDir == "" {
		return nil
	}
	profile, err := controlplane.Fetch(ctx, "http://"+o.profiler+"/debug/pprof/"+page)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(b.profileDir, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(b.profileDir, name+".pprof"), []byte(profile), 0o644)
}

// residentMiB is the resident memory of processes together.
func residentMiB(processes ...*controlplane.Process) (total float64, err error) {
	for _, p := range processes {
		text, err := controlplane.Output(exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(p.PID())))
		if err != nil {
			return 0, err
		}
		kib, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			return 0, err
		}
		total += kib / 1024
	}
	return total, nil
}
