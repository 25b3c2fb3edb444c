package problem

import (
	"strconv"
	"strings"
	"unicode"
)

// Printable escapes control characters, so that text from a manifest cannot start a line or steer a terminal.
func Printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
