package findings

import (
	"fmt"
	"math"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/pacing"
)

// The rules in this file use the game time that a game reports as updated and as shown.

const (
	// judderingShare is the fraction of frames that must be off by visibleJudderMS, for judder to be reported.
	judderingShare = 0.05
	// Frames within stallReach frames of a stall are left out, because the stall causes their errors.
	stallReach = 2
	// A game counts as paused if it runs no update for longer than both pausedMS and pausedSteps steps.
	pausedMS    = 150
	pausedSteps = 4
)

// errorTally sums up the animation errors of the frames that report one and are not near a stall.
type errorTally struct {
	frames, jolts, repeats int
	sumMS                  float64
	latest                 int
	// These count the repeated frames since the last frame that moved, and their total time.
	repeating   int
	repeatingMS float64
}

func (t *errorTally) read(w frames, from, to int) {
	for i := from; i < to; i++ {
		if f := &w[i]; f.hasJudder && !f.isStepped && f.excuse == noExcuse && !w.isLateNear(i, stallReach) {
			t.add(f)
		}
	}
}

func (t *errorTally) add(f *sample) {
	size := math.Abs(float64(f.judder))
	// A frame that moved by under a tenth of its interval counts as a repeat of the previous frame.
	if size >= visibleJudderMS && pacing.IsNear(float64(-f.judder), float64(f.interval), 0.1) {
		t.repeating++
		t.repeatingMS += size
		return
	}
	// If game time stands still for long, as in a menu, the repeats are deliberate and are not counted.
	if t.repeatingMS <= pausedMS {
		t.frames += t.repeating
		t.jolts += t.repeating
		t.repeats += t.repeating
		t.sumMS += t.repeatingMS
	}
	t.repeating, t.repeatingMS = 0, 0
	t.frames++
	t.sumMS += size
	if size >= visibleJudderMS {
		t.jolts++
		t.latest = int(f.at)
	}
}

// judder reports a mean animation error of 2 ms or more, over at least 30 frames, with stalls left out.
func judder(s *stretch) *Finding {
	t := s.errors
	frames := float64(t.frames)
	if t.frames < leastMeasuredFrames || t.sumMS < visibleJudderMS*frames*s.slow || float64(t.jolts) < judderingShare*frames {
		return nil
	}
	// If a game reports its updates and step and does not interpolate, beat and flutter explain its judder better.
	const steps = updateCounts | stepLength
	if s.facts()&steps == steps && !s.blended() {
		return nil
	}
	f := &Finding{
		Evidence: fmt.Sprintf("Apart from stalls, motion is off by %s ms on average, and by %d ms or more in %s of frames.",
			readable.Rounded(t.sumMS/frames, 2), visibleJudderMS, percent(float64(t.jolts)/frames)),
		Cause: "The game's delta time differs from the time that really passes between frames on the display.",
		From:  int64(max(t.latest-framesBeforeJolt, 0)), To: int64(t.latest), weight: t.sumMS / frames,
	}
	switch {
	case float64(t.repeats) >= judderingShare*frames:
		f.Evidence += fmt.Sprintf(" %s of frames repeat the last picture.", percent(float64(t.repeats)/frames))
		f.Cause = "The game moves things less often than it draws, and then by a larger step."
		f.Advice = "Update at the display's rate, or interpolate between the last two updates."
	case float64(s.neverShown) >= judderingShare*float64(s.frames):
		f.Cause = fmt.Sprintf("The game draws more often than the display shows, so %s of its frames are skipped, at uneven intervals.",
			percent(float64(s.neverShown)/float64(s.frames)))
		f.Advice = "Turn vsync on, or cap the game at the display's rate."
	}
	return f
}

// speedTally compares game time with real time, in ms. It leaves out stalls, and the game's own pauses.
type speedTally struct {
	ranMS, givenMS float64
	idleMS         float64 // This is the real time since the last update.
	updates        int
}

func (t *speedTally) read(part frames, slow, stepMS float64) {
	for _, f := range part {
		if f.isLate || f.isStepped || f.excuse != noExcuse {
			continue
		}
		t.idleMS += float64(f.interval - f.dropped)
		if f.ran == 0 {
			continue
		}
		if t.idleMS <= max(pausedMS, pausedSteps*stepMS, 2*float64(f.interval)) {
			t.ranMS += float64(f.ran) * slow
			t.givenMS += t.idleMS
			t.updates++
		}
		t.idleMS = 0
	}
}

// unreportedLoss looks for a game whose own time falls 2% behind real time, although it reports no dropped time.
func unreportedLoss(s *stretch) *Finding {
	t := s.speed
	lostMS := t.givenMS - t.ranMS
	// A game that runs exactly one update in every frame is reported as frame-dependent instead.
	isLockstep := s.updates > 0 && !s.notLockstep && !s.hasVariableStep()
	if t.updates < flutterUpdates || isLockstep || lostMS < max(speedTolerance*t.givenMS, speedSlackSteps*s.realStep()) {
		return nil
	}
	f := s.findingAtEnd(lostMS, "The loop throws time away: it may clear its accumulator after an update, limit the updates in a frame, "+
		"or round the frame's time down. A game that slows its own time on purpose looks the same.")
	f.Evidence = fmt.Sprintf("In %s s of real time the game ran %s s, so it runs at %s of its speed.",
		readable.Rounded(t.givenMS/1000, 2), readable.Rounded(t.ranMS/1000, 2), readable.Rounded(t.ranMS/t.givenMS, 2))
	f.Advice = "Subtract one step from the accumulator after each update, and keep the rest. Keep updating while the accumulator holds a whole step."
	return f
}
