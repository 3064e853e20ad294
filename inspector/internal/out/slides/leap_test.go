package slides

import (
	"slices"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

func TestTheLeapTellsWhatACapKeepsOfAStall(t *testing.T) {
	for _, c := range []struct {
		limit  string
		length time.Duration
		want   []string
	}{
		{"60s", time.Second, []string{"No stall yet"}},
		{"60s", 6 * time.Second, []string{"jumps by 2000 ms of movement"}},
		{"100ms", 6 * time.Second, []string{"thrown away: 1900 ms", "jumps by 100 ms of movement"}},
	} {
		patch := loopcore.Patch{"loop": "variable", "refresh": "60", "hitch": "2s", "hitch_every": "3s", "max_frame": c.limit}
		setup := lanes.Setup{Games: lanes.Scenes()}.With(patch)
		specs, err := setup.Specs()
		if err != nil {
			t.Fatal(err)
		}
		lane := new(source.Lane)
		err = setup.Model(t.Context(), specs[0], c.length, func(r *loopcore.Report) {
			lane.History.Append(r)
			lane.Status.Frame = r.Frame
		})
		if err != nil {
			t.Fatal(err)
		}
		canvas := &loopcore.Canvas{Width: 440, Height: 130}
		leap(canvas, []*source.Lane{lane})
		var labels []string
		for _, shape := range canvas.Shapes {
			if shape.Text != "" {
				labels = append(labels, shape.Text)
			}
		}
		if !slices.Equal(labels[1:], c.want) {
			t.Errorf("%+v: the labels are %q", c, labels)
		}
	}
}
