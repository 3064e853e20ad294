package loopcore

import (
	"testing"
	"time"
)

func TestTheMarginFollowsHowLateTheSystemWakesUs(t *testing.T) {
	const us = time.Microsecond
	var m margin
	for _, c := range []struct {
		what  string
		late  time.Duration
		times int
		want  time.Duration
	}{
		{"at first", 60 * us, 1, widestMargin},
		{"on an idle system", 60 * us, fewestWakeUps, 60 * us},
		{"after two stalls", time.Second, 2, 60 * us},
		{"under some load", 150 * us, 1, 150 * us},
		{"under a heavy load", time.Second, 1, widestMargin},
		{"once that has passed", 40 * us, rememberedWakeUps, 40 * us},
	} {
		for range c.times {
			m.learn(c.late)
		}
		if m.length() != c.want {
			t.Errorf("%s, it is %v, want %v", c.what, m.length(), c.want)
		}
	}
}
