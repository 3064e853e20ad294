package tune

import (
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/latency"
	"github.com/loopscope/loopscope/loopcore"
)

// meter collects the Measures of one modelled run.
type meter struct {
	frames, overruns int
	work, dropped    time.Duration
	judder           float64
	last             loopcore.Frame

	latency latency.Meter
	shown   []inputWait
}

// inputWait is the latency of the inputs that arrived during spanMS. They arrived after the frame with the index
// "after", and were first shown in the frame with the index "in".
type inputWait struct {
	after, in      int64
	spanMS, waitMS float32
}

func (m *meter) add(r *loopcore.Report) {
	m.frames++
	m.work += m.last.Work()
	m.dropped += r.Dropped
	m.judder += float64(r.Judder.Abs())
	if r.Work().Seconds() > r.Step*r.Slow {
		m.overruns++
	}
	m.latency.Add(&r.Frame, func(in *latency.Inputs) {
		m.shown = append(m.shown, inputWait{after: in.After, in: in.ShownIn, spanMS: float32(in.SpanMS), waitMS: float32(in.Wait.Total())})
	})
	m.last = r.Frame
}

// measures returns the run's results. stalls has the sorted indexes of stalled frames that are not the rate's
// fault. Inputs that waited through one of those frames are left out of the latency.
func (m *meter) measures(stalls []int64) Measures {
	var wait, covered float64
	for _, s := range m.shown {
		next, _ := slices.BinarySearch(stalls, s.after+1)
		waitedThroughStall := next < len(stalls) && stalls[next] <= s.in
		if !waitedThroughStall {
			wait += float64(s.spanMS) * float64(s.waitMS)
			covered += float64(s.spanMS)
		}
	}
	if covered == 0 && len(stalls) > 0 {
		return m.measures(nil)
	}
	elapsed := float64(m.last.Display)
	running := elapsed
	if len(stalls) > 0 { // No updates ran for the dropped time, so counting it would understate CPU use.
		running -= float64(m.dropped)
	}
	latencyMS := roundedRatio(wait, covered)
	if covered == 0 { // No input was ever shown, so the latency is at least the whole run.
		latencyMS = roundedRatio(elapsed, 1e6)
	}
	return Measures{
		JudderMS:       roundedRatio(m.judder/1e6, float64(m.frames-1)),
		LatencyMS:      latencyMS,
		CPUPercent:     roundedRatio(100*float64(m.work), running),
		LostPercent:    roundedRatio(100*float64(m.dropped), elapsed),
		OverrunPercent: roundedRatio(100*float64(m.overruns), float64(m.frames)),
		Findings:       []string{},
	}
}

// roundedRatio returns a / b to three decimals. It is finite even if b is 0.
func roundedRatio(a, b float64) float64 { return math.Round(a/max(b, 1e-9)*1000) / 1000 }
