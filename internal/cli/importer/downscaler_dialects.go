package importer

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
)

const downscalerPrefix = "downscaler/"

// The downscalers' annotations, without their prefix.
const (
	keyUptime          = "uptime"
	keyDowntime        = "downtime"
	keyUpPeriod        = "upscale-period"
	keyDownPeriod      = "downscale-period"
	keyForceUp         = "force-uptime"
	keyForceDown       = "force-downtime"
	keyExclude         = "exclude"
	keyExcludeUntil    = "exclude-until"
	keyPythonReplicas  = "downtime-replicas"
	keyGoReplicas      = "downscale-replicas"
	keyOriginal        = "original-replicas"
	keyUpscaleExcluded = "upscale-excluded"
	keyGracePeriod     = "grace-period"
	keyScaleChildren   = "scale-children"
	keyOriginalPause   = "original-pause-replicas" // repeats original-replicas
	keyWeekframe       = "weekframe"               // only a default
)

var (
	timeKeys  = []string{keyUptime, keyDowntime, keyUpPeriod, keyDownPeriod}
	forceKeys = []string{keyForceUp, keyForceDown}
	// settingKeys are those that users write.
	settingKeys = slices.Concat(timeKeys, forceKeys,
		[]string{keyExclude, keyExcludeUntil, keyPythonReplicas, keyGoReplicas, keyUpscaleExcluded, keyGracePeriod, keyScaleChildren})
	downscalerAnnotations = lo.Map(slices.Concat(settingKeys, []string{keyOriginal, keyOriginalPause}), func(key string, _ int) string { return downscalerPrefix + key })
)

// maxSpans bounds the length of a setting.
const maxSpans = 32

// setting is one annotation, or one of the downscaler's defaults.
type setting struct {
	value string
	at    fieldRef
}

func (s setting) given() bool { return s.at.doc != nil }

func (s setting) isDefault() bool { return s.at.doc.File == defaultsFlag }

func firstGiven(settings ...setting) setting {
	return lo.FindOrElse(settings, setting{}, setting.given)
}

// scope is the settings of a workload, of a namespace or of the downscaler itself.
type scope map[string]setting

// downtime is when a workload sleeps, and at what count.
type downtime struct {
	windows  []*v1alpha1.Window // when asleep; a nil one is always
	replicas int32
	percent  bool
}

// dialectReader reads scopes, the innermost first, in one dialect.
type dialectReader struct {
	*conversion
	dialect Dialect
	scopes  []scope
}

// downtimeOf reads the scopes. Without --downscaler it reads them in both dialects, and refuses if they differ.
func (c *conversion) downtimeOf(at fieldRef, scopes ...scope) downtime {
	if c.Downscaler != "" {
		return (&dialectReader{c, c.Downscaler, scopes}).read()
	}
	python, golang := dialectReader{&conversion{input: c.input}, Python, scopes}, dialectReader{&conversion{input: c.input}, Go, scopes}
	a, b := python.read(), golang.read()
	findings := append(python.findings, golang.findings...)
	if manifest.Refused(findings) || reflect.DeepEqual(a, b) {
		c.findings = append(c.findings, findings...)
		return a
	}
	cause := "they inherit settings and exclude workloads differently"
	if len(findings) > 0 {
		at, cause = fieldRef{findings[0].Document, field.NewPath(findings[0].Field)}, strings.Split(findings[0].Message, "; ")[0]
	}
	c.refuseDifference(at, cause)
	return downtime{}
}

func (c *conversion) refuseDifference(at fieldRef, cause string) {
	c.refuse(at, "the two downscalers read this differently (%s); say which one you run, with --downscaler python or --downscaler go", cause)
}

// get returns a setting from the innermost scope that has it. The Go downscaler stops at a scope that has any key of the group.
func (r *dialectReader) get(key string, group ...string) setting {
	for _, s := range r.scopes {
		if s[key].given() || r.dialect == Go && slices.ContainsFunc(group, func(other string) bool { return s[other].given() }) {
			return s[key]
		}
	}
	return setting{}
}

func (r *dialectReader) read() downtime {
	awake := r.excluded().or(r.forced(keyForceUp))
	uptime, asleep := r.scheduled()
	asleep = asleep.or(r.forced(keyForceDown))

	var d downtime
	switch {
	case awake.always:
	case asleep.always || uptime.never():
		d.windows = []*v1alpha1.Window{nil}
		if len(awake.spans) > 0 {
			d.windows[0] = outside(awake.spans)
		}
	default:
		if !uptime.always {
			d.windows = append(d.windows, outside(uptime.or(awake).spans))
		}
		for _, span := range asleep.spans {
			d.windows = append(d.windows, without(span, awake.spans))
		}
	}
	if len(d.windows) > 0 {
		d.replicas, d.percent = r.replicas()
	}
	return d
}

// without cuts spans out of another.
func without(span v1alpha1.Span, cuts []v1alpha1.Span) *v1alpha1.Window {
	if span.Invert { // inverting comes after cutting
		span.Invert = false
		return outside(append([]v1alpha1.Span{span}, cuts...))
	}
	return &v1alpha1.Window{Span: span, Except: cuts}
}

func (r *dialectReader) forced(key string) times {
	s := r.get(key, forceKeys...)
	if s.given() && r.dialect == Python && findDownscalerKind(s.at.doc.GVK.GroupKind()) != nil {
		r.warn(s.at, "%s reads this from a Namespace, but not from a %s; the import does what was written", Python.tool(), s.at.doc.GVK.Kind)
	}
	return r.times(s)
}

// scheduled returns when a workload may be up, and when it is down even then.
func (r *dialectReader) scheduled() (uptime, asleep times) {
	up, down := r.get(keyUptime, timeKeys...), r.get(keyDowntime, timeKeys...)
	upPeriod, downPeriod := r.get(keyUpPeriod, timeKeys...), r.get(keyDownPeriod, timeKeys...)
	isSet := func(s setting) bool { return s.given() && (r.dialect == Go || !strings.EqualFold(s.value, "never")) }
	periods, plain := isSet(upPeriod) || isSet(downPeriod), firstGiven(down, up)
	uptime.always = true
	switch {
	case r.dialect == Go && plain.given() && (periods || up.given() && down.given()):
		r.warn(plain.at, "%s refuses uptime beside downtime, and either beside a period; it did not scale by them, so they are not imported", Go.tool())
	case periods:
		if plain.given() {
			r.warn(plain.at, "%s ignores this where a period is set; so does the import", Python.tool())
		}
		asleep = r.periods(downPeriod, upPeriod)
	default:
		if asleep = r.times(down); up.given() {
			uptime = r.times(up)
		}
		if uptime.never() && strings.Contains(up.value, ":") {
			r.warn(up.at, "with no uptime that matches, the workload sleeps at all times")
		}
	}
	return uptime, asleep
}

func (r *dialectReader) replicas() (count int32, percent bool) {
	usedKey, ignoredKey := keyPythonReplicas, keyGoReplicas
	if r.dialect == Go {
		usedKey, ignoredKey = ignoredKey, usedKey
	}
	s := r.get(usedKey)
	if ignored := r.get(ignoredKey); ignored.given() && ignored.value != s.value {
		r.warn(ignored.at, "%s ignores this, and reads %s%s; so does the import", r.dialect.tool(), downscalerPrefix, usedKey)
	}
	if !s.given() {
		return 0, false
	}
	digits, percent := strings.CutSuffix(s.value, "%")
	n, err := strconv.ParseUint(digits, 10, 31)
	if err != nil || percent && n > 100 {
		r.refuse(s.at, `%q is not a count; write it as in "1" or "50%%"`, s.value)
	} else if percent {
		r.warn(s.at, "the downscalers take a percentage only for a PodDisruptionBudget, and left any other workload awake; "+
			"it is imported as a fixed count for each workload in the input, rounded up")
	}
	return int32(n), percent && n > 0
}
