package findings

import (
	"cmp"
	"fmt"
	"math"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

// The rules in this file are about a game that loses time, or runs at the wrong rate.

const (
	// speedTolerance is how far the game's speed may be off. An error under speedSlackSteps steps is allowed too,
	// because a short run may start and end in the middle of a step.
	speedTolerance  = 0.02
	speedSlackSteps = 2
	// If the mean update covers under wholeStepShare of a step, the semi-fixed loop is shortening its steps.
	wholeStepShare = 0.98
	// The step counts as variable if it changes more often than once in changingOneIn frames, plus spareChanges.
	changingOneIn = 4
	spareChanges  = 2

	// Lost time is reported if it is at least lostShare of real time, and comes from at least lostFrames frames.
	lostShare  = 0.005
	lostFrames = 3
	// An accumulator always holds a little time. So it must grow by owedMS, and by owedSteps steps, to be reported.
	owedMS    = 100
	owedSteps = 4

	// A simple cap is reported if it gets under capShare of the frame rate that it could get.
	capShare = 0.98
	// onRefresh is the rounding error allowed in a time that falls on a refresh, as a fraction of a refresh.
	onRefresh = 1e-6
	// A cap delays a frame by at most one refresh. A frame that is capDelayRefreshes late has another cause.
	capDelayRefreshes = 2
)

func oneDecimal[F float32 | float64](v F) string { return readable.Rounded(float64(v), 1) }

func percent(share float64) string { return readable.Rounded(share*100, 1) + "%" }

// hasVariableStep reports whether the timestep is variable, so that an update's length depends on the frame time.
func (s *stretch) hasVariableStep() bool {
	if !s.settingsKnown {
		return s.stepChanges > s.frames/changingOneIn+spareChanges
	}
	wholeSteps := float64(s.updates) * s.step
	ran := (s.last.Game - s.first.Game).Seconds() + float64(s.first.Updates)*s.first.Step
	cutShort := ran < wholeStepShare*wholeSteps
	return s.kind().NoStep || s.kind().CutsSteps && cutShort
}

// frameDependent reports a game that runs exactly one update in every frame, if its speed is off by 2%. It also reports
// a variable timestep; see variableStep.
func frameDependent(s *stretch) *Finding {
	givenMS := readable.MS(s.elapsed - s.dropped)
	if s.frames < fewestFrames || givenMS <= 0 {
		return nil
	}
	if s.hasVariableStep() {
		return variableStep(s, givenMS)
	}
	ranMS := float64(s.timedUpdates()) * s.realStep()
	// Leave out the time lost in stalls, which hitch reports.
	for _, late := range s.stalls {
		givenMS -= max(late.MS-float64(late.typical+late.dropped), 0)
	}
	tolerance := max(speedTolerance*givenMS, speedSlackSteps*s.realStep())
	if s.notLockstep || math.Abs(ranMS-givenMS) < tolerance {
		return nil
	}
	speed := ranMS / givenMS
	f := s.findingAtEnd(1+math.Abs(speed-1), "Each frame runs exactly one update, however long the frame is, so the game's speed follows the frame rate.")
	f.Title = fmt.Sprintf("The game runs at %s times its speed at %.0f fps", readable.Rounded(speed, 2), s.fps())
	f.Evidence = fmt.Sprintf("The game runs at %s times its proper speed, at %s fps.", readable.Rounded(speed, 2), oneDecimal(s.fps()))
	return f
}

// variableStep reports a game whose updates use the frame time as their delta time. There is no finding if a pair of
// watches, such as x and true_x, shows that the results are still right.
func variableStep(s *stretch, givenMS float64) *Finding {
	if s.matchesTruth() {
		return nil
	}
	meanMS := givenMS / s.slow / float64(max(s.timedUpdates(), 1))
	f := s.findingAtEnd(1, "The length of an update follows the frame rate, so the game's results differ from one display to the next.")
	f.Title = "The length of an update depends on the frame rate"
	f.Evidence = fmt.Sprintf("Updates last %s ms on average, because frames come at %s fps.", readable.Number(meanMS), oneDecimal(s.fps()))
	return f
}

// lossTally sums up the ordinary frames that dropped time.
type lossTally struct {
	first, last, frames int
	lostMS              float64
}

func (t *lossTally) read(part frames) {
	for _, f := range part {
		// Time that a stall drops is reported by hitch.
		if f.dropped <= 0 || f.isLate {
			continue
		}
		t.first = cmp.Or(t.first, int(f.at))
		t.last = int(f.at)
		t.frames++
		t.lostMS += float64(f.dropped)
	}
}

func countLostTime(s *stretch, t *totals) {
	t.droppingFrames += s.loss.frames
	t.lostMS += s.loss.lostMS
	t.elapsedMS += readable.MS(s.elapsed)
}

// lostTime reports a game that falls behind real time in ordinary frames. Any one of these is enough:
//   - Three or more ordinary frames drop time, and together they drop 0.5% of real time.
//   - Most frames leave the accumulator fuller, and it grows by 0.5% of real time. See owedTime.
//   - The game's own time is 2% behind real time, not counting its stalls and pauses. See unreportedLoss.
func lostTime(s *stretch) *Finding {
	if s.loss.frames < lostFrames || s.loss.lostMS/readable.MS(s.elapsed) < lostShare {
		return cmp.Or(owedTime(s), unreportedLoss(s))
	}
	describe := func(t *totals) string {
		share := t.lostMS / t.elapsedMS
		return fmt.Sprintf("%s of real time was dropped, in %s, so the game runs at %s of its speed.",
			percent(share), readable.Count(t.droppingFrames, "frame"), percent(1-share))
	}
	return &Finding{
		Cause:    "Even normal frames exceed the loop's limit on updates per frame, or its limit on delta time.",
		From:     int64(s.loss.first),
		To:       int64(s.loss.last),
		weight:   s.loss.lostMS,
		describe: describe,
	}
}

// owedTime looks for a loop that drops no time, but whose accumulator grows in most frames.
func owedTime(s *stretch) *Finding {
	owed := readable.MS(s.last.Held-s.first.Held) * s.slow
	share := owed / readable.MS(s.elapsed)
	owesMuch := owed >= max(owedMS, owedSteps*s.realStep()) && share >= lostShare
	mostlyBehind := s.framesBehind >= max(s.frames/2, lostFrames)
	if !owesMuch || !mostlyBehind {
		return nil
	}
	f := s.findingAtEnd(owed, "Even normal frames exceed the loop's limit on updates per frame.")
	f.Evidence = fmt.Sprintf("The accumulator has grown by %s ms, so the game runs at %s of its speed.", oneDecimal(owed), percent(1-share))
	return f
}

// capTally sums up the frames that were delayed by a simple cap, and by nothing else.
type capTally struct {
	frames    int
	elapsedMS float64
}

// capRates returns the refresh rate, and the frame rate that a correct cap would get on that display.
func capRates(s *stretch) (displayHz, wantedFPS float64) {
	displayHz = cmp.Or(s.displayHz, s.settings.Refresh, usualHz)
	return displayHz, min(s.last.FPS/s.slow, displayHz)
}

func (t *capTally) read(s *stretch, from, to int) {
	displayHz, wantedFPS := capRates(s)
	wantedMS := 1000 / wantedFPS
	latestMS := wantedMS + capDelayRefreshes*1000/displayHz
	for i := from; i < to; i++ {
		interval := float64(s.window[i].interval)
		workFits := float64(s.window[i-1].work()) < wantedMS
		if workFits && interval < latestMS {
			t.frames++
			t.elapsedMS += interval
		}
	}
}

// capAliasing reports a loop with a simple cap that gets under 98% of the frame rate that it could get. It needs the
// loop's settings and the refresh rate. So it never applies to an engine's frames, or to a game with its own loop.
func capAliasing(s *stretch) *Finding {
	if s.frames < fewestFrames || s.capped.frames < s.frames/2 {
		return nil
	}
	displayHz, wantedFPS := capRates(s)
	refreshes := s.last.Display.Seconds() * displayHz
	if s.displayHz == 0 && math.Abs(refreshes-math.Round(refreshes)) > onRefresh {
		return nil // An engine or a file timed the frames, and its refresh rate is not known.
	}
	gotFPS := float64(s.capped.frames) * 1000 / s.capped.elapsedMS
	if gotFPS > capShare*wantedFPS {
		return nil
	}
	f := s.findingAtEnd(wantedFPS/gotFPS, "The cap restarts its timer in each frame, so every wait is rounded up to a whole refresh.")
	f.Title = fmt.Sprintf("The frame cap gives too few frames at %s Hz", readable.Rounded(displayHz, 2))
	f.Evidence = fmt.Sprintf("A cap of %s fps gives %s fps on a %s Hz display.", oneDecimal(s.last.FPS), oneDecimal(gotFPS), readable.Rounded(displayHz, 2))
	return f
}
