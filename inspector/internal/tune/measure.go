package tune

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/findings"
	"github.com/loopscope/loopscope/loopcore"
)

// Verdict lists what a candidate fails on, or is "fits".
func (c Candidate) Verdict() string {
	if fits(c) {
		return "fits"
	}
	limits := slices.DeleteFunc(slices.Clone(c.Fails), func(s string) bool { return s == "findings" })
	return strings.Join(slices.Concat(c.Findings, limits), ", ")
}

func (o *Options) stallsGiven() bool {
	s, _ := loopcore.Defaults().Apply(o.Setup.Base)
	return o.Setup.Frames != nil || s.Hitch > 0 && s.HitchEvery > 0
}

func (o *Options) measure(ctx context.Context, patch loopcore.Patch, refresh float64) (Cell, error) {
	patch["refresh"], patch["hitch"] = strconv.FormatFloat(refresh, 'f', -1, 64), "0"
	model := findings.Model{Setup: o.Setup, Length: length}
	if o.Setup.Frames != nil {
		model.Setup.Frames, model.Length = o.frames, loopcore.Forever
	}
	var m meter
	outcome, err := model.Run(ctx, patch, m.add)
	if o.frames == nil {
		outcome.Stalls = nil
	}
	cell := Cell{refresh, m.measures(outcome.Stalls)}
	for _, f := range outcome.Findings {
		seen := f.ID == "beat" || f.ID == "flutter" // by a player, and a server has none
		if excused := f.ID == "hitch" && o.frames != nil || seen && o.Server; !excused {
			cell.Findings = append(cell.Findings, f.ID)
		}
	}
	if o.Server {
		cell.JudderMS = 0
	}
	return cell, err
}

// repeated plays a short file over again, for as long as a display is modelled.
func repeated(times []time.Duration) []time.Duration {
	const most = 20000 // frames
	n, all := len(times), slices.Clone(times)
	for n > 0 && len(all) < most && all[len(all)-1] < length {
		for _, t := range all[len(all)-n:] {
			all = append(all, t+times[n-1])
		}
	}
	return all
}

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

	polled  loopcore.Frame // the last whose update took input in
	waiting []inputs
	shown   []showing
}

// inputs is all that came from one time to another, and the game time that shows them.
type inputs struct {
	after             int64 // the index of the frame at from
	from, to, shownAt time.Duration
}

// showing is the wait of some inputs, which lasted from one frame to another.
type showing struct {
	after, in  int64
	span, wait float32 // ms
}

func (m *meter) add(r *loopcore.Report) {
	m.frames, m.work, m.dropped, m.judder = m.frames+1, m.work+m.last.Work(), m.dropped+r.Dropped, m.judder+float64(r.Judder.Abs())
	if r.Work().Seconds() > r.Step*r.Slow {
		m.overruns++
	}
	if r.Updates > 0 {
		m.waiting = append(m.waiting, inputs{m.polled.Index, m.polled.Display, r.Display, m.last.Game + (r.Game-m.last.Game)/time.Duration(r.Updates)})
		m.polled = r.Frame
	}
	const rounding = time.Microsecond
	for len(m.waiting) > 0 && r.Shown+rounding >= m.waiting[0].shownAt {
		in := m.waiting[0]
		span := float64(in.to-in.from) / 1e6
		m.shown = append(m.shown, showing{in.after, r.Index, float32(span), float32(span/2 + float64(r.Display+r.Work()-in.to)/1e6)})
		m.waiting = slices.Delete(m.waiting, 0, 1)
	}
	m.last = r.Frame
}

// measures leaves out of the latency the inputs that waited through these stalls.
func (m *meter) measures(stalls []int64) Measures {
	var wait, covered float64
	for _, s := range m.shown {
		if i, _ := slices.BinarySearch(stalls, s.after+1); i == len(stalls) || stalls[i] > s.in {
			wait, covered = wait+float64(s.span)*float64(s.wait), covered+float64(s.span)
		}
	}
	if covered == 0 && len(stalls) > 0 {
		return m.measures(nil)
	}
	per := func(a, b float64) float64 { return math.Round(a/max(b, 1e-9)*1000) / 1000 }
	elapsed := float64(m.last.Display)
	running := elapsed
	if len(stalls) > 0 { // time that a stall dropped asked for no work
		running -= float64(m.dropped)
	}
	latency := per(wait, covered)
	if covered == 0 { // nothing ever showed
		latency = per(elapsed, 1e6)
	}
	return Measures{
		JudderMS: per(m.judder/1e6, float64(m.frames-1)), LatencyMS: latency,
		CPUPercent: per(100*float64(m.work), running), LostPercent: per(100*float64(m.dropped), elapsed),
		OverrunPercent: per(100*float64(m.overruns), float64(m.frames)), Findings: []string{},
	}
}
