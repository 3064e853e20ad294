package check

import (
	"math"
	"slices"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// runOf has its change at the second row.
func runOf(series ...probe.Series) run {
	r := run{rate: probe.ReferenceRate, duration: 1}
	r.Series = series
	for row := range series[0].Values {
		r.Times = append(r.Times, float64(row-1)/probe.ReferenceRate)
	}
	return r
}

func seriesOf(key string, index int, values ...float64) probe.Series {
	return probe.Series{SeriesID: probe.SeriesID{Key: key, Index: index}, Values: values}
}

func TestATrailStaysWithItsThing(t *testing.T) {
	none := math.NaN()
	for name, c := range map[string]struct {
		run  run
		want []float64 // This is the trail of the first series.
	}{
		"it came to its series just before the change": {
			runOf(seriesOf("a", 0, 900, 11, 12), seriesOf("b", 0, 10, 901, 902)),
			[]float64{10, 11, 12},
		},
		"it hops as the list shifts, while another passes by": {
			runOf(seriesOf("a", 0, 100, 100, 900), seriesOf("b", 0, 103, 104, 120), seriesOf("c", 0, none, none, 105)),
			[]float64{100, 100, 120},
		},
		"its new series has no other coordinate": {
			runOf(seriesOf("a", 0, 10, 11, 900), seriesOf("a", 1, 30, 30, 70), seriesOf("b", 0, none, none, 12)),
			[]float64{10, 11, 12},
		},
	} {
		if trails, _ := c.run.trails([]int{0, 1}); !slices.Equal(trails[0].Values, c.want) {
			t.Errorf("%s: got %v, want %v", name, trails[0].Values, c.want)
		}
	}
}
