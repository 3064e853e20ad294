package slides

import (
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/loopcore/timestep"
)

func TestLanesThatDifferInTheirStepAreLabelledWithTheirUpdates(t *testing.T) {
	reading := source.Reading{FPS: 60, UPS: 50, Speed: 1}
	all := []*source.Lane{{}, {}}
	if got := NotesOn(reading, all)[1].Text; got != "60.0 fps" {
		t.Errorf("with one step, it says %q", got)
	}
	all[1].Status.Settings.Step = timestep.Hz(50)
	if got := NotesOn(reading, all)[1].Text; got != "50.0 updates a second" {
		t.Errorf("with two steps, it says %q", got)
	}
}
