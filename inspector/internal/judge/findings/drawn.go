package findings

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

// This rule is for a game whose judder is measured from what it draws.

const (
	// leastMeasuredFrames is half a second at 60 fps, which holds several beats of any visible kind.
	leastMeasuredFrames = 30
	// Measured judder is noisy, so a beat needs this share of frames to jolt, and a mean of half a jolt.
	drawnJoltShare = 0.05
	drawnJudderMS  = visibleJudderMS / 2.0

	// Games step at a rate between these, in Hz. Faster steps cannot be told from noise in the clock.
	slowestStepRate = 10
	fastestStepRate = 130
	// A move is a whole number of steps if it is within this share of one. The speed
	// that it is measured against is itself off by a few percent.
	wholeStepTolerance = 0.12
	// Two equal moves can seem to differ by nearly this share, as each is measured against a speed
	// of its own. In a long frame, that is more than a step.
	unevenMoveShare = 0.15
	// Steps are the cause if this share of the jolts are whole steps. By chance, a quarter are.
	stepJoltShare = 0.7

	// Up to a quarter of a picture's time shows as judder in each frame whose speed is taken across it.
	longPictureMS = 4 * visibleJudderMS
)

// drawnTally sums up the measured frames that came on time.
type drawnTally struct {
	frames, jolts       int
	judderMS, elapsedMS float64
	movesPerSecond      float64 // This is a sum too.
	latestJolt          int
	// unevenMoves counts the frames that moved things a step more or less than the frame before.
	unevenMoves int
	// waits counts the frames before which the game let a refresh pass, as one that draws from a timer does.
	waits    int
	waitedMS float64
	// wholeSteps counts, for each rate, the jolts that moved by a whole number of its steps.
	wholeSteps [fastestStepRate + 1]int
}

// addJolt takes how far the frame moved things, in ms of their speed.
func (d *drawnTally) addJolt(movedMS float64) {
	d.jolts++
	for rate := slowestStepRate; rate <= fastestStepRate; rate++ {
		steps := movedMS * float64(rate) / 1000
		whole := math.Round(steps)
		// A short move is near to none of a long step, but only a frame that repeats is none.
		repeats := movedMS < visibleJudderMS/2.0
		if repeats || whole >= 1 && math.Abs(steps-whole) <= wholeStepTolerance {
			d.wholeSteps[rate]++
		}
	}
}

// joltsAreSteps tells a beat from the uneven moves of a game that reads the clock
// late in each frame. Those are of any size, and interpolation does not cure them.
func (d *drawnTally) joltsAreSteps() bool {
	return float64(slices.Max(d.wholeSteps[:])) >= stepJoltShare*float64(d.jolts)
}

// isSpoiled reports whether a frame's judder may be the doing of a stall, or of a picture that we took.
// Judder is measured against the speed around a frame, so those spoil the frames on both sides of them.
func (w frames) isSpoiled(i int) bool {
	isLongPicture := func(f sample) bool { return f.pictured >= longPictureMS }
	return w[i].pictured > 0 || w.isLateNear(i, motion.LeastSide) || slices.ContainsFunc(w.around(i, motion.LeastSide, motion.LeastSide), isLongPicture)
}

func (d *drawnTally) read(w frames, from, to int, slow float64) {
	for i := from; i < to; i++ {
		f := &w[i]
		if f.movesPerSecond == 0 || w.isSpoiled(i) {
			continue
		}
		judder := math.Abs(float64(f.judder)) / slow
		d.frames++
		d.judderMS += judder
		d.elapsedMS += float64(f.interval) / slow
		d.movesPerSecond += float64(f.movesPerSecond)
		if f.waited > 0 {
			d.waits++
			d.waitedMS += float64(f.waited) / slow
		}
		movedMS := float64(f.interval+f.judder) / slow
		before := w[i-1]
		movedBeforeMS := float64(before.interval+before.judder) / slow
		leastStepMS := max(1000.0/fastestStepRate, unevenMoveShare*movedMS)
		if math.Abs(movedMS-movedBeforeMS) >= leastStepMS {
			d.unevenMoves++
		}
		if judder >= visibleJudderMS {
			d.addJolt(movedMS)
			d.latestJolt = int(f.at)
		}
	}
}

// pattern says how the steps fall among the frames. It is empty for a game that draws
// whenever it may and moves things as far each time. Uneven frames make that judder, but it has no beat.
func (d *drawnTally) pattern() string {
	frames := float64(d.frames)
	often := drawnJoltShare * frames
	frameRate := 1000 * frames / d.elapsedMS
	// A count over a short window is a little off, but nothing moves more often than it is drawn.
	moveRate := min(d.movesPerSecond/frames, frameRate)
	movesAreUneven := float64(d.unevenMoves) >= often
	switch {
	case movesAreUneven && moveRate < (1-drawnJoltShare)*frameRate && float64(d.waits) < often:
		return fmt.Sprintf("Things move %.0f times a second, in %.0f frames.", moveRate, frameRate)
	case movesAreUneven:
		return "Things move a whole step further in some frames than in others."
	case float64(d.waits) >= often:
		return fmt.Sprintf("Things move %.0f times a second, on a display of %.0f Hz.", moveRate, 1000*frames/(d.elapsedMS-d.waitedMS))
	}
	return ""
}

func drawnBeat(s *stretch) *Finding {
	d := &s.drawn
	frames := float64(d.frames)
	if d.frames < leastMeasuredFrames || float64(d.jolts) < drawnJoltShare*frames || d.judderMS < drawnJudderMS*frames {
		return nil
	}
	pattern := d.pattern()
	if pattern == "" || !d.joltsAreSteps() {
		return nil
	}
	judder := d.judderMS / frames * s.slow
	return &Finding{
		Evidence: fmt.Sprintf("%s Apart from stalls, judder is %s ms, as measured from what is drawn.", pattern, readable.Rounded(judder, 2)),
		Cause:    "The game moves things in steps of its own, which do not line up with its frames, and draws the last step as it is.",
		From:     int64(max(d.latestJolt-framesBeforeJolt, 0)),
		To:       int64(d.latestJolt),
		weight:   judder,
	}
}
