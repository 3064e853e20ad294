package findings

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

// This file has the beat rule for a game whose judder is measured from the positions that it draws, such as a page. A
// jolt is a frame whose judder is at least visibleJudderMS.

const (
	// leastMeasuredFrames is half a second at 60 fps. Any visible beat repeats several times in that time.
	leastMeasuredFrames = 30
	// Measured judder is noisy. So a beat needs jolts in drawnJoltShare of the frames, and a mean judder of
	// drawnJudderMS.
	drawnJoltShare = 0.05
	drawnJudderMS  = visibleJudderMS / 2.0

	// The search for the game's update rate covers this range, in Hz. Faster steps look the same as timer noise.
	slowestStepRate = 10
	fastestStepRate = 130
	// A move counts as a whole number of steps if it is within wholeStepTolerance steps of a whole number. The
	// tolerance is wide because the measured speed is itself off by a few percent.
	wholeStepTolerance = 0.12
	// Two equal moves can seem to differ by almost unevenMoveShare, because each is measured against a separate
	// estimate of the speed. In a long frame, that error is more than one step.
	unevenMoveShare = 0.15
	// A fixed timestep is blamed if stepJoltShare of the jolts are whole steps. About a quarter would be by chance.
	stepJoltShare = 0.7

	// A screenshot that takes longPictureMS disturbs the nearby frames too. Up to a quarter of its time shows as judder
	// in each frame whose speed estimate spans it.
	longPictureMS = 4 * visibleJudderMS
)

// drawnTally sums up the measured frames that came on time.
type drawnTally struct {
	frames, jolts       int
	judderMS, elapsedMS float64
	movesPerSecond      float64 // This is summed over the frames, like the two fields above.
	latestJolt          int
	// unevenMoves counts the frames that moved things a step more or less than the frame before.
	unevenMoves int
	// waits counts the frames before which the game skipped a refresh, as a game that draws from a timer does.
	waits    int
	waitedMS float64
	// wholeSteps counts, for each rate, the jolts that moved by a whole number of its steps.
	wholeSteps [fastestStepRate + 1]int
}

// addJolt records a jolt. movedMS is how far things moved in the frame, as ms of motion at their usual speed.
func (d *drawnTally) addJolt(movedMS float64) {
	d.jolts++
	for rate := slowestStepRate; rate <= fastestStepRate; rate++ {
		steps := movedMS * float64(rate) / 1000
		whole := math.Round(steps)
		// With a long step, any short move rounds to zero steps. Count zero steps only if things really stood still.
		repeats := movedMS < visibleJudderMS/2.0
		if repeats || whole >= 1 && math.Abs(steps-whole) <= wholeStepTolerance {
			d.wholeSteps[rate]++
		}
	}
}

// joltsAreSteps reports whether most jolts are whole steps at one update rate. A game that reads the clock late in each
// frame also moves unevenly. But its moves have any size, and interpolation does not cure them.
func (d *drawnTally) joltsAreSteps() bool {
	return float64(slices.Max(d.wholeSteps[:])) >= stepJoltShare*float64(d.jolts)
}

// isDisturbed reports whether a stall, or a screenshot that we took, may have caused a frame's judder. Judder is measured
// against the speed in the nearby frames, so a disturbance affects the frames on both sides of it.
func (w frames) isDisturbed(i int) bool {
	isLongPicture := func(f sample) bool { return f.pictured >= longPictureMS }
	return w[i].pictured > 0 || w.isLateNear(i, motion.LeastSide) || slices.ContainsFunc(w.around(i, motion.LeastSide, motion.LeastSide), isLongPicture)
}

func (d *drawnTally) read(w frames, from, to int, slow float64) {
	for i := from; i < to; i++ {
		f := &w[i]
		if f.movesPerSecond == 0 || w.isDisturbed(i) {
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

// pattern describes how the steps fall among the frames, as a sentence for the evidence. It returns "" if the game
// draws at every chance and moves things equally far each time. Uneven frame times make such a game judder, but that is
// not a beat.
func (d *drawnTally) pattern() string {
	frames := float64(d.frames)
	often := drawnJoltShare * frames
	frameRate := 1000 * frames / d.elapsedMS
	// The measured rate is slightly inexact. Clamp it, because nothing moves more often than it is drawn.
	moveRate := min(d.movesPerSecond/frames, frameRate)
	movesAreUneven := float64(d.unevenMoves) >= often
	switch {
	case movesAreUneven && moveRate < (1-drawnJoltShare)*frameRate && float64(d.waits) < often:
		return fmt.Sprintf("Things move %.0f times a second, but the game draws %.0f frames a second.", moveRate, frameRate)
	case movesAreUneven:
		return "Things move a whole step further in some frames than in others."
	case float64(d.waits) >= often:
		return fmt.Sprintf("Things move %.0f times a second, on a display of %.0f Hz.", moveRate, 1000*frames/(d.elapsedMS-d.waitedMS))
	}
	return ""
}

// drawnBeat finds a beat without update counts. It needs 30 measured frames, jolts in 5% of them, and a mean judder of
// 1 ms. Also, 70% of the jolts must be whole steps at one rate from 10 to 130 Hz.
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
		Cause:    "The game updates at a different rate than it draws, and does not interpolate between updates.",
		From:     int64(max(d.latestJolt-framesBeforeJolt, 0)),
		To:       int64(d.latestJolt),
		weight:   judder,
	}
}
