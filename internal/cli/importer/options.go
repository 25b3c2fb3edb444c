package importer

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/pflag"

	"tidetable.dev/tidetable/internal/engine/window"
)

// Dialect says which kube-downscaler reads the downscaler/ annotations.
type Dialect string

// The dialects. Without one, annotations are imported only where both agree.
const (
	Python Dialect = "python"
	Go     Dialect = "go"
)

func (d Dialect) tool() string {
	if d == Go {
		return "GoKubeDownscaler"
	}
	return "py-kube-downscaler"
}

// Options hold what the other tools' manifests do not say.
type Options struct {
	// Namespace is for documents without one; "default" if empty. The caller sets it from -n.
	Namespace string
	// Now tells which dates have passed. The caller sets it.
	Now time.Time
	// ControllerZone is the time zone in which the old controller runs.
	ControllerZone string
	// Downscaler is the dialect of downscaler/ annotations.
	Downscaler Dialect
	// DownscalerDefaults stand for the downscaler's flags and variables, by the name of the annotation that replaces each.
	DownscalerDefaults map[string]string
	// included are those of --downscaler-kinds, as --include-resources spells them.
	included []string
}

// AddFlags adds a flag for each option but Namespace and Now.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	add := func(name, placeholder, usage string, set func(string) error) {
		flags.Var(&checkedFlag{placeholder: placeholder, set: set}, name, usage)
	}
	add("controller-zone", "zone", "time zone of the old tool's controller, for schedules that name none", func(zone string) error {
		o.ControllerZone = zone
		_, err := window.Zone(zone)
		return err
	})
	add("downscaler", "python|go", "which kube-downscaler reads the downscaler/ annotations; needed only where they differ", func(name string) error {
		o.Downscaler = Dialect(strings.ToLower(name))
		return oneOf(o.Downscaler, []Dialect{Python, Go})
	})
	add("downscaler-kinds", "kinds", "kinds that the downscaler handles, as in Deployment,StatefulSet (default Deployment)", func(list string) error {
		for name := range strings.SplitSeq(list, ",") {
			included, ok := includeName(strings.TrimSpace(name))
			if !ok {
				return oneOf(name, lo.FlatMap(downscalerKinds, func(kind *downscalerKind, _ int) []string {
					return append([]string{kind.Kind.Kind}, slices.Sorted(maps.Keys(kind.subsets))...)
				}))
			}
			o.included = append(o.included, included)
		}
		return nil
	})
	add("downscaler-default", "key=value", "a default of the downscaler itself, as in 'uptime=Mon-Fri 08:00-18:00 UTC'; repeatable", func(pair string) error {
		key, value, _ := strings.Cut(pair, "=")
		o.DownscalerDefaults = lo.Assign(o.DownscalerDefaults, map[string]string{key: value})
		return oneOf(key, slices.Concat(timeKeys, forceKeys, []string{keyExclude, keyUpscaleExcluded, keyPythonReplicas, keyWeekframe}))
	})
}

func oneOf[T ~string](value T, choices []T) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("%q is not one of %v", value, choices)
}

// checkedFlag refuses a bad value while the command line is parsed.
type checkedFlag struct {
	placeholder, value string
	set                func(string) error
}

func (f *checkedFlag) String() string { return f.value }
func (f *checkedFlag) Type() string   { return f.placeholder }
func (f *checkedFlag) Set(value string) error {
	f.value = value
	return f.set(value)
}
