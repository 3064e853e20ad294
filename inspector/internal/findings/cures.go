package findings

import (
	"math"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/timestep"
)

// Each of these lists changes worth trying, the least drastic first.

// Rates are the steps, in Hz, that people choose.
var Rates = []float64{20, 24, 25, 30, 40, 48, 50, 60, 64, 72, 75, 90, 100, 120, 128, 144, 165, 180, 200, 240, 300, 360, 480}

var smoothly = loopcore.Patch{"loop": "smooth", "blend": "interpolate"}

func stepOf(rate float64) loopcore.Patch { return loopcore.Patch{"step": timestep.Hz(rate).String()} }

func ourLoop(*stretch) []loopcore.Patch { return []loopcore.Patch{{"loop": "smooth"}} }

func interpolation(*stretch) []loopcore.Patch {
	return []loopcore.Patch{{"blend": "interpolate"}, smoothly}
}

func param(name, value string) func(*stretch) []loopcore.Patch {
	return func(*stretch) []loopcore.Patch { return []loopcore.Patch{{loopcore.ParamPrefix + name: value}} }
}

func shorterStepOr(name, value string) func(*stretch) []loopcore.Patch {
	return func(s *stretch) (patches []loopcore.Patch) {
		safe, _ := lookup(s.watches, "safe_step_ms")
		for _, rate := range append(Rates[:len(Rates):len(Rates)], 600, 1000, 2000) {
			if 1000/rate < safe*0.999 && len(patches) < 2 {
				patches = append(patches, stepOf(rate))
			}
		}
		other := param(name, value)(s)[0]
		patches = append(patches, other)
		for _, rate := range []float64{120, 480, 2000} {
			patches = append(patches, other.With(stepOf(rate)))
		}
		return patches
	}
}

// longerSteps leave a fifth of the time spare, at the least.
func longerSteps(s *stretch) (patches []loopcore.Patch) {
	update, _ := s.costs()
	for _, rate := range []float64{480, 240, 120, 60, 30, 20, 15, 10, 5, 2, 1} {
		if rate < 1/s.last.Step && update.Seconds()*rate/s.last.Slow < 0.8 && len(patches) < 4 {
			patches = append(patches, stepOf(rate))
		}
	}
	return patches
}

func looserLimits(s *stretch) []loopcore.Patch {
	key, _ := loopcore.LookupKey("max_frame")
	frame := loopcore.Patch{"max_frame": key.Format(min(math.Ceil(max(2/s.fps(), 0.25)*4)/4, key.Max))}
	updates := loopcore.Patch{"max_updates": "0"}
	return append([]loopcore.Patch{updates, frame, updates.With(frame), {"loop": "smooth"}}, longerSteps(s)...)
}
