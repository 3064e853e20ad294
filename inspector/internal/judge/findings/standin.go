package findings

import (
	"math"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/base/spool"
)

// A stand-in is a model of a game, made from the measured times of a stretch's first frames. So each frame's interval
// and render time are saved when the frame leaves the window.

// mostStandInFrames limits the work of trying a fix. It is about two hours at 144 fps.
const mostStandInFrames = 1<<20 + 2*contextLength

// keepForStandIn saves the times of frames that are about to leave the window.
func (s *stretch) keepForStandIn(leaving frames) {
	if s.isTrial || s.captured() {
		return // No fix is tried on a model's frames or on a capture.
	}
	room := mostStandInFrames - s.earlier.Len()
	for _, f := range leaving[:min(len(leaving), room)] {
		s.earlier.Add(int64(math.Float32bits(f.interval)), int64(math.Float32bits(f.render)))
	}
}

func (s *stretch) standInLength() int { return min(s.earlier.Len()+len(s.window), mostStandInFrames) }

// standInFrames yields each frame's interval and its time in rendering, in ms.
func (s *stretch) standInFrames(yield func(interval, render float32) bool) {
	reader := s.earlier.Reader()
	for i := range s.earlier.Len() {
		row := reader.Row(i)
		if !yield(math.Float32frombits(uint32(row[0])), math.Float32frombits(uint32(row[1]))) {
			return
		}
	}
	for _, f := range s.window[:s.standInLength()-s.earlier.Len()] {
		if !yield(f.interval, f.render) {
			return
		}
	}
}

// standInTimes returns the start times of the stand-in's frames, for use as a model's clock.
func (s *stretch) standInTimes() *spool.Times {
	times := new(spool.Times)
	for interval := range s.standInFrames {
		times.Add(times.Last() + time.Duration(float64(interval)*1e6))
	}
	return times
}

// updateCost returns the mean time of one update.
func (s *stretch) updateCost() time.Duration {
	return time.Duration(s.updateMS * 1e6 / float64(max(s.updates, 1)))
}

// renderCost returns the median time that a frame spent rendering.
func (s *stretch) renderCost() time.Duration {
	renders := make([]float64, 0, s.standInLength())
	for _, render := range s.standInFrames {
		renders = append(renders, float64(render))
	}
	if len(renders) == 0 {
		return 0 // No frame of this capture was shown.
	}
	return time.Duration(quantile.Median(renders) * 1e6)
}
