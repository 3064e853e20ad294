package diff

import (
	"maps"
	"math"
	"slices"
)

// binsPerDoubling makes a bin 0.27% wide, which is well under leastChange.
const binsPerDoubling = 256

// histogram counts frame times, in ms, in bins on a logarithmic scale.
type histogram map[int32]bin

type bin struct{ count, sum float64 }

func (h *histogram) put(key int32, more bin) {
	if *h == nil {
		*h = histogram{}
	}
	b := (*h)[key]
	(*h)[key] = bin{b.count + more.count, b.sum + more.sum}
}

func keyOf(ms float64) int32 {
	// Frames under a microsecond share one bin.
	const shortest = 0.001
	return int32(math.Floor(binsPerDoubling * math.Log2(max(ms, shortest))))
}

func (h *histogram) add(ms float64) { h.put(keyOf(ms), bin{1, ms}) }

func (h *histogram) join(other histogram) {
	for key, b := range other {
		h.put(key, b)
	}
}

// above returns how many frames are in the bins above key, and the total by which those frames exceed ms.
func (h histogram) above(key int32, ms float64) (count, excess float64) {
	for _, k := range h.keys() {
		if b := h[k]; k > key {
			count += b.count
			excess += b.sum - ms*b.count
		}
	}
	return count, excess
}

func (h histogram) keys() []int32 { return slices.Sorted(maps.Keys(h)) }

// slowest finds the count-th slowest frame. It returns that frame's bin, and the mean time in the bin.
func (h histogram) slowest(count float64) (key int32, ms float64) {
	for _, key = range slices.Backward(h.keys()) {
		count -= h[key].count
		if count <= 0 {
			break
		}
	}
	return key, h[key].sum / h[key].count
}
