package window

import (
	"strconv"
	"strings"
	"unicode"
)

// normalize lowers the case, and replaces the typographic dashes and odd or invisible spaces that pasted text has.
func normalize(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r <= unicode.MaxASCII:
			return unicode.ToLower(r)
		case unicode.Is(unicode.Dash, r):
			return '-'
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, text)
	return strings.Join(strings.Fields(text), " ")
}

// abbreviates reports whether word is name, or three or more of its first letters.
func abbreviates(word, name string) bool {
	return len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)])
}

// atoi reads a short number that a pattern has already matched; "" is 0.
func atoi(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}
