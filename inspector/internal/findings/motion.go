package findings

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/plain"
)

// These rules are about motion that looks uneven although no time is lost.

const (
	visibleJudder = 2   // ms, in one frame
	noisyTimer    = 0.1 // ms, on average
)

// regular reports whether a frame came at about the usual interval.
func (s *stretch) regular(i int) bool {
	typical := s.typical(i)
	return i > 0 && s.frames[i].dropped == 0 && math.Abs(float64(s.frames[i].interval-typical)) < float64(typical)/4
}

func (s *stretch) judder() float64 {
	var sum float64
	for _, f := range s.frames[1:] {
		sum += math.Abs(float64(f.judder))
	}
	return sum / float64(max(len(s.frames)-1, 1))
}

// timerNoise returns the mean error of the regular intervals, in ms, if they
// err as a timer makes them: each giving back what the last one took.
func (s *stretch) timerNoise() float64 {
	var size, power, product, count float64
	for i := 2; i < len(s.frames); i++ {
		if s.regular(i) && s.regular(i-1) {
			e, before := float64(s.frames[i].interval-s.typical(i)), float64(s.frames[i-1].interval-s.typical(i))
			size, power, product, count = size+math.Abs(e), power+e*e, product+e*before, count+1
		}
	}
	if product > -0.3*power {
		return 0
	}
	return size / count
}

// flutter looks for frames that leave the pattern both ways: any real difference
// of rates would push only one way. If updates are rarer than frames, the
// pattern is in the frames from one update to the next.
func flutter(s *stretch) *Finding {
	if s.updates < 16 || s.followsFrames() || s.blended() && s.known && s.settings.Loop == "smooth" {
		return nil
	}
	ratio := float64(s.updates) / float64(len(s.frames))
	sparse, usual := ratio < 0.75, math.Round(ratio)
	if sparse {
		usual = math.Round(1 / ratio)
	}
	over, under, seen := s.offPattern(sparse, usual)
	if pairs := min(over, under); pairs < 3 || pairs < seen/200 || s.realStep() < visibleJudder || s.blended() && s.timerNoise() < noisyTimer {
		return nil
	}
	share := float64(over+under) / float64(seen)
	evidence := fmt.Sprintf("%s of frames run more or fewer updates than the usual %.0f", percent(share), usual)
	if sparse {
		evidence = fmt.Sprintf("%s of updates come a frame early or late, instead of every %.0f frames", percent(share), usual)
	}
	return s.whole(share, fmt.Sprintf("%s. Judder is %s ms.", evidence, plain.Rounded(s.judder(), 2)),
		"Frames and steps line up, so the accumulator rests on a step's edge, and the least noise in the timer tips it either way.")
}

// offPattern counts the values above and below the usual, of those seen.
func (s *stretch) offPattern(sparse bool, usual float64) (over, under, seen int) {
	var gap int
	var shaken float32 // ms; the time just after a stall belongs to the hitch
	for i, f := range s.frames {
		if shaken -= f.interval; s.stalled(i) {
			shaken = min(1000, float32(plain.MS(s.elapsed))/20)
		}
		value, calm := float64(f.updates), shaken <= 0 && s.regular(i)
		if gap++; !calm {
			gap = math.MinInt32
		}
		if sparse {
			value = float64(gap)
		}
		if counts := !sparse && calm || sparse && f.updates > 0 && gap > 0; counts {
			if seen++; value > usual {
				over++
			} else if value < usual {
				under++
			}
		}
		if f.updates > 0 {
			gap = 0
		}
	}
	return over, under, seen
}

func beat(s *stretch) *Finding {
	if s.blended() || len(s.frames) < 8 || s.updates == 0 || s.followsFrames() {
		return nil
	}
	counts := map[int32]int{}
	jolts, latest, counted, elapsed := 0, 0, 0.0, 0.0
	for i, f := range s.frames {
		if i == 0 || f.dropped > 0 || s.stalled(i) {
			continue
		}
		counted, elapsed = counted+1, elapsed+float64(f.interval)
		if counts[f.updates]++; math.Abs(float64(f.judder)) >= visibleJudder {
			jolts, latest = jolts+1, i
		}
	}
	// A loop may take a frame or two to find its feet, which is no beat.
	if len(counts) < 2 || jolts == 0 || jolts < 3 && latest < 8 {
		return nil
	}
	commonest := slices.SortedFunc(maps.Keys(counts), func(a, b int32) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(b, a)) })
	usual, odd := commonest[0], commonest[1]
	runs := plain.Count(odd, "update")
	if odd == 0 {
		runs = "no update"
	}
	oneIn, fps := counted/float64(counts[odd]), 1000*counted/elapsed
	if drift := math.Abs(1000/s.realStep()/fps - float64(usual)); drift > 0 && len(counts) == 2 && math.Abs(1/drift-oneIn) < oneIn {
		oneIn = 1 / drift // the rates give the period better than a short count does
	}
	f := s.whole(s.judder(),
		fmt.Sprintf("One frame in %s runs %s, where the others run %d. Judder is %s ms.", plain.Number(math.Round(oneIn*10)/10), runs, usual, plain.Rounded(s.judder(), 2)),
		fmt.Sprintf("%s Hz steps meet %s Hz frames, and the last update is drawn as it is.", plain.Rounded(1000/s.realStep(), 2), plain.Rounded(fps, 2)))
	f.From, f.To = int64(max(latest-60, 0)), int64(latest)
	return f
}
