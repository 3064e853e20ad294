package motion_test

import (
	"math"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
)

// trackOf draws some numbers at 60 fps. Their ids count from 0.
func trackOf(frames int, names map[int64]string, draw func(frame float64) []float64) *motion.Track {
	track := new(motion.Track)
	for frame := range frames {
		sample := motion.Sample{Values: draw(float64(frame))}
		for id := range sample.Values {
			sample.IDs = append(sample.IDs, int64(id))
		}
		track.Add(int64(frame), motion.Drawing{Sample: sample, Interval: time.Second / 60, Slow: 1, Names: names})
	}
	return track
}

func TestCombsPartSteppedMotionFromSmoothThroughWrapsAndTurns(t *testing.T) {
	track := trackOf(400, map[int64]string{0: "cloud", 2: "ground"}, func(frame float64) []float64 {
		steps := math.Floor(frame * 50 / 60)
		bouncing := math.Abs(math.Mod(7*frame, 600) - 300)
		spriteSheet := 44 * math.Mod(math.Floor(frame/5), 2)
		return []float64{math.Mod(frame, 90), bouncing, -math.Mod(6*steps, 200), 3 * steps, 2 * steps, spriteSheet, 5}
	})
	for position := int64(64); position < 400; position++ {
		combs := track.Combs(position)
		if len(combs) != 2 || combs[0].Name != "ground" || combs[0].Count != 3 || combs[1].Name != "cloud" || combs[1].Count != 2 {
			t.Fatalf("at %d: %+v", position, combs)
		}
		if len(combs[0].Places) != 64 || len(combs[1].Places) != 64 {
			t.Fatalf("at %d: %+v", position, combs)
		}
		for i := 1; i < 64; i++ {
			frame := position - 63 + int64(i)
			standsStill := combs[0].Places[i] == combs[0].Places[i-1]
			cloudMove := combs[1].Places[i] - combs[1].Places[i-1]
			if standsStill != (frame%6 == 1) || math.Abs(cloudMove-1) > 0.05 {
				t.Fatalf("at %d, frame %d: %+v", position, frame, combs)
			}
		}
	}
}

func TestAThingThatStopsLeavesTheCombsButAFreezeShows(t *testing.T) {
	track := trackOf(100, nil, func(frame float64) []float64 { return []float64{min(frame, 80), min(frame, 95)} })
	if combs := track.Combs(90); len(combs) != 1 || combs[0].Count != 1 || combs[0].Places[63] == combs[0].Places[62] {
		t.Errorf("one has stopped: %+v", combs)
	}
	if combs := track.Combs(99); len(combs) != 1 || combs[0].Places[63] != combs[0].Places[59] {
		t.Errorf("both have stopped: %+v", combs)
	}
}

func TestATrackKeepsOverAMinuteAndNoMore(t *testing.T) {
	const minute = 3600
	track := trackOf(5*minute, nil, func(frame float64) []float64 { return []float64{frame} })
	if track.Combs(4*minute) == nil || track.Combs(minute) != nil || track.Combs(5*minute) != nil || track.Combs(-1) != nil {
		t.Error("it keeps the wrong frames")
	}
}
