package findings

import (
	"fmt"
	"math"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
)

// The rules in this file read the watches of a camera that moves once per frame, whichever loop the game uses.

const (
	watchGap        = "gap_percent"
	watchDoubledGap = "gap_at_double_fps_percent"
	watchShake      = "shake_px"

	// Two gaps count as different if they differ by gapShare of the larger gap, and by leastGapPercent. Rounding errors
	// are far smaller than either.
	gapShare        = 0.01
	leastGapPercent = 1e-4
	// visibleShakePX is a mean over all frames. It equals a shake of one pixel in every fourth frame.
	visibleShakePX = 0.25
)

// cameraFollowsFrames reports frame-dependent if the camera's smoothing gives a different result at twice the frame
// rate. That is so if the watches gap_percent and gap_at_double_fps_percent differ by 1%.
func cameraFollowsFrames(s *stretch) *Finding {
	gap, hasGap := watchValue(s.watches, watchGap)
	doubled, hasDoubled := watchValue(s.watches, watchDoubledGap)
	tolerance := max(gapShare*math.Abs(gap), gapShare*math.Abs(doubled), leastGapPercent)
	differs := math.Abs(gap-doubled) > tolerance
	if !hasGap || !hasDoubled || !differs {
		return nil
	}
	f := s.findingAtEnd(1, "The camera's smoothing is right at one frame rate only. In each frame, the camera should move 1 - (1 - follow)^(60 * dt) of the distance to its target.")
	f.Title = "The camera's smoothing depends on the frame rate"
	f.Evidence = fmt.Sprintf("At %s fps, the camera still has %.3g%% of the way to go 0.5 s after its target jumps. At twice that frame rate it would have %.3g%%.",
		oneDecimal(s.fps()), gap, doubled)
	return f
}

// cameraShake reports beat if the watch shake_px reaches visibleShakePX. The shake comes from a player that moves once
// per update, followed by a camera that moves once per frame.
func cameraShake(s *stretch) *Finding {
	shake, _ := watchValue(s.watches, watchShake)
	stepsMeetFrames := s.step > 0 && s.notLockstep && !s.hasVariableStep()
	if !finite(shake) || shake < visibleShakePX || !stepsMeetFrames {
		return nil
	}
	f := s.findingAtEnd(shake, fmt.Sprintf("The camera moves in each frame, at %s fps, but the player only in each update, at %s Hz.",
		oneDecimal(s.fps()), readable.Rounded(1000/s.realStep(), 2)))
	f.Evidence = fmt.Sprintf("The player shakes on screen by %s px a frame.", readable.Rounded(shake, 2))
	if s.blended() {
		f.Evidence += " The judder figure does not show this, because it assumes that everything is drawn with interpolation."
	}
	return f
}

// orCamera tries the camera rule before the general rule, because the camera rule names the fault more exactly.
func orCamera(camera, general func(*stretch) *Finding) func(*stretch) *Finding {
	return func(s *stretch) *Finding {
		if f := camera(s); f != nil {
			return f
		}
		return general(s)
	}
}

// withCameraParam extends cures for a stretch in which the camera rule finds a fault. The result tries the given
// parameter alone first, and then together with each cure.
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
