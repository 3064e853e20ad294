package stats

import "math"

// Histogram counts frame times in bins of one width.
type Histogram struct {
	From, Width float64 // ms
	Counts      []int64
	// Over counts the frames past the last bin, so that one stall does not
	// squeeze all the rest into the first.
	Over int64
}

// A bin is at least this wide, so that steady frames are not spread over bins
// that differ by next to nothing.
const (
	leastBinMS      = 1e-3
	leastBinDivisor = 200 // of the longest frame time in the bins
)

// Histogram has at most so many bins, and one more to round its ends.
func (c *Collector) Histogram(bins int) Histogram {
	s := &c.intervals
	if s.count == 0 {
		return Histogram{}
	}
	least := float64(s.least) / 1e6
	most := min(float64(s.most)/1e6, 2*s.percentile(99))
	rough := max((most-least)/float64(bins), most/leastBinDivisor, leastBinMS)
	h := Histogram{Width: math.Pow10(int(math.Floor(math.Log10(rough))))}
	for _, times := range []float64{1, 2, 5, 10} {
		if h.Width*times >= rough {
			h.Width *= times
			break
		}
	}
	h.From = math.Floor(least/h.Width) * h.Width
	h.Counts = make([]int64, int((most-h.From)/h.Width)+1)
	for value, count := range s.descending {
		if i := max(int((value/1e6-h.From)/h.Width), 0); i < len(h.Counts) {
			h.Counts[i] += count
		} else {
			h.Over += count
		}
	}
	return h
}
