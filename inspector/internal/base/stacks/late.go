package stacks

import (
	"slices"
	"time"
)

// A frame is late if it takes at least shortestLate, and at least lateRatio times as long as a normal frame. Both
// limits are a little under the judge's limits for a stall, so that every stall has its stacks. profiler.js has the
// same numbers.
const (
	shortestLate = 19 * time.Millisecond
	lateRatio    = 1.7
	// recentFrames is how many frames Pace remembers. Even after the longest run of stalls, a quarter of them are on
	// time, so the lower quartile is the length of a normal frame.
	recentFrames = 256
	// UsualFrames is how many on-time frames a late frame is compared with. At 60 fps they hold a few dozen samples.
	UsualFrames = 16
)

// Pace detects late frames, whose stacks are worth keeping. The zero value is ready to use.
type Pace struct {
	lengths []time.Duration
}

// IsLate records the length of the next frame, and reports whether that frame is late.
func (p *Pace) IsLate(length time.Duration) bool {
	isLate := false
	if length >= shortestLate && len(p.lengths) > 0 {
		sorted := slices.Sorted(slices.Values(p.lengths))
		isLate = float64(length) >= lateRatio*float64(sorted[len(sorted)/4])
	}
	p.lengths = append(p.lengths[max(len(p.lengths)+1-recentFrames, 0):], length)
	return isLate
}
