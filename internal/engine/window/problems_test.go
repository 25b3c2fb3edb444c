package window

import (
	"strings"
	"testing"
)

func TestRefusals(t *testing.T) {
	for when, want := range map[string][2]string{
		`during: Sat-Sun 03:00-03:00`:               {"during", `"Sat 03:00-Mon 03:00"`},
		`during: Fri 18:00-Fri 18:00`:               {"during", "same time"},
		`during: Mon-Firday`:                        {"during", `did you mean "Friday"`},
		`during: weekdays`:                          {"during", `"Mon-Fri 09:00-17:00"`},
		`during: "Mon,,Tue"`:                        {"during", "a day is missing"},
		`during: " "`:                               {"during", "a day is missing"},
		`during: Mon 9-17`:                          {"during", `"09:00-17:00"`},
		`during: 9am-5pm`:                           {"during", `"09:00-17:00"`},
		`during: "09:00"`:                           {"during", "not a range"},
		`during: 09:00-24:01`:                       {"during", "00:00 to 24:00"},
		`during: 09:60-17:00`:                       {"during", "00:00 to 24:00"},
		`during: 24:00-06:00`:                       {"during", "only end"},
		`during: Mon 09:00-17:00 Europe/Berlin`:     {"during", "timeZone: Europe/Berlin"},
		`cron: 0 0 30 2 *, duration: 1h`:            {"cron", "never occurs"},
		`cron: 0 0 L-29 2 *, duration: 1h`:          {"cron", "never occurs"},
		`cron: CRON_TZ=UTC 0 0 * * *, duration: 1h`: {"cron", "timeZone"},
		`cron: 0 0 0 * * *, duration: 1h`:           {"cron", "has 6 fields"},
		`cron: "@every 1h", duration: 1h`:           {"cron", "@daily"},
		`cron: 60 0 * * *, duration: 1h`:            {"cron", "the minute"},
		`cron: "0 1,,2 * * *", duration: 1h`:        {"cron", "the hour"},
		`cron: "0 0 *-5 * *", duration: 1h`:         {"cron", "the day of the month"},
		`cron: 0 0 * 13 *, duration: 1h`:            {"cron", "the month"},
		`cron: 0 0 * * mondy, duration: 1h`:         {"cron", "the day of the week"},
		`cron: 0 0 * * *`:                           {"duration", "go together"},
		`duration: 1h`:                              {"cron", "go together"},
		`cron: 0 0 * * *, duration: 0s`:             {"duration", `"1s"`},
		`cron: 0 0 * * *, duration: 366d1s`:         {"duration", `"366d"`},
		`cron: 0 0 * * *, duration: -1h`:            {"duration", "negative"},
		`start: 0 9 * * *`:                          {"end", "go together"},
		`end: 0 9 * * *`:                            {"start", "go together"},
		`start: 31 * * * *, end: 31 0-23 * * *`:     {"end", "never closes"},
		`start: 0 9 28-31 * *, end: 0 9 L * *`:      {"end", "never closes"},
		`at: nine`:                                  {"at", "five"},
		`at: 0 8 * * *, invert: true`:               {"invert", "second at rule"},
		`except: [{at: 0 8 * * *}]`:                 {"except[0].at", "cron with duration"},
		`except: [{during: Mon}, {cron: "@daily"}]`: {"except[1].duration", "go together"},
		`invert: true, from: "2027-03-01"`:          {"invert", "nothing to invert"},
		`dates: []`:                                 {"dates", "empty list"},
		`dates: [12-25, "2027-02-29"]`:              {"dates[1]", "no such day"},
		`dates: [25-12]`:                            {"dates[0]", "month comes before"},
		`dates: [24.12.2027]`:                       {"dates[0]", `"2027-11-26"`},
		`dates: ["2027-12-24T09:00:00Z"]`:           {"dates[0]", "not a date"},
		`dates: [2027-12-24..12-26]`:                {"dates[0]", "one end only"},
		`dates: [2027-12-31..2027-01-02]`:           {"dates[0]", "ends before"},
		`from: tomorrow`:                            {"from", `"2027-03-01T09:00"`},
		`until: "0001-01-01"`:                       {"until", "not a date"},
		`from: "2027-03-01", until: "2027-03-01"`:   {"until", `"2027-03-02"`},
		`timeZone: America/Sao Paulo`:               {"timeZone", "America/Sao_Paulo"},

		`calendar: ` + strings.Repeat("x", 254):                  {"calendar", "253"},
		`during: "` + strings.Repeat("Mon,", 64) + `Mon"`:        {"during", "256"},
		`dates: [` + strings.Repeat("12-25,", 1001) + `]`:        {"dates", "1000"},
		`dates: ["12-25` + strings.Repeat(" ", 60) + `"]`:        {"dates[0]", "64"},
		`except: [` + strings.Repeat("{during: Mon},", 33) + `]`: {"except", "32"},
	} {
		windows, problems := compile(t, "", when)
		if len(problems) == 0 || problems[0].Warning || problems[0].Field != "when."+want[0] || !strings.Contains(problems[0].Message, want[1]) {
			t.Errorf("%.80s: got %v, want %q", when, problems, want)
		}
		if got := windows[0].Intervals(utc(t, "2027-01-01"), utc(t, "2028-01-01")); len(got) > 0 {
			t.Errorf("%.80s: a refused window holds %s", when, show(got))
		}
	}
}

func TestWarnings(t *testing.T) {
	for when, want := range map[string][2]string{
		`at: 0 8 * * *`:                       {"at", "only at rule"},
		`during: Mon-Fri 18:00-23:59`:         {"during", "24:00"},
		`during: Fri 18:00-Sun 23:59`:         {"during", "24:00"},
		`during: 18:00-23:59:59`:              {"during", "24:00"},
		`start: 0 9 * * *, end: 59 23 * * *`:  {"end", `"0 0 * * *"`},
		`cron: 0 0 * * sat, duration: 23h59m`: {"duration", "23:59"},
		`until: "2027-12-31T23:59:59"`:        {"until", `"2028-01-01"`},
		`cron: 0 0 * * sat, duration: 24h`:    {"duration", `"1d"`},
		`cron: 0 0 * * sat, duration: 48h`:    {"duration", `"2d"`},
		`from: "2027-03-01T00:00:00Z"`:        {"from", `"2027-03-01" in quotes`},
		`until: "2027-03-01T00:00:00Z"`:       {"until", "01:00 in Europe/Berlin"},
		`except: [{}]`:                        {"except[0]", "cuts out everything"},

		`during: Mon-Fri 18:00-24:00`:                     {},
		`start: 0 * * * *, end: 59 * * * *`:               {},
		`cron: 0 0 * * sat, duration: 1d`:                 {},
		`cron: 0 0 * * sat, duration: 24h, timeZone: UTC`: {},
		`from: "2027-03-01T00:00:00Z", timeZone: UTC`:     {},
		`from: "2027-03-01T00:00:00+00:00"`:               {},
		`invert: true, except: [{dates: ["2027-03-01"]}]`: {},
	} {
		_, problems := compile(t, "Europe/Berlin", when)
		if want[0] == "" && len(problems) == 0 {
			continue
		}
		if len(problems) != 1 || !problems[0].Warning || problems[0].Field != "when."+want[0] || !strings.Contains(problems[0].Message, want[1]) {
			t.Errorf("%s: got %v, want %q", when, problems, want)
		}
	}
}
