package check

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// lineRunning runs in each frame from one second up to another.
func lineRunning(line, from, until int) probe.Part {
	slots := probe.SlotAt(time.Second)
	frames := append(make([]uint8, from*slots), slices.Repeat([]uint8{15}, (until-from)*slots)...)
	return probe.Part{PartID: probe.PartID{Line: line}, Frames: frames}
}

func surveyOf(parts ...probe.Part) *probe.Activity {
	survey := &probe.Activity{Parts: parts}
	for _, part := range parts {
		survey.Lines = append(survey.Lines, part.PartID)
	}
	return survey
}

func TestStretchesLeaveNoGapInAPlayOfMinutes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from := time.Duration(rapid.IntRange(0, 60_000).Draw(t, "from")) * time.Millisecond
		length := time.Duration(rapid.IntRange(1, 200_000).Draw(t, "length")) * time.Millisecond
		stretches := pageStretches(surveyOf(lineRunning(1, 0, 300)), from, from+length, DefaultDuration)
		if length < 45*time.Second && rapid.Bool().Draw(t, "is a program") {
			stretches = programStretches(from, from+length, DefaultDuration)
		}
		slices.SortFunc(stretches, func(a, b stretch) int { return int(a.from - b.from) })
		reached := max(from, AfterInput)
		for _, s := range stretches {
			if s.from > reached+probe.Slot || s.start < max(s.from, probe.Lead) || s.start+s.duration > s.until || s.until-s.from > longestStretch+probe.Slot {
				t.Fatalf("%+v follows %v", s, reached)
			}
			reached = max(reached, s.until)
		}
		if reached < from+length-probe.Slot {
			t.Fatalf("they end at %v", reached)
		}
	})
}

func TestALongPlaysStretchesGoWhereSomethingNewRuns(t *testing.T) {
	survey := surveyOf(lineRunning(1, 0, 600), lineRunning(2, 103, 110), lineRunning(3, 103, 110), lineRunning(4, 580, 584))
	var drawnAt []time.Duration
	for _, s := range pageStretches(survey, 0, 10*time.Minute, DefaultDuration) {
		if !s.skipsDrawing {
			drawnAt = append(drawnAt, s.start.Round(time.Second))
		}
	}
	if want := []time.Duration{103 * time.Second, 580 * time.Second}; !slices.Equal(drawnAt, want) {
		t.Errorf("what is drawn is compared at %v, and not at %v", drawnAt, want)
	}
}

func TestAProgramsShortRecordingIsJudgedWhileItsKeyIsHeld(t *testing.T) {
	script := probe.Script{{At: 2 * time.Second, Action: probe.KeyDown}, {At: 5 * time.Second, Action: probe.KeyUp}}
	c := playCheck{script: script, options: Options{Refreshes: []time.Duration{0}, Duration: DefaultDuration}}
	_, err := c.plan(t.Context())
	isHeld := func(s stretch) bool { return s.start >= script[0].At && s.start < script[1].At }
	if err != nil || !slices.ContainsFunc(c.stretches, isHeld) {
		t.Errorf("the stretches are %+v, with %v", c.stretches, err)
	}
}
