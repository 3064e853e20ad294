package findings

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
)

// This file finds where one stall's time went.

const (
	// A culprit has taken at least mostOfIt of the time by which the frame was late.
	mostOfIt = 0.5
	// The late frame's own work is blamed only for nearly all of it, as it may only be catching up.
	nearlyAllOfIt = 0.8
	// A driver queues up to three frames, so a slow one may be shown, or hold a present up, that much later.
	queuedFrames = 3
	// Presents are on time if they come, on average, within so many times the mean of those around.
	onTimeRatio = 1.1
	// A frame that allocates so many times the usual has brought its collection on itself.
	farMoreAllocated = 20
	// mostSampledStalls bounds the memory of a stretch. Later stalls are blamed on their zones.
	mostSampledStalls = 5000
)

// newStall describes a late frame of the window.
func (s *stretch) newStall(i int) stall {
	f := s.window[i]
	late := stall{lateFrame: s.first.Index + int64(f.at), typical: f.typical, dropped: f.dropped, excuse: f.excuse}
	late.untilCollection = math.MaxFloat32
	late.isOfDisplay = math.Abs(float64(f.interval-f.read)) > 1 // A smaller difference is rounded away in the text.
	late.MS = math.Round(float64(f.interval)*1000) / 1000
	// A capture's frame time is the frame's own. A loop reads the clock as a frame starts, so its time is the last frame's.
	slow := i
	if s.captured() {
		s.window.blameProcessor(i, &late)
	} else {
		slow = s.blameWork(i, &late)
		if s.blameSamples(i, &late) {
			slow = max(i-1, 0)
		}
		late.untilCollection = s.window.untilCollection(slow)
		late.allocatesFar = s.window[slow].allocated > farMoreAllocated*s.window.usualOf(i, func(f *sample) float32 { return f.allocated })
	}
	late.Frame = s.first.Index + int64(s.window[slow].at)
	late.Position = s.position + int64(s.window[slow].at)
	late.TimeS = f.startS()
	return late
}

// blameWork returns the frame of the window that took the time.
func (s *stretch) blameWork(i int, late *stall) (slow int) {
	excess := s.window[i].interval - late.typical
	before := max(i-1, 0)
	if s.blameFrame(before, mostOfIt*excess, late) {
		return before
	}
	// Some games read the clock as a frame ends. Then the next frame is on time, though this one's work was long.
	nextIsOnTime := i+1 == len(s.window) || !s.window[i+1].isLate
	if s.ownLoop() && nextIsOnTime && s.blameFrame(i, nearlyAllOfIt*excess, late) {
		return i
	}
	late.culprit = outsideTheLoop
	if s.window[before].work() == 0 && s.ownLoop() {
		late.culprit = unknownCulprit
	}
	return before
}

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

// blameSamples gives a stall its sampled cause, if its stacks account for most of the lost time.
func (s *stretch) blameSamples(i int, late *stall) bool {
	lost := s.lost[s.window[max(i-1, 0)].at]
	if lost == nil || lost.Total() < mostOfIt*float64(s.window[i].interval-late.typical) || s.sampledStalls == mostSampledStalls {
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

// blameProcessor asks the GPU first, as a game that waits for it may seem busy too.
func (w frames) blameProcessor(i int, late *stall) {
	// A time that often gets as long without a stall is no evidence, so it must pass this share of its neighbours.
	const oftenShare = 0.8
	leastMS := mostOfIt * (w[i].interval - late.typical)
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
	case late.isOfDisplay && !isInDoubt && queuedMS <= onTimeRatio*stat.Mean(w.sortedAround(i, ownTime), nil):
		late.culprit = onDisplay
	default:
		late.culprit = unknownCulprit
	}
}
