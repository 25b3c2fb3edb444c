// Package page tests the page in a browser: as a file, and live against a real API server.
package page

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"tidetable.dev/tidetable/test/browser"
	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
)

// What a reader sees.
const (
	body       = `document.body.innerText`
	tip        = `document.getElementById("tip").hidden ? "hidden" : document.getElementById("tip").innerText`
	totals     = `document.getElementById("totals").innerText.replaceAll("\n", " ")`
	background = `getComputedStyle(document.body).backgroundColor`
	light      = "rgb(244, 246, 249)"
	dark       = "rgb(14, 19, 25)"
)

func texts(selector string) string {
	return fmt.Sprintf(`"[" + [...document.querySelectorAll(%q)].map(node => node.textContent).join("|") + "]"`, selector)
}

// tab fails the test on any exception of the page's, and on whatever its security policy blocks.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func newTab(t *testing.T) tab {
	t.Helper()
	controlplane.SkipIfShort(t)
	ctx, stop, err := browser.Start(context.Background())
	if errors.Is(err, browser.ErrMissing) {
		t.Skip(err)
	}
	framework.Check(t, err)
	messages, ended := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(ended)
		for message, err := range messages {
			if err == nil && (message.Type == chromedp.ConsoleException || strings.Contains(message.Text, "Content Security Policy")) {
				t.Errorf("the page failed: %s", message.Text)
			}
		}
	}()
	t.Cleanup(func() {
		stop()
		<-ended
	})
	b := tab{t, ctx}
	framework.Must(chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}))(t)
	b.useDesktop()
	return b
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, controlplane.Patience)
	defer cancel()
	framework.Check(b.t, chromedp.Do(ctx, actions...))
}

func (b tab) useDesktop() { b.do(chromedp.EmulateViewport(1200, 900, chromedp.EmulateScale(1.5))) }

func (b tab) usePhone() {
	b.do(chromedp.EmulateViewport(375, 740, chromedp.EmulateScale(2), chromedp.EmulateMobile, chromedp.EmulateTouch))
}

func (b tab) prefer(scheme string) {
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
	framework.Must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media))(b.t)
}

func (b tab) eval(expression string) (string, error) {
	return chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
}

// expect waits until the text of an expression contains all that is wanted.
func (b tab) expect(expression string, wanted ...string) {
	b.t.Helper()
	controlplane.Eventually(b.t, func() error {
		got, err := b.eval(expression)
		for _, want := range wanted {
			if err == nil && !strings.Contains(got, want) {
				return fmt.Errorf("%s lacks %q: %s", expression, want, got)
			}
		}
		return err
	})
}

// pointOn scrolls to the nth chart, and returns the point that is a fraction of the way along its time.
func (b tab) pointOn(chart int, fraction float64) (x, y float64) {
	b.t.Helper()
	at := framework.Must(chromedp.Run(b.ctx, chromedp.Evaluate[[2]float64](fmt.Sprintf(`(async chart => {
		chart.scrollIntoView({block: "center"});
		await new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)));
		const box = chart.getBoundingClientRect();
		return [box.left + view.left + %f * (box.width - view.left), box.top + 50];
	})(document.querySelectorAll(".chart")[%d])`, fraction, chart), chromedp.EvalAwaitPromise)))(b.t)
	return at[0], at[1]
}

func (b tab) hover(chart int, fraction float64) {
	x, y := b.pointOn(chart, fraction)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
}

func (b tab) choose(id, value string) {
	framework.Must(b.eval(fmt.Sprintf(`Object.assign(document.getElementById(%q), {value: %q}).dispatchEvent(new Event("change"))`, id, value)))(b.t)
}

// search types over what is in the search box.
func (b tab) search(text string) {
	framework.Must(b.eval(`(box => box.focus() ?? box.select())(document.getElementById("search"))`))(b.t)
	b.do(chromedp.KeyEvent(text))
}

// photograph saves a screenshot in the folder SCREENSHOTS, if that is set.
func (b tab) photograph(name string) {
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		picture := framework.Must(chromedp.Run(b.ctx, chromedp.CaptureScreenshot()))(b.t)
		framework.Check(b.t, os.WriteFile(filepath.Join(folder, name+".png"), picture, 0o644))
	}
}
