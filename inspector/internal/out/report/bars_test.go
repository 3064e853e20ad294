package report

import (
	"regexp"
	"strings"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/judge/check"
)

var svgText = regexp.MustCompile(`>([^<]+)</text>`)

// wantTexts checks all the text of a graph, at both widths.
func wantTexts(t *testing.T, g graph, want string) {
	t.Helper()
	for _, svg := range []string{string(g.Wide), string(g.Narrow)} {
		var texts []string
		for _, match := range svgText.FindAllStringSubmatch(svg, -1) {
			texts = append(texts, match[1])
		}
		if got := strings.Join(texts, "|"); got != want || g.Caption == "" {
			t.Errorf("got  %s\nwant %s\nwith the caption %q", got, want, g.Caption)
		}
	}
}

func TestEachSpeedBarNamesItsThingAndItsDisplay(t *testing.T) {
	graphs := speedGraphs(check.Table{Rates: []float64{30, 60, 144}, Rows: []check.Row{
		{Label: check.FramesLabel, Cells: []check.Cell{{Text: "30.0"}, {Text: "60.0"}, {Text: "144.0"}}},
		{Label: "speed of Clouds", Cells: []check.Cell{{Text: "unknown"}, {Text: "x1.00"}, {Text: "x2.40", IsWrong: true}}},
		{Label: "speed of Hills", Cells: []check.Cell{{Text: "x1.00"}, {Text: "x1.00"}, {Text: "x1.00"}}},
	}})
	wantTexts(t, graphs[0], "Speed of Clouds|30 Hz|unknown|60 Hz|x1.00|144 Hz|x2.40|Speed of Hills|all displays|x1.00")
}

func TestEachBarOfADistributionHasItsTimesAndItsCount(t *testing.T) {
	s := scale{fromMS: 8, binMS: 2, bins: 6}
	before := named{"Before: ", &graphData{scale: s, counts: []int64{0, 123456, 0, 0, 0, 1}, over: 2}}
	after := named{"After: ", &graphData{scale: s, counts: []int64{0, 7, 0, 0, 0, 0}}}
	wantTexts(t, distribution(before, after),
		"Before: Frames by frame time|10 to 12 ms|123456 frames|12 to 18 ms|0 frames|18 to 20 ms|1 frame|over 20 ms|2 frames|"+
			"After: Frames by frame time|10 to 12 ms|7 frames|12 to 18 ms|0 frames|18 to 20 ms|0 frames|over 20 ms|0 frames")
}
