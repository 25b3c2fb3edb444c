package sizing

import "tidetable.dev/tidetable/api/v1alpha1"

// SmallerSizes returns what to ask for, in turn, when a quota refuses a growth. Each size adds half as much as the one
// before, and the last is the next above the present size. The first that fits so takes at least half of what is left.
func SmallerSizes(present, refused int32) (sizes []int32) {
	for size := refused; sizeBelow(size) > present; {
		size = min(v1alpha1.LegalProcessingUnits(present+(size-present)/2), sizeBelow(size))
		sizes = append(sizes, size)
	}
	return sizes
}
