package render

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html"
	"strings"

	"github.com/samber/lo"
)

//go:embed page
var pageFiles embed.FS

func pageFile(name string) string { return string(lo.Must(pageFiles.ReadFile("page/" + name))) }

// HTML writes one page that needs nothing else, and may load nothing else.
func (p Plan) HTML(w *bufio.Writer) error {
	text, _ := page("Tidetable plan: "+p.heading(), "file.js", "", marshal(p.pageData(false)))
	_, err := w.WriteString(text)
	return cmp.Or(err, w.Flush())
}

// LivePage returns the same page without a plan, and its content security policy. It asks its server for each namespace's LiveData.
func LivePage() (text, policy string) {
	return page("Tidetable", "live.js", "; connect-src 'self'", "null")
}

// LiveData returns the JSON that the live page draws.
func (p Plan) LiveData() string { return marshal(p.pageData(true)) }

// page uses no template: one that calls methods by name keeps the linker from dropping any, and makes the program a fifth larger.
func page(title, start, allowed, data string) (text, policy string) {
	style := pageFile("page.css")
	script := strings.Join(mapSlice([]string{"time.js", "dom.js", "chart.js", "card.js", "namespace.js", "view.js", start}, pageFile), "\n")
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	policy = "default-src 'none'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; img-src data:; style-src " +
		hash(style) + "; script-src " + hash(script) + allowed
	return strings.NewReplacer(
		"{{.Title}}", html.EscapeString(title), "{{.Policy}}", html.EscapeString(policy), "{{.Style}}", style, "{{.Script}}", script, "{{.Data}}", data,
	).Replace(pageFile("page.html")), policy
}
