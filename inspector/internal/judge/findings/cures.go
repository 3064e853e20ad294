package findings

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/timestep"
)

// Each cure function in this file lists changes of settings that are worth trying, with the smallest change first.

// Rates are the update rates that games commonly use, in Hz.
var Rates = []float64{20, 24, 25, 30, 40, 48, 50, 60, 64, 72, 75, 90, 100, 120, 128, 144, 165, 180, 200, 240, 300, 360, 480}

var (
	// extremeRates are tried when none of Rates is safe.
	extremeRates = []float64{600, 1000, 2000}
	// ratesWithParam are tried together with a parameter, in case the parameter alone does not cure the finding.
	ratesWithParam = []float64{120, 480, 2000}
	// fallingRates are tried when updates cost too much.
	fallingRates = []float64{480, 240, 120, 60, 30, 20, 15, 10, 5, 2, 1}
)

const (
	// safeShare keeps a step slightly below the largest safe step.
	safeShare = 0.999
	// busiestShare is the largest fraction of real time that updates may take with a longer step.
	busiestShare = 0.8
	// Trying a step costs one run of the model, so only the nearest few steps are tried.
	shorterStepsTried = 2
	longerStepsTried  = 4
	// A raised max_frame allows framesAllowed frames. It is rounded up to a multiple of maxFrameUnit seconds.
	framesAllowed = 2
	maxFrameUnit  = 0.25
)

var smoothAndInterpolated = loopcore.Patch{"loop": "smooth", "blend": "interpolate"}

func stepOf(rate float64) loopcore.Patch { return loopcore.Patch{"step": timestep.Hz(rate).String()} }

func smoothLoop(*stretch) []loopcore.Patch { return []loopcore.Patch{{"loop": "smooth"}} }

func interpolation(*stretch) []loopcore.Patch {
	return []loopcore.Patch{{"blend": "interpolate"}, smoothAndInterpolated}
}

// otherSync tries other sync and queue settings. It applies only to a run with a modelled display.
func otherSync(s *stretch) []loopcore.Patch {
	if s.last.OnScreen == 0 {
		return nil
	}
	return []loopcore.Patch{{"sync": "vsync", "queue": "1"}, {"sync": "vrr"}}
}

func setParam(name, value string) func(*stretch) []loopcore.Patch {
	return func(*stretch) []loopcore.Patch { return []loopcore.Patch{{loopcore.ParamPrefix + name: value}} }
}

// shorterStepOr tries steps under the watch safe_step_ms, then the given parameter, and then both together.
func shorterStepOr(name, value string) func(*stretch) []loopcore.Patch {
	return func(s *stretch) (patches []loopcore.Patch) {
		safeMS, _ := watchValue(s.watches, watchSafeStep)
		for _, rate := range slices.Concat(Rates, extremeRates) {
			if 1000/rate < safeMS*safeShare && len(patches) < shorterStepsTried {
				patches = append(patches, stepOf(rate))
			}
		}
		param := loopcore.Patch{loopcore.ParamPrefix + name: value}
		patches = append(patches, param)
		for _, rate := range ratesWithParam {
			patches = append(patches, param.With(stepOf(rate)))
		}
		return patches
	}
}

func longerSteps(s *stretch) (patches []loopcore.Patch) {
	update := s.updateCost()
	for _, rate := range fallingRates {
		longer := rate < 1/s.step
		affordable := update.Seconds()*rate/s.slow < busiestShare
		if longer && affordable && len(patches) < longerStepsTried {
			patches = append(patches, stepOf(rate))
		}
	}
	return patches
}

func looserLimits(s *stretch) []loopcore.Patch {
	key, _ := loopcore.LookupKey("max_frame")
	units := math.Ceil(max(framesAllowed/s.fps()/maxFrameUnit, 1))
	longerFrames := loopcore.Patch{"max_frame": key.Format(min(units*maxFrameUnit, key.Max))}
	anyUpdates := loopcore.Patch{"max_updates": "0"}
	limits := []loopcore.Patch{anyUpdates, longerFrames, anyUpdates.With(longerFrames)}
	return slices.Concat(limits, smoothLoop(s), longerSteps(s))
}

// LoopFor returns the settings of a smooth loop that cures a kind of finding. An empty patch means the default
// settings. It returns nil if the smooth loop does not cure that kind.
func LoopFor(id string) loopcore.Patch {
	switch id {
	case FrameDependent, Beat, CapAliasing, LostTime, "flutter", "cap-rounding":
		return loopcore.Patch{}
	case Leap:
		// This is the limit that the finding's advice names.
		return loopcore.Patch{"max_frame": "100ms"}
	}
	return nil
}

// offerLoop sets f.Loop, so that the user is offered a loop to paste. The loop keeps the game's step and frame cap, if
// the frames show them.
func (f *Finding) offerLoop() {
	f.Loop = LoopFor(f.ID)
	s := f.stretch
	if f.Loop == nil || s == nil {
		return
	}
	if step := timestep.Hz(math.Round(1 / s.step)); step != (timestep.Step{}) && !s.hasVariableStep() {
		f.Loop["step"] = step.String()
	}
	f.Loop = f.Loop.With(CapPatch(s.last.FPS)).With(f.Patch)
}
