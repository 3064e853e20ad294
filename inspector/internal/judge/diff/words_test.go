package diff

import "testing"

func TestALargeChangeWithinItsNoiseIsUnclear(t *testing.T) {
	for _, c := range []struct {
		figure Figure
		want   string
	}{
		{Figure{Verdict: Same, ChangePercent: 57}, "unclear"},
		{Figure{Verdict: Same, ChangePercent: 57, isTiny: true}, "same"},
		{Figure{Verdict: Same, ChangePercent: -3}, "same"},
		{Figure{Verdict: Worse, ChangePercent: 57}, "worse"},
	} {
		if got := c.figure.VerdictText(); got != c.want {
			t.Errorf("%+v is %s", c.figure, got)
		}
	}
}
