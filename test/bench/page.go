package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"tidetable.dev/tidetable/test/browser"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework/build"
)

// timeToUse searches for the last target as soon as all are counted, and gives the milliseconds from the navigation until its chart is drawn.
const timeToUse = `(async targets => {
	const until = async done => { while (!done()) await new Promise(requestAnimationFrame); };
	await until(() => document.getElementById("totals").textContent.startsWith("Targets" + targets.toLocaleString("en")));
	Object.assign(document.getElementById("search"), {value: "app-" + (targets - 1)}).dispatchEvent(new Event("input"));
	await until(() => document.querySelectorAll("article").length === 1 && document.querySelector("article svg"));
	return performance.now();
})(%d)`

// measurePage opens the live page in one tab after another, and then counts its server's requests while they all stay open.
func (b *bench) measurePage(ctx context.Context) error {
	const pages, watched = 10, 30 * time.Second
	f, err := b.startFleet(ctx, layout{targets: b.large}, controlplane.Options{})
	if err != nil {
		return err
	}
	defer f.Stop()
	if err := f.setWindow(ctx, build.From(time.Now().Add(24*time.Hour))); err != nil {
		return err
	}
	if _, err := b.startOperator(ctx, f); err != nil {
		return err
	}
	viewer, err := f.NewUser("viewer", "system:masters")
	if err != nil {
		return err
	}
	launched := time.Now()
	url, server, err := f.StartUI(ctx, viewer)
	if err != nil {
		return err
	}
	subject := fmt.Sprintf("The live page with %d Schedules", f.targets)
	b.add(subject, "`ui` prints its URL after", showTime(time.Since(launched)), "")
	traffic, err := f.watchTraffic(viewer.Name)
	if err != nil {
		return err
	}
	opened := time.Now()
	first, stop, err := browser.Start(ctx)
	if err != nil {
		return err
	}
	defer stop()
	var times []time.Duration
	for range pages {
		tab, _ := chromedp.NewContext(first)                                                                                      // it ends with the browser
		_, err := chromedp.Call(tab, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}) // a hidden page asks nothing
		if err := errors.Join(err, chromedp.Do(tab, chromedp.Navigate(url))); err != nil {
			return err
		}
		milliseconds, err := chromedp.Run(tab, chromedp.Evaluate[float64](fmt.Sprintf(timeToUse, f.targets), chromedp.EvalAwaitPromise))
		if err != nil {
			return err
		}
		times = append(times, time.Duration(milliseconds*float64(time.Millisecond)))
	}
	b.add(subject, "From opening it until a search has found the last target", spread(times, showTime), "2 s")
	if err := errors.Join(controlplane.SleepUntil(ctx, time.Now().Add(watched)), traffic.read()); err != nil {
		return err
	}
	b.add(subject, fmt.Sprintf("Requests for %d open pages in %s", pages, showTime(time.Since(opened))), fmt.Sprint(traffic.kinds()), "None for a target")
	resident, err := residentMiB(server)
	b.add(subject, "Resident memory of `ui`", showMiB(resident), "")
	return err
}
