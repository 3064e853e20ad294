package check

import "testing"

func TestOnlyASpeedThatNoFaultGivesIsTriedWithNoInput(t *testing.T) {
	for _, c := range []struct {
		refresh, speed float64
		isFarOff       bool
	}{
		// A cured game with a key pressed in its scene has shown these.
		{30, 0.913, false}, {144, 1.254, false}, {240, 1.309, false},
		// These are tied to frames, use the frame's time twice, or are half cured.
		{30, 0.5, true}, {75, 1.25, true}, {144, 2.4, true}, {144, 0.42, true}, {30, 0.71, true}, {144, 1.55, true}, {240, 2, true},
	} {
		d := Display{Refresh: c.refresh, Groups: []Group{{Speed: 1}, {Speed: c.speed}}}
		if d.isFarOff() != c.isFarOff {
			t.Errorf("a speed of %g at %g Hz is far off: %v", c.speed, c.refresh, d.isFarOff())
		}
	}
}
