package sizing

import (
	"math"
	"slices"
	"time"
)

const (
	// Period is the length of one Point.
	Period = time.Minute
	// Lookback is how far back Read wants its points.
	Lookback = maxAge + peakSpan

	// maxAge leaves room for the three minutes that Cloud Monitoring may take to show a sample.
	maxAge = 6 * time.Minute
	// peakSpan is how long a peak counts. It also covers a newest point whose sum still lacks some databases.
	peakSpan = 5 * time.Minute
	// staleAfterResize is how long after a resize points still describe the old size: a point holds a sample from
	// anywhere in its period, and a sample describes the period before it.
	staleAfterResize = 2 * Period
)

// Point is one region's value in the Period that ends at End. A utilization is a fraction of 1.
type Point struct {
	End   time.Time
	Value float64
}

// valid is false for NaN too.
func (p Point) valid() bool { return p.Value >= 0 && !math.IsInf(p.Value, 0) }

// Reading is a utilization. The zero value is unknown, which is not 0%.
type Reading struct {
	Fraction float64
	Known    bool
}

// Percent returns the reading in whole percents, or nil if it is unknown.
func (r Reading) Percent() *int32 {
	if !r.Known {
		return nil
	}
	return new(int32(min(math.Round(r.Fraction*100), math.MaxInt32)))
}

// Read returns the recent peak of the busiest region. It is unknown unless every region has a fresh point
// from after the last resize.
func Read(regions map[string][]Point, resized, now time.Time) Reading {
	var reading Reading
	for _, points := range regions {
		points = slices.DeleteFunc(slices.Clone(points), func(p Point) bool {
			return !p.valid() || p.End.Before(resized.Add(staleAfterResize))
		})
		if len(points) == 0 {
			return Reading{}
		}
		newest := slices.MaxFunc(points, func(a, b Point) int { return a.End.Compare(b.End) }).End
		if now.Sub(newest) > maxAge {
			return Reading{}
		}
		for _, p := range points {
			if newest.Sub(p.End) < peakSpan {
				reading = Reading{Fraction: max(reading.Fraction, p.Value), Known: true}
			}
		}
	}
	return reading
}
