package stats

import "math"

// Histogram counts frame times in bins of one width.
type Histogram struct {
	From, Width float64 // ms
	Counts      []int64
	// Over counts the frames that are longer than the last bin. Without it, one stall would stretch the scale and put
	// all other frames into the first bin.
	Over int64
}

// These set the smallest bin width, so that steady frames are not spread over bins that hardly differ.
const (
	leastBinMS      = 1e-3
	leastBinDivisor = 200 // A bin is at least the longest binned frame time divided by this.
)

// Histogram returns the frame times in at most the given number of bins. Rounding the two ends can add one more bin.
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
