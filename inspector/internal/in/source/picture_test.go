package source

import (
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

func TestAFrameShowsTheLastPictureOrOneFromJustAfterIt(t *testing.T) {
	pictures := map[int64]string{100: "first", 110: "second"}
	var lane Lane
	for position := range int64(200) {
		frame := loopcore.Frame{Index: position + 1, Interval: 20 * time.Millisecond}
		lane.add(&loopcore.Report{Frame: frame, Picture: []byte(pictures[position])})
	}
	for position, want := range map[int64]string{0: "", 90: "first", 108: "first", 109: "second", 199: "second"} {
		if got := string(lane.PictureAt(position)); got != want {
			t.Errorf("position %d shows %q, want %q", position, got, want)
		}
	}
}
