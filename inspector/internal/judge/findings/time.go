package findings

import (
	"cmp"
	"fmt"
	"math"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

// These rules are about time that is lost, or comes at the wrong rate.

const (
	// speedTolerance is how far the game's speed may be off. A short run is allowed
	// speedSlackSteps too, as it may start and end in the middle of a step.
	speedTolerance  = 0.02
	speedSlackSteps = 2
	// wholeStepShare is the mean share of a step under which semi-fixed is cutting its steps short.
	wholeStepShare = 0.98
	// A step follows the frames if it changes in one frame of changingOneIn, and spareChanges more.
	changingOneIn = 4
	spareChanges  = 2

	// Lost time is reported from this share of real time, and this many frames.
	lostShare  = 0.005
	lostFrames = 3
	// An accumulator always holds a little, so it must grow by both of these.
	owedMS    = 100
	owedSteps = 4

	// A simple cap is at fault if it gets under this share of the rate that it could.
	capShare = 0.98
	// onRefresh, in refreshes, allows for the rounding of a time that is on the display's grid.
	onRefresh = 1e-6
	// capDelayRefreshes is past what the cap can add to a frame, which is up to one refresh.
	capDelayRefreshes = 2
)

func oneDecimal[F float32 | float64](v F) string { return readable.Rounded(float64(v), 1) }

func percent(share float64) string { return readable.Rounded(share*100, 1) + "%" }

// followsFrames reports whether updates take their length from the frames.
func (s *stretch) followsFrames() bool {
	if !s.settingsKnown {
		return s.stepChanges > s.frames/changingOneIn+spareChanges
	}
	wholeSteps := float64(s.updates) * s.step
	ran := (s.last.Game - s.first.Game).Seconds() + float64(s.first.Updates)*s.first.Step
	cutShort := ran < wholeStepShare*wholeSteps
	return s.kind().NoStep || s.kind().CutsSteps && cutShort
}

func frameDependent(s *stretch) *Finding {
	givenMS := readable.MS(s.elapsed - s.dropped)
	if s.frames < fewestFrames || givenMS <= 0 {
		return nil
	}
	if s.followsFrames() {
		return variableStep(s, givenMS)
	}
	ranMS := float64(s.timedUpdates()) * s.realStep()
	// The time that stalls take is the hitch's.
	for _, late := range s.stalls {
		givenMS -= max(late.MS-float64(late.typical+late.dropped), 0)
	}
	tolerance := max(speedTolerance*givenMS, speedSlackSteps*s.realStep())
	if s.notLockstep || math.Abs(ranMS-givenMS) < tolerance {
		return nil
	}
	speed := ranMS / givenMS
	f := s.findingAtEnd(1+math.Abs(speed-1), "Each frame runs one update whatever the clock says, so the game's speed follows the frame rate.")
	f.Title = fmt.Sprintf("The game runs at %s times its speed at %.0f fps", readable.Rounded(speed, 2), s.fps())
	f.Evidence = fmt.Sprintf("The game runs at %s times its proper speed, at %s fps.", readable.Rounded(speed, 2), oneDecimal(s.fps()))
	return f
}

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
		// What a stall drops belongs to the hitch.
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

func lostTime(s *stretch) *Finding {
	if s.loss.frames < lostFrames || s.loss.lostMS/readable.MS(s.elapsed) < lostShare {
		return cmp.Or(owedTime(s), silentLoss(s))
	}
	describe := func(t *totals) string {
		share := t.lostMS / t.elapsedMS
		return fmt.Sprintf("%s of real time was dropped, in %s, so the game runs at %s of its speed.",
			percent(share), readable.Count(t.droppingFrames, "frame"), percent(1-share))
	}
	return &Finding{
		Cause:    "Ordinary frames need more updates, or more time, than the loop allows one frame.",
		From:     int64(s.loss.first),
		To:       int64(s.loss.last),
		weight:   s.loss.lostMS,
		describe: describe,
	}
}

// owedTime looks for a loop that drops nothing, but ends most frames further behind.
func owedTime(s *stretch) *Finding {
	owed := readable.MS(s.last.Held-s.first.Held) * s.slow
	share := owed / readable.MS(s.elapsed)
	owesMuch := owed >= max(owedMS, owedSteps*s.realStep()) && share >= lostShare
	mostlyBehind := s.framesBehind >= max(s.frames/2, lostFrames)
	if !owesMuch || !mostlyBehind {
		return nil
	}
	f := s.findingAtEnd(owed, "Ordinary frames need more updates than the loop allows one frame.")
	f.Evidence = fmt.Sprintf("The accumulator has grown by %s ms, so the game runs at %s of its speed.", oneDecimal(owed), percent(1-share))
	return f
}

// capTally sums up the frames that only a simple cap held back.
type capTally struct {
	frames    int
	elapsedMS float64
}

// capRates returns the display's rate, and the frame rate that the cap could get on it.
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

func capAliasing(s *stretch) *Finding {
	if s.frames < fewestFrames || s.capped.frames < s.frames/2 {
		return nil
	}
	displayHz, wantedFPS := capRates(s)
	refreshes := s.last.Display.Seconds() * displayHz
	if s.displayHz == 0 && math.Abs(refreshes-math.Round(refreshes)) > onRefresh {
		return nil // The chances came from an engine or a file, at a rate that the frames don't tell.
	}
	gotFPS := float64(s.capped.frames) * 1000 / s.capped.elapsedMS
	if gotFPS > capShare*wantedFPS {
		return nil
	}
	f := s.findingAtEnd(wantedFPS/gotFPS, "The cap starts its wait afresh at each frame, so every wait is rounded up to a whole refresh.")
	f.Title = fmt.Sprintf("The frame cap gives too few frames at %s Hz", readable.Rounded(displayHz, 2))
	f.Evidence = fmt.Sprintf("A cap of %s fps gives %s fps on a %s Hz display.", oneDecimal(s.last.FPS), oneDecimal(gotFPS), readable.Rounded(displayHz, 2))
	return f
}
