package stacks

import (
	"slices"
	"time"
)

// A probe keeps the stacks of every frame that the judge may call a stall. So these are a little
// under the judge's own limits. The probe of a page has the same numbers, in profiler.js.
const (
	shortestLate = 19 * time.Millisecond
	lateRatio    = 1.7
	// recentFrames is so many that the longest run of stalls leaves a quarter of them on time.
	recentFrames = 256
	// UsualFrames gives some dozens of samples at 60 fps, to compare a late frame with.
	UsualFrames = 16
)

// Pace tells the frames that may be stalls. The zero value is ready.
type Pace struct {
	lengths []time.Duration
}

// IsLate takes the length of the next frame.
func (p *Pace) IsLate(length time.Duration) bool {
	isLate := false
	if length >= shortestLate && len(p.lengths) > 0 {
		sorted := slices.Sorted(slices.Values(p.lengths))
		isLate = float64(length) >= lateRatio*float64(sorted[len(sorted)/4])
	}
	p.lengths = append(p.lengths[max(len(p.lengths)+1-recentFrames, 0):], length)
	return isLate
}
