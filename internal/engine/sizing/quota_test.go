package sizing

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// The expected values are model-labelled.
func TestSmallerSizes(t *testing.T) {
	for _, c := range []struct {
		present, refused int32
		want             []int32
	}{
		{1000, 10000, []int32{6000, 4000, 3000, 2000}},
		{500, 2000, []int32{1000, 800, 700, 600}},
		{3000, 4000, nil},
		{900, 1000, nil},
	} {
		if got := SmallerSizes(c.present, c.refused); !slices.Equal(got, c.want) {
			t.Errorf("from %d to %d: got %v, want %v", c.present, c.refused, got, c.want)
		}
	}
}

func TestSmallerSizesReachAnyQuotaInFewResizes(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 9))
	size := func() int32 {
		return v1alpha1.LegalProcessingUnits(random.Int32N([]int32{1200, 20000, 2e9}[random.IntN(3)]))
	}
	for range 10000 {
		three := []int32{size(), size(), size()}
		slices.Sort(three)
		present, quota, wanted := three[0], three[1], three[2]
		if quota == wanted {
			continue
		}
		few := bits.Len32(uint32((wanted-present)/v1alpha1.MinProcessingUnits)) + 2 // for rounding up to nodes, and to hundreds
		for resizes := 0; present < quota; resizes++ {
			sizes := SmallerSizes(present, wanted)
			fits := slices.IndexFunc(sizes, func(size int32) bool { return size <= quota })
			if fits < 0 || resizes >= few || len(sizes) > few || sizes[fits] != v1alpha1.LegalProcessingUnits(sizes[fits]) {
				t.Fatalf("from %d to %d under a quota of %d, after %d resizes: got %v", present, wanted, quota, resizes, sizes)
			}
			present = sizes[fits]
		}
	}
}
