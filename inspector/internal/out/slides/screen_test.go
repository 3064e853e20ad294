package slides

import (
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

func TestEachRefreshIsNamedForWhatItShows(t *testing.T) {
	// A frame of 22 ms misses every other refresh, tears three in four, or gets a refresh of its own.
	for sync, want := range map[string]map[string]int{"vsync": {"new": 2, "again": 2}, "off": {"torn": 3, "new": 1}, "vrr": {"new": 3}} {
		setup := lanes.Setup{Games: lanes.Scenes()}.With(loopcore.Patch{"refresh": "60", "render_cost": "22ms", "sync": sync})
		specs, err := setup.Specs()
		if err != nil {
			t.Fatal(err)
		}
		lane := &source.Lane{Status: loopcore.Status{Settings: specs[0].Settings}}
		if err := setup.Model(t.Context(), specs[0], time.Second, lane.History.Append); err != nil {
			t.Fatal(err)
		}
		c := &loopcore.Canvas{Width: 4 * screenPitch, Height: screenHeight}
		screen(c, []*source.Lane{lane})
		var words []string
		for _, shape := range c.Shapes {
			words = append(words, shape.Text)
		}
		for _, word := range []string{"new", "again", "torn"} {
			if got := strings.Count(strings.Join(words, " "), word); got != want[word] {
				t.Errorf("with sync %s, %d refreshes are %s, want %d", sync, got, word, want[word])
			}
		}
	}
}
