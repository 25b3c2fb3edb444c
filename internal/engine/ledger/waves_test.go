package ledger_test

import (
	"testing"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

func inWave(name, wave string) *build.DeploymentBuilder {
	return build.Deployment(name).Replicas(1).Annotation(v1alpha1.WaveAnnotation, wave)
}

func TestTheLeadsOfWavesAddUp(t *testing.T) {
	night := func(name, lead string) build.Builder {
		return build.Schedule(name).Target("Deployment", name).Lead(lead).Rule("night", build.During("20:00-08:00"), build.Replicas(0))
	}
	cluster := ledger.Cluster{Inventory: fixture.Inventory(t,
		inWave("db", "-1"), night("db", "auto"),
		web(2), night("web", "auto"), inWave("worker", "0"), night("worker", "7m"),
		inWave("edge", "+3"), night("edge", "auto"),
		inWave("awake", "2"), build.Schedule("awake").Target("Deployment", "awake").Lead("auto").Rule("day", build.During("08:00-20:00"), build.Min(3)),
	)}
	for name, minutes := range map[string]time.Duration{"db": 5 + 7 + 5, "web": 5 + 5, "worker": 7, "edge": 5, "awake": 5} {
		steps := cluster.Preview(fixture.Ref("Deployment", name), fixture.Monday).Plan.Steps(fixture.Monday, fixture.Hour(9))
		if lead := fixture.Hour(8).Sub(steps[1].At); lead != minutes*time.Minute {
			t.Errorf("%s has a lead of %v, want %d minutes", name, lead, minutes)
		}
	}
}

func TestWhoWaitsForWhom(t *testing.T) {
	night := build.Schedule("night").Select("Deployment").Rule("night", build.During("20:00-08:00"), build.Replicas(0))
	morning := build.Schedule("morning").Select("Deployment").Rule("day", build.During("08:00-20:00"), build.Min(1))
	lingering := build.Schedule("linger").Target("Deployment", "web").Linger("5m")
	for name, c := range map[string]struct {
		others []build.Builder
		hour   float64
		waking bool
		want   bool
	}{
		"a lower wave that is due to wake":   {[]build.Builder{morning, web(0), inWave("db", "-1").Replicas(0)}, 8, true, true},
		"one that stays asleep":              {[]build.Builder{night, web(0), inWave("db", "-1").Replicas(0)}, 8, true, false},
		"one that is awake, and not ready":   {[]build.Builder{morning, web(0), inWave("db", "-1")}, 8, true, false},
		"the same wave":                      {[]build.Builder{morning, web(0), inWave("db", "0").Replicas(0)}, 8, true, false},
		"a wave that is no number":           {[]build.Builder{morning, web(0), inWave("db", "first").Replicas(0)}, 8, true, false},
		"another namespace":                  {[]build.Builder{morning, web(0), inWave("db", "-1").Replicas(0).Namespace("other")}, 8, true, false},
		"a higher wave that is due to sleep": {[]build.Builder{night, web(2), inWave("db", "-1")}, 20, false, true},
		"one that lingers":                   {[]build.Builder{night, lingering, web(2), inWave("db", "-1")}, 20, false, true},
		"one that is down":                   {[]build.Builder{night, web(0), inWave("db", "-1")}, 20, false, false},
		"one that stays awake":               {[]build.Builder{morning, web(2), inWave("db", "-1")}, 20, false, false},
	} {
		cluster, waiter := ledger.Cluster{Inventory: fixture.Inventory(t, c.others...)}, fixture.Ref("Deployment", "db")
		if c.waking {
			waiter = fixture.Web
		}
		if _, got := cluster.Awaited(cluster.Target(waiter), c.waking, waiter, fixture.Hour(c.hour)); got != c.want {
			t.Errorf("%s: %s waits: %v", name, waiter, got)
		}
	}
}
