package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"tidetable.dev/tidetable/test/controlplane"
)

// deployment is text, and no builder's, since its spelling is part of what the commands are timed on.
const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {namespace: %[1]q, name: %[2]q, labels: {app: %[2]q}}
spec:
  replicas: 2
  selector: {matchLabels: {app: %[2]q}}
  template:
    metadata: {labels: {app: %[2]q}}
    spec:
      containers:
      - {name: app, image: example.invalid/app, resources: {requests: {cpu: 100m}}}
---
`

// measureCommands times the command line on files, from its start to its exit. Every workload's manifest is among them.
func (b *bench) measureCommands(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "tidetable-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	tidetable, err := controlplane.Tidetable()
	if err != nil {
		return err
	}
	schedule := func(l layout, i int) (string, error) {
		text, err := yaml.Marshal(l.schedule(i, onSale).Obj())
		return string(text), err
	}
	foreign := func(l layout, i int) (string, error) {
		if i%2 == 0 {
			return scaledObject(l, i, started, started.Add(time.Hour)), nil
		}
		return cronFederatedHPA(l, i, started, started.Add(time.Hour)), nil
	}
	year := []string{"--until", time.Now().AddDate(1, 0, 0).Format(time.RFC3339)}
	planned, manifests := fmt.Sprintf("%d Schedules for a year", b.small), fmt.Sprintf("%d manifests, half of them Deployments", b.large)

	for _, command := range []struct {
		name, input, goal string
		flags             []string
		targets           int
		manifest          func(layout, int) (string, error)
	}{
		{"plan", planned, "1 s", year, b.small, schedule},
		{"plan -o json", planned, "1 s", year, b.small, schedule},
		{"plan", fmt.Sprintf("%d ClusterSchedules over the same %d Deployments", overlapping, 2*b.small), "2 s of CPU", nil, 2 * b.small, overlappingManifest},
		{"validate", manifests, "2 s", nil, (b.large + 1) / 2, schedule},
		{"import", manifests, "2 s", nil, (b.large + 1) / 2, foreign},
	} {
		file := filepath.Join(dir, "manifests.yaml")
		if err := writeManifests(file, layout{targets: command.targets}, command.manifest); err != nil {
			return err
		}
		var times, cpu []time.Duration
		for range b.edges {
			var messages bytes.Buffer
			cmd := exec.CommandContext(ctx, tidetable, slices.Concat(strings.Fields(command.name), command.flags, []string{"-f", file})...)
			cmd.Stderr = &messages
			begun := time.Now()
			if err := cmd.Run(); err != nil {
				return fmt.Errorf("%s: %w\n%.2000s", command.name, err, &messages)
			}
			times, cpu = append(times, time.Since(begun)), append(cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
		}
		b.add("`"+command.name+"`", command.input, spread(times, showTime)+"; CPU "+showTime(median(cpu)), command.goal)
	}
	return nil
}

func writeManifests(file string, l layout, manifest func(layout, int) (string, error)) error {
	text := bytes.NewBufferString(calendars)
	for i := range l.targets {
		document, err := manifest(l, i)
		if err != nil {
			return err
		}
		text.WriteString(fmt.Sprintf(deployment, l.meta(i).Namespace, l.meta(i).Name) + document + "---\n")
	}
	return os.WriteFile(file, text.Bytes(), 0o644)
}
