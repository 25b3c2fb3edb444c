package controlplane

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
rules:
- {level: None, users: ["system:apiserver"]}
- level: Metadata
`

func (c *ControlPlane) auditPath() string { return filepath.Join(c.Dir, "audit.log") }

func (c *ControlPlane) auditArgs() ([]string, error) {
	policy := filepath.Join(c.Dir, "audit-policy.yaml")
	const neverRotate = "--audit-log-maxsize=1000000"
	return []string{"--audit-policy-file=" + policy, "--audit-log-path=" + c.auditPath(), neverRotate}, os.WriteFile(policy, []byte(auditPolicy), 0o600)
}

// Request is one finished request, as the API server recorded it. A watch is recorded when it ends.
type Request struct {
	Verb      string
	URI       string `json:"requestURI"`
	User      struct{ Username string }
	UserAgent string
	Object    struct{ Resource, Subresource, Namespace, Name string } `json:"objectRef"`
	Response  struct{ Code int }                                      `json:"responseStatus"`
	Received  time.Time                                               `json:"requestReceivedTimestamp"`
	Finished  time.Time                                               `json:"stageTimestamp"`
}

// Wrote reports whether the request was a write that succeeded.
func (r *Request) Wrote() bool {
	return r.Response.Code < http.StatusMultipleChoices && slices.Contains([]string{"create", "update", "patch", "delete"}, r.Verb) &&
		!strings.HasSuffix(r.Object.Resource, "reviews") // a question, although its verb is create
}

// Audit reads the audit log as it grows.
type Audit struct {
	path   string
	offset int64
}

// OpenAudit returns a reader of the requests that finish from now on. It needs Options.Audit.
func (c *ControlPlane) OpenAudit() (*Audit, error) {
	info, err := os.Stat(c.auditPath())
	if err != nil {
		return nil, err
	}
	a := &Audit{path: c.auditPath(), offset: max(0, info.Size()-64<<10)}
	_, err = a.lines() // moves to the end of the last whole line
	return a, err
}

// Read returns the requests that have finished since the last call.
func (a *Audit) Read() ([]Request, error) {
	lines, err := a.lines()
	if err != nil {
		return nil, err
	}
	var requests []Request
	for line := range bytes.Lines(lines) {
		var request Request
		if err := json.Unmarshal(line, &request); err != nil {
			return nil, err
		}
		requests = append(requests, request)
	}
	return requests, nil
}

func (a *Audit) lines() ([]byte, error) {
	file, err := os.Open(a.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.NewSectionReader(file, a.offset, math.MaxInt64))
	text = text[:bytes.LastIndexByte(text, '\n')+1]
	a.offset += int64(len(text))
	return text, err
}
