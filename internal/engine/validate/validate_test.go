package validate_test

import (
	"fmt"
	"regexp"
	"testing"

	"tidetable.dev/tidetable/internal/engine/validate"
	"tidetable.dev/tidetable/test/framework/build"
	"tidetable.dev/tidetable/test/framework/fixture"
)

func TestEveryKindIsChecked(t *testing.T) {
	schedule := func(name string) *build.ScheduleBuilder {
		return build.Schedule(name).Target("Deployment", "web").Default(build.Min(2))
	}
	for _, c := range []struct {
		object   build.Builder
		isSource bool
		want     string
	}{
		{schedule("office"), true, `^<nil>$`},
		{schedule("office").Lead("soon"), true, `^spec.lead: `},
		{schedule("Office Hours"), true, `^metadata.name: "Office Hours" cannot be a name`},
		{schedule(""), true, `^metadata.name: the object needs a name`},
		{build.Calendar("sales").Dates("2027-03-05"), false, `^<nil>$`},
		{build.Calendar("sales").Dates("soon"), false, `^spec.dates\[0\]: `},
		{build.SpannerAutoscaler("orders").Instance("shop-prod", "orders").Units(2000, 1000), false, `spec.processingUnits`},
	} {
		compiled, problems := validate.Object(fixture.Typed(c.object), fixture.Env())
		if got := fmt.Sprint(problems.Err()); (compiled != nil) != c.isSource || !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s: got %q, want %s", fixture.JSON(c.object), got, c.want)
		}
	}
}
