// Package shrink gives back the memory of a map that empties, which Go would keep at its largest size.
package shrink

import "maps"

// Delete removes a key, and replaces the map with a copy each time that its length falls to a power of two.
func Delete[M ~map[K]V, K comparable, V any](m *M, key K) {
	const small = 16
	before := len(*m)
	delete(*m, key)
	if n := len(*m); n < before && n >= small && n&(n-1) == 0 {
		smaller := make(M, n) // maps.Clone would keep the capacity
		maps.Copy(smaller, *m)
		*m = smaller
	}
}
