package calendars

import (
	"fmt"
	"testing"

	"tidetable.dev/tidetable/internal/engine/calendar"
	"tidetable.dev/tidetable/internal/operator/cache"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

func TestStatus(t *testing.T) {
	c := cache.Calendar{Object: build.Calendar("sales").Obj()}
	for _, step := range []struct {
		dates []string
		day   float64
		want  string
	}{
		{[]string{"2027-03-03", "2028-03-09"}, 0, "Ready:Valid 2 next"},
		{[]string{"2027-03-03", "2028-03-09"}, 5, "Ready:Valid 1 next"},
		{[]string{"soon"}, 5, "Ready:Invalid Stalled:Invalid 0 next"},
		{[]string{"2027-03-09"}, 5, "Ready:Valid Warning:CheckTheSpec 1 next"}, // its dates run out
	} {
		c.Compiled, c.Problems = calendar.Compile(&build.Calendar("sales").Dates(step.dates...).Obj().Spec, fixture.Monday)
		c.Object.Status = *statusOf(c, fixture.Hour(24*step.day))
		got := ""
		for _, condition := range c.Object.Status.Conditions {
			got += condition.Type + ":" + condition.Reason + " "
		}
		if got += fmt.Sprint(len(c.Object.Status.Next), " next"); got != step.want {
			t.Errorf("%v on day %v: got %q, want %q", step.dates, step.day, got, step.want)
		}
	}
}
