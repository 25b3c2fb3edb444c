package problem

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Closest returns the choice that a mistyped word most likely meant, or "" if none is near.
func Closest(word string, choices []string) string {
	best, least := "", len(word)/3+2 // near is one edit, and one more for every three letters
	for _, choice := range choices {
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice)); d < least {
			best, least = choice, d
		}
	}
	return best
}
