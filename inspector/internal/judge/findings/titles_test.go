package findings

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// wantShortCard checks what is shown of a finding before its details are unfolded.
func wantShortCard(t *testing.T, f Finding) {
	t.Helper()
	// A card has about 35 letters on a line.
	const longestTitle, longestCure = 70, 140
	if f.Title == TitleOf(f.ID) || len(f.Title) > longestTitle {
		t.Errorf("the title of %s does not say where, or is long: %q", f.ID, f.Title)
	}
	if cure := f.Cure(); len(cure) > longestCure || !strings.HasPrefix(f.Advice, cure) {
		t.Errorf("the cure of %s is %q", f.ID, cure)
	}
}

// stallsInZones makes every 200th frame late, in the zones in turn.
func stallsInZones(names ...string) []Finding {
	var a Analyzer
	var late time.Duration
	for i := range 2000 {
		r := loopcore.Report{Frame: loopcore.Frame{Index: int64(i + 1), Interval: time.Second/60 + late, Slow: 1, Flags: loopcore.OwnLoop}}
		late = 0
		if i%200 == 100 {
			late = 80 * time.Millisecond
			r.Render = late
			r.Zones = []loopcore.Zone{{Name: names[i/200%len(names)], Length: late}}
		}
		a.Add(&r)
	}
	return a.Findings()
}

func TestEachCauseOfStallsHasATitleOfItsOwn(t *testing.T) {
	long := strings.Repeat("x", longestName)
	for _, c := range []struct{ zones, want []string }{
		{[]string{"save. Load", "paths"}, []string{"5 stalls of up to 97 ms in save. Load", "5 stalls of up to 97 ms in paths"}},
		{[]string{long + "1", long + "2"}, []string{"5 stalls of up to 97 ms in " + long + "…", "5 stalls of up to 97 ms in " + long + "…, from frame 301"}},
	} {
		var titles []string
		for _, f := range stallsInZones(c.zones...) {
			titles = append(titles, f.Title)
			if want := "Make that work faster, " + spreadWork; f.Cure() != want {
				t.Errorf("the cure is %q", f.Cure())
			}
		}
		if !slices.Equal(titles, c.want) {
			t.Errorf("%q", titles)
		}
	}
}

func TestOnlyACaptureIsToldToAttach(t *testing.T) {
	g := group{cause: cause{culprit: unknownCulprit}, stalls: []stall{{}}}
	for _, isCapture := range []bool{false, true} {
		if _, advice := g.explain(isCapture); strings.Contains(advice, "attach") != isCapture {
			t.Errorf("for a capture: %v; the advice is %q", isCapture, advice)
		}
	}
}
