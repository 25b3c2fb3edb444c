package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

var newline = []byte("\n")

// split cuts text at each "---", as kubectl does, and between JSON values.
// apimachinery's YAMLReader does not say on which line a document starts, which every message needs.
func split(file string, text []byte) []*chunk {
	var chunks []*chunk
	start, startLine, offset, number := 0, 1, 0, 1
	cut := func() {
		if part := text[start:offset]; len(bytes.TrimSpace(part)) > 0 {
			chunks = append(chunks, splitJSON(&chunk{file: file, line: startLine, text: part})...)
		}
	}
	for line := range bytes.Lines(text) {
		if rest, ok := bytes.CutPrefix(line, []byte("---")); ok && (len(rest) == 0 || rest[0] <= ' ') {
			cut()
			start, startLine = offset+len("---"), number
		} else if bytes.HasPrefix(line, []byte("%YAML ")) { // kubectl ignores this directive
			cut()
			start, startLine = offset+len(line), number+1
		}
		offset += len(line)
		number++
	}
	cut()
	return chunks
}

// splitJSON returns a chunk for each JSON value in c, or c itself if it is anything else.
func splitJSON(c *chunk) []*chunk {
	if first := bytes.TrimSpace(c.text)[0]; first != '{' && first != '[' {
		return []*chunk{c}
	}
	var chunks []*chunk
	decoder := json.NewDecoder(bytes.NewReader(c.text))
	for counted, line := 0, c.line; ; {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return chunks
		} else if err != nil {
			return []*chunk{c}
		}
		start := int(decoder.InputOffset()) - len(value)
		line += bytes.Count(c.text[counted:start], newline)
		counted = start
		chunks = append(chunks, &chunk{file: c.file, line: line, text: value, isJSON: true})
	}
}
