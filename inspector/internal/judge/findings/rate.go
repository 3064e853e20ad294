package findings

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/pacing"
)

// These rules use present times, not display times.

const (
	// A slowdown must last at least slowdownMS, and make frames at least slowdownRatio times as long.
	slowdownMS    = 15_000
	slowdownRatio = 1.12
	// The time is cut into slowdownParts. In at least half of them, the frame time must grow by risingShare of the
	// total rise.
	slowdownParts = 12
	risingShare   = 0.035
	// No single increase may exceed suddenStep of the total rise. All decreases together may not exceed fallingShare of
	// it.
	suddenStep   = 0.35
	fallingShare = 0.1
)

// roundedCaps maps a frame time in whole ms to the frame cap that gives it when rounded. It leaves out 7 ms, because
// people choose 143 fps on purpose for a 144 Hz display.
var roundedCaps = map[float64]float64{4: 240, 6: 144, 8: 120, 11: 90, 13: 75, 16: 60, 17: 60, 33: 30}

// slowdown reports frames that get at least 12% longer, in many small steps, over 15 s or more.
func slowdown(s *stretch) *Finding {
	if len(s.rates.Bins) == 0 {
		return nil
	}
	bins := slices.MaxFunc(s.rates.Bins.Levels(), func(a, b pacing.Bins) int { return len(a) - len(b) })
	if len(bins) < 2*slowdownParts || bins.LengthMS() < slowdownMS {
		return nil
	}
	var parts [slowdownParts]float64
	for i := range parts {
		parts[i] = bins[i*len(bins)/slowdownParts : (i+1)*len(bins)/slowdownParts].UsualMS()
	}
	rise := parts[slowdownParts-1] - parts[0]
	// Each median represents the middle of its part. So extrapolate by half a part, to the start and the end.
	startMS := parts[0] - max(parts[1]-parts[0], 0)/2
	endMS := parts[slowdownParts-1] + max(parts[slowdownParts-1]-parts[slowdownParts-2], 0)/2
	if rise <= 0 || endMS < slowdownRatio*startMS || !risesSteadily(parts[:], rise) {
		return nil
	}
	return &Finding{
		Evidence: fmt.Sprintf("The frame rate falls from %.0f to %.0f fps over %.0f s, a little at a time.", 1000/startMS, 1000/endMS, bins.LengthMS()/1000),
		Cause:    "The frame times do not show why. Objects may be piling up, the scene may be getting busier, or the machine may be getting hot.",
		From:     int64(bins[0].First), To: int64(bins[len(bins)-1].First), weight: endMS / startMS,
	}
}

func risesSteadily(parts []float64, rise float64) bool {
	var rising int
	var fall float64
	for i := 1; i < len(parts); i++ {
		step := (parts[i] - parts[i-1]) / rise
		if step > suddenStep {
			return false
		}
		if step >= risingShare {
			rising++
		}
		fall += max(-step, 0)
	}
	return 2*rising >= len(parts) && fall <= fallingShare
}

// capRounding reports a game in which half of the frames steadily take one of the times in roundedCaps, within 0.15%.
func capRounding(s *stretch) *Finding {
	// If the GPU is always busy, the GPU limits the frame rate, not a cap.
	if len(s.rates.Bins) == 0 || !s.ownLoop() && !s.captured() || s.slow != 1 || s.load.IsGPUFull() {
		return nil
	}
	wholeMS := s.rates.Bins.WholeMS()
	meant, isRounded := roundedCaps[wholeMS]
	got := 1000 / wholeMS
	if wasAskedFor := math.Abs(s.last.FPS-got) < 0.1; !isRounded || wasAskedFor {
		return nil
	}
	f := s.findingAtEnd(1, fmt.Sprintf("A cap of %.0f fps should wait 1000 / %.0f ms for each frame, but the wait is rounded to whole milliseconds.", meant, meant))
	f.Title = fmt.Sprintf("The cap of %.0f fps is rounded to %.0f ms a frame", meant, wholeMS)
	f.Evidence = fmt.Sprintf("Frames take %.0f ms each, which is %s fps. A %.0f Hz display would skip or repeat a frame every %s s.",
		wholeMS, oneDecimal(got), meant, readable.Rounded(1/math.Abs(got-meant), 2))
	return f
}
