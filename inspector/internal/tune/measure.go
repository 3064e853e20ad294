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
	patch["refresh"] = strconv.FormatFloat(refresh, 'f', -1, 64)
	model := findings.Model{Setup: o.Setup, Length: length}
	if o.Setup.Frames != nil {
		model.Length = loopcore.Forever
	}
	var m meter
	outcome, err := model.Run(ctx, patch, m.add)
	cell := Cell{refresh, m.measures()}
	for _, f := range outcome.Findings {
		seen := f.ID == "beat" || f.ID == "flutter" // by a player, and a server has none
		if excused := f.ID == "hitch" && o.stallsGiven() || seen && o.Server; !excused {
			cell.Findings = append(cell.Findings, f.ID)
		}
	}
	if o.Server {
		cell.JudderMS = 0
	}
	return cell, err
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

	polled        time.Duration // when an update last took input in
	waiting       []inputs
	wait, covered float64 // ms x ms, and ms
}

// inputs is all that came from one time to another, and the game time that shows them.
type inputs struct{ from, to, shownAt time.Duration }

func (m *meter) add(r *loopcore.Report) {
	m.frames, m.work, m.dropped, m.judder = m.frames+1, m.work+m.last.Work(), m.dropped+r.Dropped, m.judder+float64(r.Judder.Abs())
	if r.Work().Seconds() > r.Step*r.Slow {
		m.overruns++
	}
	if r.Updates > 0 {
		m.waiting = append(m.waiting, inputs{m.polled, r.Display, m.last.Game + (r.Game-m.last.Game)/time.Duration(r.Updates)})
		m.polled = r.Display
	}
	const rounding = time.Microsecond
	for len(m.waiting) > 0 && r.Shown+rounding >= m.waiting[0].shownAt {
		in := m.waiting[0]
		span := float64(in.to-in.from) / 1e6
		m.wait, m.covered = m.wait+span*(span/2+float64(r.Display+r.Work()-in.to)/1e6), m.covered+span
		m.waiting = slices.Delete(m.waiting, 0, 1)
	}
	m.last = r.Frame
}

func (m *meter) measures() Measures {
	per := func(a, b float64) float64 { return math.Round(a/max(b, 1e-9)*1000) / 1000 }
	elapsed := float64(m.last.Display)
	latency := per(m.wait, m.covered)
	if m.covered == 0 { // nothing ever showed
		latency = per(elapsed, 1e6)
	}
	return Measures{
		JudderMS: per(m.judder/1e6, float64(m.frames-1)), LatencyMS: latency,
		CPUPercent: per(100*float64(m.work), elapsed), LostPercent: per(100*float64(m.dropped), elapsed),
		OverrunPercent: per(100*float64(m.overruns), float64(m.frames)), Findings: []string{},
	}
}
