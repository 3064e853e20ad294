package findings

import (
	"cmp"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

// These tell a stall from a frame rate that is merely low or uneven.

const (
	// blockLength is how many nearby frames give one median of the frame time.
	blockLength = 64
	// longestBurst, in blocks, is the longest slow patch that counts as stalls. A longer one is a new frame rate.
	longestBurst = 3

	// A stall passes all of these three, so that a small slip at a high frame rate is none.
	shortestStallMS = 20
	stallExcessMS   = 8
	stallRatio      = 1.85 // One missed refresh doubles a frame's time, and this is a little under that.

	// farLateRatio is how many times the usual a frame takes when it has missed more than one refresh.
	farLateRatio = 2.5
	// If more than one frame in cadenceOneIn is late, only those that are far late are stalls.
	cadenceOneIn = 3
	// Among noisy frames, a stall is also noiseDeviations standard deviations out, or else noisiestRatio times the usual.
	noiseDeviations = 6
	noisiestRatio   = 4
	// mostStalls bounds the memory of a list of stalls.
	mostStalls = 100_000

	// measuredRefreshMargin allows for the error in a refresh that is known only from the frames.
	measuredRefreshMargin = 1.01
	// skippedRefreshes is how far past the cap a frame may come: one refresh, with some room.
	skippedRefreshes = 1.25
)

// findMedians works out the median frame time of each block of the window.
func (s *stretch) findMedians() {
	s.medians = s.medians[:0]
	s.noises = s.noises[:0]
	intervals := make([]float32, 0, blockLength)
	for start := 0; start < len(s.window); start += blockLength {
		end := min(start+blockLength, len(s.window))
		from := max(end-blockLength, 0) // A short last block borrows from the one before.
		if s.windowStart+from == 0 && s.firstUntimed() && end > 1 {
			from++
		}
		intervals = intervals[:0]
		for _, f := range s.window[from:end] {
			intervals = append(intervals, f.interval)
		}
		slices.Sort(intervals)
		s.medians = append(s.medians, intervals[(len(intervals)-1)/2])
		s.noises = append(s.noises, noiseOf(intervals))
	}
	levelBursts(s.medians)
}

// noiseOf is the standard deviation of the logarithm of sorted times. It goes by
// their quicker half, which no stall is in.
func noiseOf(sorted []float32) float32 {
	// In a normal distribution, this share of values is one deviation or more under the median.
	const oneUnder = 0.16
	quick, median := sorted[int(oneUnder*float64(len(sorted)))], sorted[(len(sorted)-1)/2]
	if quick <= 0 {
		return 0
	}
	return float32(math.Log(float64(median / quick)))
}

// lateRatio is how many times the usual a frame of the window must take, to stand out from the noise around it.
func (s *stretch) lateRatio(frame int) float32 {
	// One block in which the rate changes seems noisy, so the median of several is taken.
	const reach = 3
	block := frame / blockLength
	var near [2*reach + 1]float32
	noises := near[:copy(near[:], s.noises[max(block-reach, 0):min(block+reach+1, len(s.noises))])]
	slices.Sort(noises)
	ratio := math.Exp(noiseDeviations * float64(noises[len(noises)/2]))
	return float32(min(max(ratio, stallRatio), noisiestRatio))
}

// levelBursts lowers a few far slower blocks to the rate on both sides of them.
// They are a run of stalls, and no new frame rate.
func levelBursts(medians []float32) {
	for from := 1; from < len(medians); from++ {
		for to := from + 1; to <= from+longestBurst && to < len(medians); to++ {
			around := max(medians[from-1], medians[to])
			if slices.Min(medians[from:to]) < farLateRatio*around {
				continue
			}
			for i := from; i < to; i++ {
				medians[i] = around
			}
		}
	}
}

// typical is the usual frame time around a frame of the window: the highest median
// of three blocks, so that a change of frame rate does not pass for a run of stalls.
func (s *stretch) typical(frame int) float32 {
	block := frame / blockLength
	before := max(block-1, 0)
	after := min(block+1, len(s.medians)-1)
	return max(s.medians[before], s.medians[block], s.medians[after])
}

// stalled reports whether a frame of the window came far later than those around it.
func (s *stretch) stalled(i int) bool {
	// A game that chose not to draw was not late, nor was one that our picture held up.
	interval := s.window[i].interval - s.window[i].waited - s.window[i].pictured
	if interval < shortestStallMS || s.window[i].isStepped {
		return false
	}
	typical := s.typical(i)
	if typical == 0 {
		return false // The frames around it have no times.
	}
	late := interval >= stallRatio*typical && interval >= typical+stallExcessMS
	return late && interval >= s.lateRatio(i)*typical && !s.heldByCap(i)
}

// heldByCap reports whether a frame is late only because the cap skipped a
// refresh, as one a little under the display's rate does now and then.
func (s *stretch) heldByCap(i int) bool {
	if s.last.FPS == 0 {
		return false
	}
	capMS := 1000 / s.last.FPS
	refreshMS := float64(s.typical(i))
	margin := measuredRefreshMargin
	if s.settingsKnown && s.settings.Refresh > 0 {
		refreshMS = 1000 / s.settings.Refresh
		margin = 1
	}
	if s.hasSimpleCap() { // It can miss a refresh even at the display's rate.
		capMS = max(capMS*s.slow, refreshMS)
		margin = 0
	}
	capSkips := capMS > refreshMS*margin
	workFits := float64(s.window[max(i-1, 0)].work()) < capMS
	latest := capMS + skippedRefreshes*refreshMS + 2*readable.MS(s.settings.Jitter)
	return capSkips && workFits && float64(s.window[i].interval) < latest
}

// hasSimpleCap reports whether the loop is known to apply the cap by itself.
func (s *stretch) hasSimpleCap() bool {
	loop := s.kind()
	return s.settingsKnown && loop.OwnCap
}

// stallTally lists late frames.
type stallTally struct {
	// Those that are not far late are kept apart, so that they cannot crowd out those that are.
	far, near stallList
	// These are in a segment whose cadence explains them, if that is reported in the end.
	inCadence [cadenceKinds]stallList
	indexes   []int64 // Every late frame has one, if the stretch has keepStalls.
}

type stallList struct {
	stalls []stall
	count  int
}

func (s *stretch) readStalls(from, to int) {
	for i := from; i < to; i++ {
		pattern := s.cadenceAt(i)
		if !s.stalled(i) {
			continue
		}
		f := s.window[i]
		list := &s.late.near
		room := mostStalls
		if pattern.explains(f.interval) {
			list = &s.late.inCadence[pattern.kind]
			room = leastSegments * segmentLength // With more, the cadence is sure to be reported.
		} else if f.interval >= farLateRatio*s.typical(i) {
			list = &s.late.far
		}
		list.count++
		if len(list.stalls) < room {
			list.stalls = append(list.stalls, s.newStall(i))
		}
		if s.keepStalls {
			s.late.indexes = append(s.late.indexes, s.first.Index+int64(f.at))
		}
	}
}

// settleStalls decides which late frames count, once the whole stretch has been read.
func (s *stretch) settleStalls() {
	t := &s.late
	lists := []stallList{t.far}
	if t.far.count+t.near.count <= (s.windowStart+len(s.window))/cadenceOneIn {
		lists = append(lists, t.near)
	}
	var reported []cadence
	for kind := range cadenceKinds {
		if tally, ok := s.reported(kind); ok && kind != noCadence {
			reported = append(reported, tally.sum)
		} else {
			lists = append(lists, t.inCadence[kind])
		}
	}
	for _, list := range lists {
		s.unlistedStalls += list.count - len(list.stalls)
		s.stalls = append(s.stalls, list.stalls...)
	}
	// In a segment where the pattern happens to be rare, its frames are still no stalls.
	s.stalls = slices.DeleteFunc(s.stalls, func(late stall) bool {
		return slices.ContainsFunc(reported, func(c cadence) bool { return c.explains(float32(late.MS)) })
	})
	slices.SortFunc(s.stalls, func(a, b stall) int { return cmp.Compare(a.lateFrame, b.lateFrame) })
	// A capture of a few rows has no play to keep them apart from.
	if s.captured() && s.frames <= 2*startUpRows {
		for i := range s.stalls {
			s.stalls[i].isStartUp = false
		}
	}
	s.late = stallTally{indexes: t.indexes}
}

// playStalls returns a new list of those after the start-up.
func (s *stretch) playStalls() []stall {
	return slices.DeleteFunc(slices.Clone(s.stalls), func(late stall) bool { return late.isStartUp })
}

// hitchTest returns what tells the stalls that are neither the start-up's nor the collector's.
func (s *stretch) hitchTest() func(stall) bool {
	isGarbage := s.garbageTest()
	return func(late stall) bool { return !late.isStartUp && (isGarbage == nil || !isGarbage(late)) }
}

func countStalls(s *stretch, t *totals) {
	isHitch := s.hitchTest()
	t.unlistedStalls += s.unlistedStalls
	for _, late := range s.stalls {
		switch {
		case isHitch(late) && len(t.stalls) < mostStalls:
			t.stalls = append(t.stalls, late)
		case isHitch(late):
			t.unlistedStalls++
		case late.isStartUp && len(t.startUp) < mostStalls:
			t.startUp = append(t.startUp, late.Stall)
		}
	}
}

func hitch(s *stretch) *Finding {
	if !slices.ContainsFunc(s.stalls, s.hitchTest()) {
		return nil
	}
	return &Finding{split: hitches}
}
