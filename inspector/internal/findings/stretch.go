package findings

import (
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// sample is what the rules need of a frame. Times are in ms.
type sample struct {
	interval, dropped, judder, update, render, step float32
	updates                                         int32
	collected                                       bool
}

// stretch is frames with the same settings.
type stretch struct {
	place       int64
	first, last loopcore.Frame
	frames      []sample
	settings    loopcore.Settings
	known       bool // the settings are
	params      map[string]float64
	displayHz   float64

	elapsed, dropped time.Duration
	updates          int64
	fallsBehind      int  // frames that left more in the accumulator than the last
	stepped          bool // some frame gave its step

	before, watches []loopcore.Watch // at its start, and at its end
	blewUp          string           // the first watch to do so
	blewUpAt        int
	typicals        []float32
}

// blownUp is the growth in energy that no stable integrator reaches.
const blownUp = 1000

func (s *stretch) add(r *loopcore.Report) {
	ms := func(d time.Duration) float32 { return float32(float64(d) / 1e6) }
	s.frames = append(s.frames, sample{
		ms(r.Interval), ms(r.Dropped), ms(r.Judder), ms(r.Update), ms(r.Render), float32(r.Step * 1000),
		r.Updates, r.Flags&loopcore.Collected != 0,
	})
	if r.Held > s.last.Held {
		s.fallsBehind++
	}
	s.last, s.elapsed, s.dropped, s.updates = r.Frame, s.elapsed+r.Interval, s.dropped+r.Dropped, s.updates+int64(r.Updates)
	s.watches, s.stepped = append(s.watches[:0], r.Watches...), s.stepped || r.Step > 0
	for i := 0; i < len(r.Watches) && s.blewUp == ""; i++ {
		if w := &r.Watches[i]; !(math.Abs(w.Value) <= math.MaxFloat64) || w.Value > blownUp && w.Name == "energy_ratio" {
			s.blewUp, s.blewUpAt = w.Name, len(s.frames)-1
		}
	}
}

func (s *stretch) captured() bool { return s.first.Flags&loopcore.Captured != 0 }
func (s *stretch) ownLoop() bool  { return s.first.Flags&loopcore.OwnLoop != 0 }
func (s *stretch) blended() bool  { return s.last.Flags&loopcore.Blended != 0 }
func (s *stretch) fps() float64   { return float64(len(s.frames)) / s.elapsed.Seconds() }

// tells reports whether the frames hold enough for a rule. A capture has only
// times, and a game that speaks the protocol itself may leave out its step.
func (s *stretch) tells(id string) bool {
	if s.captured() {
		return id == "hitch"
	}
	return s.stepped || !slices.Contains([]string{"spiral", "frame-dependent", "flutter", "beat"}, id)
}

// realStep is the real time that one update covers, in ms.
func (s *stretch) realStep() float64 { return s.last.Step * s.last.Slow * 1000 }

func lookup(watches []loopcore.Watch, name string) (float64, bool) {
	if i := slices.IndexFunc(watches, func(w loopcore.Watch) bool { return w.Name == name }); i >= 0 {
		return watches[i].Value, true
	}
	return 0, false
}

// grew returns by how much a watch rose in the stretch.
func (s *stretch) grew(name string) float64 {
	before, _ := lookup(s.before, name)
	now, _ := lookup(s.watches, name)
	return now - before
}

// costs returns the mean of an update, and the median of a render.
func (s *stretch) costs() (update, render time.Duration) {
	var total float64
	renders := make([]float32, len(s.frames))
	for i, f := range s.frames {
		total, renders[i] = total+float64(f.update), f.render
	}
	slices.Sort(renders)
	return time.Duration(total * 1e6 / float64(max(s.updates, 1))), time.Duration(renders[len(renders)/2] * 1e6)
}

// whole makes a finding that concerns the end of the stretch.
func (s *stretch) whole(weight float64, evidence, cause string) *Finding {
	return &Finding{Evidence: evidence, Cause: cause, From: int64(max(len(s.frames)-120, 0)), To: int64(len(s.frames) - 1), weight: weight}
}
