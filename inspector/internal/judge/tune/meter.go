package tune

import (
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// rounding allows for game times that are rounded to whole nanoseconds.
const rounding = time.Microsecond

// meter measures one run.
//
// An input can come at any moment. The next frame that updates takes it in, and
// it shows in the first frame that has drawn all of that update: the same one,
// unless drawing interpolates. Latency runs to the end of that frame's work.
type meter struct {
	frames, overruns int
	work, dropped    time.Duration
	judder           float64
	last             loopcore.Frame

	polled  loopcore.Frame // It is the last frame whose update took input in.
	waiting []inputs
	shown   []showing
}

// inputs is all that came from one time to another, and the game time that shows them.
type inputs struct {
	after             int64 // It is the index of the frame at from.
	from, to, shownAt time.Duration
}

// showing is the wait of some inputs, which lasted from one frame to another.
type showing struct {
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
	if r.Updates > 0 {
		firstStep := (r.Game - m.last.Game) / time.Duration(r.Updates)
		m.waiting = append(m.waiting, inputs{after: m.polled.Index, from: m.polled.Display, to: r.Display, shownAt: m.last.Game + firstStep})
		m.polled = r.Frame
	}
	for len(m.waiting) > 0 && r.Shown+rounding >= m.waiting[0].shownAt {
		in := m.waiting[0]
		spanMS := float64(in.to-in.from) / 1e6
		// On average an input comes halfway through the span.
		waitMS := spanMS/2 + float64(r.Display+r.Work()-in.to)/1e6
		m.shown = append(m.shown, showing{after: in.after, in: r.Index, spanMS: float32(spanMS), waitMS: float32(waitMS)})
		m.waiting = slices.Delete(m.waiting, 0, 1)
	}
	m.last = r.Frame
}

// measures leaves out of the latency the inputs that waited through these stalls.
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
	if len(stalls) > 0 { // Time that a stall dropped asked for no work.
		running -= float64(m.dropped)
	}
	latency := roundedRatio(wait, covered)
	if covered == 0 { // Nothing ever showed.
		latency = roundedRatio(elapsed, 1e6)
	}
	return Measures{
		JudderMS:       roundedRatio(m.judder/1e6, float64(m.frames-1)),
		LatencyMS:      latency,
		CPUPercent:     roundedRatio(100*float64(m.work), running),
		LostPercent:    roundedRatio(100*float64(m.dropped), elapsed),
		OverrunPercent: roundedRatio(100*float64(m.overruns), float64(m.frames)),
		Findings:       []string{},
	}
}

// roundedRatio returns a / b to three decimals. It is finite even if b is 0.
func roundedRatio(a, b float64) float64 { return math.Round(a/max(b, 1e-9)*1000) / 1000 }
