package findings

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
)

// The rules in this file read watches by name. Any game that reports watches with these names can get the findings.

const (
	watchEnergy         = "energy_ratio"
	watchSafeStep       = "safe_step_ms"
	watchClockError     = "clock_error_ms"
	watchShots          = "shots"
	watchTunnelled      = "tunnelled"
	watchPresses        = "presses"
	watchPressesLost    = "presses_lost"
	watchPressesDoubled = "presses_doubled"
)

// counters are the watches that only rise, unless the game resets them.
var counters = []string{watchShots, watchTunnelled, watchPresses, watchPressesLost, watchPressesDoubled}

const (
	// unstableEnergy is the growth in energy that no stable integrator reaches.
	unstableEnergy = 1000
	// framesBeforeBlowUp is how many frames the finding points at before the blow-up.
	framesBeforeBlowUp = 30
	// truthTolerance is the fraction by which a watch x may differ from true_x, and still count as equal.
	truthTolerance = 0.002
	// A clock drifts if it is off by over driftMS, and by over driftShare of the game time.
	driftMS    = 1
	driftShare = 0.001
)

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

func watchValue(watches []loopcore.Watch, name string) (value float64, ok bool) {
	for _, w := range watches {
		if w.Name == name {
			return w.Value, true
		}
	}
	return 0, false
}

// startingWatches returns the watch values that a stretch's changes are measured from. A counter starts from its value
// in the previous stretch, so that events between the two stretches are counted too.
func startingWatches(before, first []loopcore.Watch) []loopcore.Watch {
	if len(first) == 0 { // The first frame after a gap may have no watches.
		return before
	}
	start := slices.Clone(first)
	for i, w := range start {
		earlier, ok := watchValue(before, w.Name)
		if ok && earlier < w.Value && slices.Contains(counters, w.Name) {
			start[i].Value = earlier
		}
	}
	return start
}

// blowUp records the first watch in a stretch that became infinite or NaN, or showed too much energy.
type blowUp struct {
	watch    string
	isEnergy bool
	at       int // This is the frame's position in the stretch.
}

// noteWatches records the watches of the frame that is being added.
func (s *stretch) noteWatches(watches []loopcore.Watch) {
	if len(watches) == 0 {
		return
	}
	s.watches = append(s.watches[:0], watches...)
	if s.blowUp != nil {
		return
	}
	for _, w := range watches {
		isEnergy := w.Name == watchEnergy
		if !finite(w.Value) || isEnergy && w.Value > unstableEnergy {
			s.blowUp = &blowUp{watch: w.Name, isEnergy: isEnergy, at: s.frames}
			return
		}
	}
}

// change returns by how much a watch moved in the stretch, or 0 if that is not finite.
func (s *stretch) change(name string) float64 {
	before, _ := watchValue(s.startWatches, name)
	now, _ := watchValue(s.watches, name)
	if !finite(now - before) {
		return 0
	}
	return now - before
}

// counted returns by how much a counter rose in the stretch.
func (s *stretch) counted(name string) float64 { return max(s.change(name), 0) }

// matchesTruth reports whether the game has at least one pair of watches like x and true_x, and every pair agrees.
func (s *stretch) matchesTruth() bool {
	pairs := 0
	for _, w := range s.watches {
		truth, ok := watchValue(s.watches, "true_"+w.Name)
		if !ok {
			continue
		}
		agrees := math.Abs(w.Value-truth) <= truthTolerance*math.Abs(truth)
		if !agrees {
			return false
		}
		pairs++
	}
	return pairs > 0
}

// describeSafeStep returns a sentence that compares the step with safe_step_ms. It returns "" if either is unknown.
func (s *stretch) describeSafeStep() string {
	safe, _ := watchValue(s.watches, watchSafeStep)
	if s.step == 0 || safe <= 0 || !finite(safe) {
		return ""
	}
	return fmt.Sprintf(" The step is %s ms, and the largest safe one is %s ms.", readable.Number(s.step*1000), readable.Number(safe))
}

// unstable reports a watch that becomes infinite or NaN, or the watch energy_ratio passing 1000.
func unstable(s *stretch) *Finding {
	if s.blowUp == nil {
		return nil
	}
	what := fmt.Sprintf("%.40q became infinite or NaN", s.blowUp.watch)
	if s.blowUp.isEnergy {
		what = fmt.Sprintf("The energy passed %d times its starting value", unstableEnergy)
	}
	return &Finding{
		Evidence: fmt.Sprintf("%s by frame %d.%s", what, s.first.Index+int64(s.blowUp.at), s.describeSafeStep()),
		Cause:    "Each update overshoots by more than the last, so the error grows without bound.",
		From:     int64(max(s.blowUp.at-framesBeforeBlowUp, 0)),
		To:       int64(s.blowUp.at),
		weight:   1,
	}
}

func countShots(s *stretch, t *totals) {
	t.shots += s.counted(watchShots)
	t.tunnelled += s.counted(watchTunnelled)
}

// tunnelling reports any rise in the watch "tunnelled".
func tunnelling(s *stretch) *Finding {
	through := s.counted(watchTunnelled)
	if through == 0 {
		return nil
	}
	f := s.findingAtEnd(through, "A shot jumps over the whole wall in one update, so no update sees a collision.")
	f.describe = func(t *totals) string {
		return fmt.Sprintf("%.0f of %.0f shots went through.%s", t.tunnelled, max(t.shots, t.tunnelled), s.describeSafeStep())
	}
	return f
}

func countPresses(s *stretch, t *totals) {
	t.presses += s.counted(watchPresses)
	t.pressesLost += s.counted(watchPressesLost)
	t.pressesDoubled += s.counted(watchPressesDoubled)
}

// lostInput reports any rise in the watch presses_lost or presses_doubled.
func lostInput(s *stretch) *Finding {
	misread := s.counted(watchPressesLost) + s.counted(watchPressesDoubled)
	if misread == 0 {
		return nil
	}
	f := s.findingAtEnd(misread, `"Just pressed" lasts for one frame, but a frame may run no update, or several.`)
	f.describe = func(t *totals) string {
		return fmt.Sprintf("Of %.0f presses, %.0f reached no update, and %.0f reached more than one.", t.presses, t.pressesLost, t.pressesDoubled)
	}
	return f
}

func (s *stretch) gameMS() float64 { return readable.MS(s.last.Game - s.first.Game) }

// countDrift sums absolute errors, so that the errors of two stretches cannot cancel out.
func countDrift(s *stretch, t *totals) {
	t.clockErrorMS += math.Abs(s.change(watchClockError))
	t.gameMS += s.gameMS()
}

// drift reports the watch clock_error_ms changing by over 1 ms, and by over 0.1% of the game time.
func drift(s *stretch) *Finding {
	errorMS := s.change(watchClockError)
	if math.Abs(errorMS) <= max(driftMS, driftShare*s.gameMS()) {
		return nil
	}
	f := s.findingAtEnd(math.Abs(errorMS), "The clock's value is too large for its type to add a step exactly, so every addition is rounded.")
	f.Title = "Rounding errors add up in the game's clock"
	f.describe = func(t *totals) string {
		return fmt.Sprintf("The game's clock drifted by %s ms in %s s.", readable.Number(math.Copysign(t.clockErrorMS, errorMS)), oneDecimal(t.gameMS/1000))
	}
	return f
}
