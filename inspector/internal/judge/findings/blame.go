package findings

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
)

// This file finds out where the time of one stall went.

const (
	// To be blamed for a stall, something must account for at least blameShare of the frame's extra time.
	blameShare = 0.5
	// Work in the late frame itself must account for sameFrameBlameShare, because that frame may only be catching up after
	// the real stall.
	sameFrameBlameShare = 0.8
	// A driver queues up to three frames. So a slow frame can delay a present, or the display, up to three frames
	// later.
	queuedFrames = 3
	// Presents count as on time if their mean interval is at most onTimeRatio times that of the nearby frames.
	onTimeRatio = 1.1
	// A frame that allocates heavyAllocationRatio times the usual amount is taken to have triggered the garbage collection.
	heavyAllocationRatio = 20
	// mostSampledStalls limits the memory that a stretch uses for stack samples. Later stalls are blamed on their
	// zones.
	mostSampledStalls = 5000
)

// newStall describes the late frame at index i of the window, and finds its cause. Stack samples are preferred. A stall
// without enough samples is blamed on a zone, or else on updates or rendering. In a capture it is blamed on the GPU,
// the CPU or the display.
//
// A stall gets the number of the frame that took the time. That frame has the tall bar in the graph, and is the frame
// that a breakpoint names. For a loop, the long frame_ms is in the next row of the CSV.
func (s *stretch) newStall(i int) stall {
	f := s.window[i]
	late := stall{lateFrame: s.first.Index + int64(f.at), typical: f.typical, dropped: f.dropped, excuse: f.excuse}
	late.untilCollection = math.MaxFloat32
	late.isDisplayTime = math.Abs(float64(f.interval-f.read)) > 1 // A smaller difference is rounded away in the text.
	late.MS = math.Round(float64(f.interval)*1000) / 1000
	// In a capture, the long frame time is in the slow frame's own row. A loop reads the clock at the start of a frame,
	// so its long interval belongs to the previous frame.
	slow := i
	if s.captured() {
		s.window.blameProcessor(i, &late)
	} else {
		slow = s.blameWork(i, &late)
		if s.blameSamples(i, &late) {
			slow = max(i-1, 0)
		}
		late.untilCollection = s.window.untilCollection(slow)
		late.allocatesHeavily = s.window[slow].allocated > heavyAllocationRatio*s.window.usualOf(i, func(f *sample) float32 { return f.allocated })
	}
	late.Frame = s.first.Index + int64(s.window[slow].at)
	late.Position = s.position + int64(s.window[slow].at)
	late.TimeS = f.startS()
	return late
}

// blameWork blames a stall on the game's measured work. It returns the window index of the frame that took the time.
func (s *stretch) blameWork(i int, late *stall) (slow int) {
	excess := s.window[i].interval - late.typical
	before := max(i-1, 0)
	if s.blameFrame(before, blameShare*excess, late) {
		return before
	}
	// Some games read the clock at the end of a frame. The long work and the long interval are then in the same frame,
	// and the next frame is on time.
	nextIsOnTime := i+1 == len(s.window) || !s.window[i+1].isLate
	if s.ownLoop() && nextIsOnTime && s.blameFrame(i, sameFrameBlameShare*excess, late) {
		return i
	}
	late.culprit = outsideTheLoop
	if s.window[before].work() == 0 && s.ownLoop() {
		late.culprit = unknownCulprit
	}
	return before
}

// blameFrame looks for a part of frame i that took at least leastMS longer than usual, and reports whether it found
// one. It tries the zones first, then updates, then rendering. zones.Table.Grown chooses among nested zones.
func (s *stretch) blameFrame(i int, leastMS float32, late *stall) bool {
	f := s.window[i]
	grown, hasGrown := s.grown[f.at]
	switch {
	case hasGrown && grown.TotalMS >= leastMS:
		late.cause = cause{inZone, grown.Path}
		late.culpritMS, late.usualMS = grown.MS, grown.UsualMS
	case f.update >= leastMS && f.update-s.window.usualOf(i, func(f *sample) float32 { return f.update }) >= leastMS:
		late.culprit = inUpdates
		late.culpritMS = f.update
	case f.render >= leastMS && f.render-s.window.usualOf(i, func(f *sample) float32 { return f.render }) >= leastMS:
		late.culprit = inRendering
		late.culpritMS = f.render
	default:
		return false
	}
	return true
}

// blameSamples blames a stall on its stack samples, if they account for at least half of the extra time. It reports
// whether they do.
func (s *stretch) blameSamples(i int, late *stall) bool {
	lost := s.lost[s.window[max(i-1, 0)].at]
	if lost == nil || lost.Total() < blameShare*float64(s.window[i].interval-late.typical) || s.sampledStalls == mostSampledStalls {
		return false
	}
	s.sampledStalls++
	late.lost = lost
	late.culprit = inSampledStacks
	if lost.IsMachinesFault(late.typical) {
		late.culprit = onMachine
	}
	return true
}

// blameProcessor blames a stall in a capture on the GPU, the CPU or the display. The GPU or the CPU is blamed if its
// time grew by half of the stall's extra time, in this frame, the next, or the queuedFrames before. The GPU is tested
// first, because a game that waits for the GPU can look busy on the CPU too. The display is blamed if the presents were
// on time.
func (w frames) blameProcessor(i int, late *stall) {
	// A CPU or GPU time that is often this long without a stall proves nothing. So growth is measured from the 80th
	// percentile of the nearby frames.
	const oftenShare = 0.8
	leastMS := blameShare * (w[i].interval - late.typical)
	var isInDoubt bool
	grew := func(field func(*sample) float32) bool {
		nearby := w.sortedAround(i, field)
		late.usualMS = float32(quantile.Median(nearby))
		late.culpritMS = 0
		for _, f := range w.around(i, queuedFrames, 1) {
			late.culpritMS = max(late.culpritMS, field(&f))
		}
		isInDoubt = isInDoubt || late.culpritMS-late.usualMS >= leastMS
		return late.culpritMS-float32(quantile.Of(nearby, oftenShare)) >= leastMS
	}
	ownTime := func(f *sample) float32 { return f.read }
	queuedMS := stat.Mean(w.around(i, queuedFrames, 0).times(ownTime, math.MaxFloat32), nil)
	switch {
	case grew(func(f *sample) float32 { return f.gpu }):
		late.culprit = onGPU
	case grew(func(f *sample) float32 { return f.cpu }):
		late.culprit = onCPU
	case late.isDisplayTime && !isInDoubt && queuedMS <= onTimeRatio*stat.Mean(w.sortedAround(i, ownTime), nil):
		late.culprit = onDisplay
	default:
		late.culprit = unknownCulprit
	}
}
