//go:build unix

package render

import (
	"bufio"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// browser is a headless Chromium, driven through the DevTools protocol on a pipe.
type browser struct {
	t        *testing.T
	requests *os.File
	replies  *bufio.Reader
	session  string
	lastID   int
	// faults are the page's exceptions, and what its security policy blocked.
	faults []string
}

type params map[string]any

const patience = 3 * time.Minute

func newBrowser(t *testing.T) *browser {
	t.Helper()
	if testing.Short() {
		t.Skip("it starts a browser")
	}
	path := os.Getenv("CHROMIUM")
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		found, _ := exec.LookPath(name)
		path = cmp.Or(path, found)
	}
	if path == "" {
		t.Skip("there is no browser: put chromium on PATH, or name it in CHROMIUM")
	}
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	theirIn, requests, err := os.Pipe()
	must(err)
	replies, theirOut, err := os.Pipe()
	must(err)
	cmd := exec.Command(path, "--headless", "--remote-debugging-pipe", "--user-data-dir="+t.TempDir(), "--hide-scrollbars", "--disable-gpu",
		"--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--host-resolver-rules=MAP * ~NOTFOUND")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{theirIn, theirOut}, &syscall.SysProcAttr{Setpgid: true}
	must(cmd.Start())
	theirIn.Close()
	theirOut.Close()
	must(replies.SetReadDeadline(time.Now().Add(2 * patience)))

	b := &browser{t: t, requests: requests, replies: bufio.NewReader(replies)}
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
		requests.Close()
		replies.Close()
		if len(b.faults) > 0 {
			t.Errorf("the page failed: %s", b.faults)
		}
	})
	tab := b.call("Target.createTarget", params{"url": "about:blank"})
	b.session = b.call("Target.attachToTarget", params{"targetId": tab.TargetID, "flatten": true}).SessionID
	b.call("Runtime.enable", nil)
	b.call("Log.enable", nil)
	b.call("Emulation.setFocusEmulationEnabled", params{"enabled": true})
	return b
}

// reply has the fields of every result that the tests read.
type reply struct {
	TargetID, SessionID string
	Data                []byte
	Result              struct{ Value string }
	ExceptionDetails    json.RawMessage
}

func (b *browser) call(method string, p params) reply {
	b.t.Helper()
	b.lastID++
	request, _ := json.Marshal(struct {
		ID      int    `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  params `json:"params,omitempty"`
	}{b.lastID, b.session, method, p})
	if _, err := b.requests.Write(append(request, 0)); err != nil {
		b.t.Fatal(err)
	}
	for {
		text, err := b.replies.ReadBytes(0)
		if err != nil {
			b.t.Fatalf("%s: %v", method, err)
		}
		var message struct {
			ID     int
			Method string
			Error  json.RawMessage
			Result reply
		}
		switch err := json.Unmarshal(text[:len(text)-1], &message); {
		case err != nil || message.Error != nil || message.Result.ExceptionDetails != nil:
			b.t.Fatalf("%s: %v: %s", method, err, text)
		case message.Method == "Runtime.exceptionThrown" || message.Method == "Log.entryAdded":
			b.faults = append(b.faults, string(text))
		case message.ID == b.lastID:
			return message.Result
		}
	}
}

func (b *browser) open(p Plan, width, height int) {
	b.t.Helper()
	var page strings.Builder
	file := filepath.Join(b.t.TempDir(), "plan.html")
	if err := cmp.Or(p.HTML(bufio.NewWriter(&page)), os.WriteFile(file, []byte(page.String()), 0o600)); err != nil {
		b.t.Fatal(err)
	}
	b.call("Emulation.setDeviceMetricsOverride", params{"width": width, "height": height, "deviceScaleFactor": 1.5, "mobile": false})
	b.call("Page.navigate", params{"url": "file://" + file})
	b.expect(`location.href + " " + document.readyState`, file+" complete")
}

func (b *browser) eval(expression string) string {
	b.t.Helper()
	return b.call("Runtime.evaluate", params{"expression": "String(" + expression + ")"}).Result.Value
}

// expect waits until the text of an expression contains all that is wanted.
func (b *browser) expect(expression string, wanted ...string) {
	b.t.Helper()
	for _, want := range wanted {
		for start := time.Now(); !strings.Contains(b.eval(expression), want); time.Sleep(20 * time.Millisecond) {
			if time.Since(start) > patience || len(b.faults) > 0 {
				b.t.Fatalf("%s lacks %q: %s", expression, want, b.eval(expression))
			}
		}
	}
}

func (b *browser) press(keys ...string) {
	for _, key := range keys {
		b.call("Input.dispatchKeyEvent", params{"type": "keyDown", "key": key, "windowsVirtualKeyCode": map[string]int{"Tab": 9}[key]})
		b.call("Input.dispatchKeyEvent", params{"type": "keyUp", "key": key})
	}
}

// hover moves the mouse onto the nth chart, a fraction of the way along its time.
func (b *browser) hover(chart int, fraction float64) {
	var at [2]float64
	_ = json.Unmarshal([]byte(b.eval(`(box => JSON.stringify([box.left + view.left + `+marshal(fraction)+` * (box.width - view.left), box.top + 40]))`+
		`(document.querySelectorAll(".chart")[`+marshal(chart)+`].getBoundingClientRect())`)), &at)
	b.call("Input.dispatchMouseEvent", params{"type": "mouseMoved", "x": at[0], "y": at[1]})
}

func (b *browser) choose(id, value string) {
	b.eval(`Object.assign(document.getElementById(` + marshal(id) + `), {value: ` + marshal(value) + `}).dispatchEvent(new Event("change"))`)
}

func (b *browser) prefer(scheme string) {
	b.call("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": scheme}}})
}

// photograph saves a screenshot in the folder SCREENSHOTS, if that is set.
func (b *browser) photograph(name string) {
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		if err := os.WriteFile(filepath.Join(folder, name+".png"), b.call("Page.captureScreenshot", nil).Data, 0o644); err != nil {
			b.t.Fatal(err)
		}
	}
}
