package findings

import (
	"fmt"
	"math"

	"github.com/loopscope/loopscope/inspector/internal/out/readable"
)

// This rule is for a game whose judder is measured from what it draws.

const (
	// leastMeasuredFrames is half a second at 60 fps, which holds several beats of any visible kind.
	leastMeasuredFrames = 30
	// Measured judder is noisy, so a beat needs this share of frames to jolt, and a mean of half a jolt.
	drawnJoltShare = 0.05
	drawnJudderMS  = visibleJudderMS / 2.0
)

// drawnTally sums up the measured frames that came on time.
type drawnTally struct {
	frames, jolts       int
	judderMS, elapsedMS float64
	movesPerSecond      float64 // This is a sum too.
	latestJolt          int
}

func (s *stretch) readDrawn(from, to int) {
	for i := max(from, 1); i < to; i++ {
		f := s.window[i]
		// A late frame spoils the motion around it too, but that is the stall's doing.
		if f.movesPerSecond == 0 || s.stalled(i) || s.stalled(i-1) {
			continue
		}
		judder := math.Abs(float64(f.judder)) / s.slow
		s.drawn.frames++
		s.drawn.judderMS += judder
		s.drawn.elapsedMS += float64(f.interval) / s.slow
		s.drawn.movesPerSecond += float64(f.movesPerSecond)
		if judder >= visibleJudderMS {
			s.drawn.jolts++
			s.drawn.latestJolt = s.windowStart + i
		}
	}
}

func drawnBeat(s *stretch) *Finding {
	d := &s.drawn
	frames := float64(d.frames)
	if d.frames < leastMeasuredFrames || float64(d.jolts) < drawnJoltShare*frames || d.judderMS < drawnJudderMS*frames {
		return nil
	}
	judder := d.judderMS / frames * s.slow
	return &Finding{
		Evidence: fmt.Sprintf("Things move %.0f times a second, in %.0f frames. Judder is %s ms, as measured from what is drawn.",
			d.movesPerSecond/frames, 1000*frames/d.elapsedMS, readable.Rounded(judder, 2)),
		Cause:  "The game moves things in steps of its own, which do not line up with its frames, and draws the last step as it is.",
		From:   int64(max(d.latestJolt-framesBeforeJolt, 0)),
		To:     int64(d.latestJolt),
		weight: judder,
	}
}
