package motion_test

import (
	"math"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
)

// steppedOn144 is a thing that moves so many whole pixels in each 60 Hz step, drawn at the next refresh of 144 Hz.
func steppedOn144(t *testing.T, pixels float64) motion.Measure {
	var s motion.Series
	for step := range 120 {
		s.Times = append(s.Times, math.Ceil(float64(step)*144/60-1e-9)/144)
		s.Values = append(s.Values, pixels*float64(step))
	}
	m, ok := s.MeanMeasure(0)
	if !ok {
		t.Fatal("it was not measured")
	}
	return m
}

func TestSlowThingsDoNotHideTheJudderOfQuickOnes(t *testing.T) {
	slow, quick := steppedOn144(t, 2), steppedOn144(t, 10)
	// Three steps in five wait 2 refreshes, and two wait 3. They are off by 2.78 and by 4.17 ms.
	const judder = 0.00333
	for want, measures := range map[float64][]motion.Measure{
		judder: {slow, slow, slow, slow, slow, quick, quick, quick},
		0:      {slow, slow, slow, slow, slow, quick},
	} {
		if got, _ := motion.MedianMeasure(motion.WithoutTheTooSlow(measures)); math.Abs(got.Judder-want) > 0.0001 {
			t.Errorf("%d things have a judder of %v, want %v", len(measures), got.Judder, want)
		}
	}
}
