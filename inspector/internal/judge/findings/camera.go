package findings

import (
	"fmt"
	"math"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
)

// These rules read the watches of a camera that moves in each frame, whatever the loop does.

const (
	watchGap        = "gap_percent"
	watchDoubledGap = "gap_at_double_fps_percent"
	watchShake      = "shake_px"

	// Two gaps differ if they are gapShare of the larger apart, and leastGapPercent too.
	// Rounding moves a gap far less than either.
	gapShare        = 0.01
	leastGapPercent = 1e-4
	// visibleShakePX is a mean over all frames, so it is one pixel in every fourth.
	visibleShakePX = 0.25
)

// cameraFollowsFrames looks for smoothing that would end elsewhere at another frame rate.
func cameraFollowsFrames(s *stretch) *Finding {
	gap, hasGap := watchValue(s.watches, watchGap)
	doubled, hasDoubled := watchValue(s.watches, watchDoubledGap)
	tolerance := max(gapShare*math.Abs(gap), gapShare*math.Abs(doubled), leastGapPercent)
	differs := math.Abs(gap-doubled) > tolerance
	if !hasGap || !hasDoubled || !differs {
		return nil
	}
	f := s.findingAtEnd(1, "The camera's smoothing is right at one frame rate only. Each frame should cover 1 - (1 - follow)^(60 dt) of the gap.")
	f.Title = "The camera's smoothing depends on the frame rate"
	f.Evidence = fmt.Sprintf("At %s fps, the camera has %.3g%% of a jump still to cover after 0.5 s. At twice that rate it would have %.3g%%.",
		oneDecimal(s.fps()), gap, doubled)
	return f
}

// cameraShake looks for a player who moves in steps, under a camera that moves in each frame.
func cameraShake(s *stretch) *Finding {
	shake, _ := watchValue(s.watches, watchShake)
	stepsMeetFrames := s.step > 0 && s.notLockstep && !s.followsFrames()
	if !finite(shake) || shake < visibleShakePX || !stepsMeetFrames {
		return nil
	}
	f := s.findingAtEnd(shake, fmt.Sprintf("The camera moves in each frame, at %s fps, but the player only in each update, at %s Hz.",
		oneDecimal(s.fps()), readable.Rounded(1000/s.realStep(), 2)))
	f.Evidence = fmt.Sprintf("The player shakes on screen by %s px a frame.", readable.Rounded(shake, 2))
	if s.blended() {
		f.Evidence += " The figure for judder misses this, as it takes all drawing to use alpha."
	}
	return f
}

// orCamera tries a rule about the camera first, as it names the fault more exactly than the general rule.
func orCamera(camera, general func(*stretch) *Finding) func(*stretch) *Finding {
	return func(s *stretch) *Finding {
		if f := camera(s); f != nil {
			return f
		}
		return general(s)
	}
}

// withCameraParam adds a parameter to each cure, and tries it alone first, if the camera's rule finds its fault.
func withCameraParam(camera func(*stretch) *Finding, name, value string, cures func(*stretch) []loopcore.Patch) func(*stretch) []loopcore.Patch {
	return func(s *stretch) []loopcore.Patch {
		if camera(s) == nil {
			return cures(s)
		}
		param := loopcore.Patch{loopcore.ParamPrefix + name: value}
		patches := []loopcore.Patch{param}
		for _, cure := range cures(s) {
			patches = append(patches, param.With(cure))
		}
		return patches
	}
}
