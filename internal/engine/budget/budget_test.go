package budget_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tidetable.dev/tidetable/internal/engine/budget"
	"tidetable.dev/tidetable/internal/engine/window"
)

func TestParse(t *testing.T) {
	for text, want := range map[string][2]string{ // what the unscheduled budgets allow, and what all do
		``:                                  {"disruption=10%", "disruption=10%"},
		`[]`:                                {"disruption=100%", "disruption=100%"},
		`[{}]`:                              {"disruption=10%", "disruption=10%"},
		`[{"nodes":5},{"nodes":"20%"}]`:     {"disruption=5,20%", "disruption=5,20%"},
		`[{"nodes":"0","reasons":[]}]`:      {"disruption=100%", "disruption=100%"},
		`{"nodes":"5"}`:                     {"disruption=0", "disruption=0"},
		`[{"nodes":"many"}]`:                {"disruption=0", "disruption=0"},
		`[{"nodes":"5","reasons":"Empty"}]`: {"disruption=0", "disruption=0"},
		`[{"nodes":"5"},{"nodes":"0","reasons":["Empty"],"schedule":"@daily","duration":"1h"}]`: {"disruption=5", "Drifted=5 Empty=0 Underutilized=5"},
	} {
		list := budget.Parse(text)
		if got := [2]string{list.Unscheduled().String(), list.Strictest().String()}; got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestUnknownKeysAreKept(t *testing.T) {
	const text = `[{"nodes":"5","topologyKey":"zone"}]`
	if got := budget.Parse(text).String(); got != text {
		t.Errorf("got %s", got)
	}
}

func TestScheduledBudgetsThatKarpenterMisreads(t *testing.T) {
	friday, saturday := time.Date(2027, 3, 5, 0, 30, 0, 0, time.UTC), time.Date(2027, 3, 6, 0, 30, 0, 0, time.UTC)
	for _, c := range []struct {
		schedule, warning    string
		onFriday, onSaturday bool
	}{
		{"0 0 * * sat,sun", "<nil>", false, true},
		{"0 0 * * sat-sun", "cannot be parsed", false, true},
		{"0 0 30 2 *", "never fires", true, true},
	} {
		list := budget.Parse(`[{"nodes":"5"},{"nodes":"0","duration":"1h","schedule":"` + c.schedule + `"}]`)
		if got := fmt.Sprint(list[1].Check()); !strings.Contains(got, c.warning) || list[0].Check() != nil {
			t.Errorf("%s: got %s, want %s", c.schedule, got, c.warning)
		}
		ceilings := list.Ceilings("pool")
		if len(ceilings) != 1 || ceilings[0].ID != "pool/budgets[1]" {
			t.Fatalf("%s: the ceilings are %v", c.schedule, ceilings)
		}
		if w := ceilings[0].Window; window.Active(w, friday) != c.onFriday || window.Active(w, saturday) != c.onSaturday {
			t.Errorf("%s: on Friday %v, on Saturday %v", c.schedule, window.Active(w, friday), window.Active(w, saturday))
		}
	}
}

func TestWithout(t *testing.T) {
	const dated, daily = `{"duration":"8h0m0s","nodes":"0","schedule":"0 9 1 3 *"}`, `{"duration":"1h","nodes":"1","schedule":"@daily"}`
	original, written := budget.Parse(`[{"nodes":"10%"},`+daily+`]`), budget.Parse(`[{"nodes":"50%"},`+daily+`,`+dated+`]`)
	for live, want := range map[string]string{
		`[{"nodes":"50%"},` + daily + `,` + dated + `,{"nodes":"3"}]`:         `[{"nodes":"10%"},` + daily + `,{"nodes":"3"}]`,
		`[{"nodes":"50%"},` + strings.Replace(dated, "8h0m0s", "8h", 1) + `]`: `[{"nodes":"10%"}]`,
		`[{"nodes":"20%"},` + daily + `,` + dated + `]`:                       `[{"nodes":"20%"},` + daily + `]`,
		`[{"nodes":"20%"}]`: "replaced",
	} {
		got := "replaced"
		if own, edited := budget.Parse(live).OwnAfterEdit([]budget.List{written}, original); edited {
			got = own.String()
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", live, got, want)
		}
	}
}
