package main

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

// table collects the results.
type table struct {
	rows       []string
	kubernetes string // the API server's version, once one has run
}

func (t *table) add(subject, measure, result, goal string) {
	row := "| " + strings.Join([]string{subject, measure, result, goal}, " | ") + " |"
	log.Print(row)
	t.rows = append(t.rows, row)
}

func (t *table) print(w io.Writer) {
	fmt.Fprintf(w, "\n| Scenario | Measure | Result: median (range) | Goal |\n|---|---|---|---|\n%s\n\n", strings.Join(t.rows, "\n"))
	fmt.Fprintf(w, "Hardware: %s, shared by everything measured. %s %s/%s", hardware(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	if t.kubernetes != "" {
		fmt.Fprintf(w, ", Kubernetes %s on loopback with etcd on disk", t.kubernetes)
	}
	fmt.Fprintf(w, ".\nCommand: `%s`\n", strings.Join(append([]string{"go run ./test/bench"}, os.Args[1:]...), " "))
}

// hardware names the processor and the memory where the system has /proc.
func hardware() string {
	text := fmt.Sprintf("%d cores", runtime.NumCPU())
	cpus, _ := os.ReadFile("/proc/cpuinfo")
	if model := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(cpus); model != nil {
		text += " of " + string(model[1])
	}
	var kib float64
	memory, _ := os.ReadFile("/proc/meminfo")
	if _, err := fmt.Sscanf(string(memory), "MemTotal: %f", &kib); err == nil {
		text += fmt.Sprintf(", %.0f GiB", kib/(1<<20))
	}
	return text
}

type number interface{ ~int64 | ~float64 }

func median[T number](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// spread shows the median and, unless all look alike, the range.
func spread[T number](values []T, show func(T) string) string {
	low, high := show(slices.Min(values)), show(slices.Max(values))
	if low == high {
		return low
	}
	return fmt.Sprintf("%s (%s to %s)", show(median(values)), low, high)
}

func each[T any, V cmp.Ordered](items []T, value func(T) V) []V {
	values := make([]V, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return values
}

func showTime(d time.Duration) string {
	if d.Abs() < time.Second {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func showNumber(n float64) string { return fmt.Sprintf("%.2f", n) }

func showMiB(n float64) string { return fmt.Sprintf("%.0f MiB", n) }

// showRatio returns how to show a time as a multiple of the floor.
func showRatio(floor time.Duration) func(time.Duration) string {
	return func(d time.Duration) string { return fmt.Sprintf("%.2fx", float64(d)/float64(floor)) }
}
