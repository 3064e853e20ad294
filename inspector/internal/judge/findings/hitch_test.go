package findings

import (
	"strings"
	"testing"
)

func TestOnlyStallsThatGrowInARowAreBlamedOnCatchingUp(t *testing.T) {
	for name, c := range map[string]struct {
		lengths []float64
		apart   int64
		want    bool
	}{
		"growing in a row": {[]float64{93, 80, 107, 227, 280, 440, 613}, 1, true},
		"growing, apart":   {[]float64{80, 107, 227, 280, 440, 613}, 30, false},
		"alike in a row":   {[]float64{100, 101, 102, 103, 104, 105}, 1, false},
	} {
		var g group
		for i, ms := range c.lengths {
			g.stalls = append(g.stalls, stall{Stall: Stall{Position: int64(i) * c.apart, MS: ms}})
		}
		_, advice := g.explain(false)
		if strings.Contains(advice, "to catch up") != c.want || strings.Contains(advice, "will not fix") == c.want {
			t.Errorf("%s: %s", name, advice)
		}
	}
}
