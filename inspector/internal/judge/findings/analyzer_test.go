package findings

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

// modelled judges a minute of a run in parts of a length, and returns all that it found.
func modelled(t *testing.T, settings string, partLength int) (texts []string) {
	setup := lanes.Setup{Games: lanes.Scenes()}
	for pair := range strings.FieldsSeq(settings) {
		key, value, _ := strings.Cut(pair, "=")
		setup = setup.With(loopcore.Patch{key: value})
	}
	specs, err := setup.Specs()
	if err != nil {
		t.Fatal(err)
	}
	a := NewAnalyzer(setup, specs[0])
	a.partLength = partLength
	if err := setup.Model(t.Context(), specs[0], time.Minute, a.Add); err != nil {
		t.Fatal(err)
	}
	if held := len(a.open.window); held > partLength+2*contextLength {
		t.Errorf("%s: %d frames are held", settings, held)
	}
	for _, f := range a.Findings() {
		texts = append(texts, fmt.Sprintln(f.ID, f.Evidence, f.Cause, f.First, f.Last, f.Focus))
	}
	return texts
}

func TestARunInPartsIsJudgedAsAWhole(t *testing.T) {
	for id, problem := range problems {
		settings := "refresh=144 " + problem(144, 55)
		whole := modelled(t, settings, defaultPartLength)
		if id != "" && len(whole) == 0 {
			t.Errorf("%s has no finding", settings)
		}
		for _, length := range []int{blockLength, 20 * blockLength} {
			if parts := modelled(t, settings, length); !slices.Equal(parts, whole) {
				t.Errorf("%s in parts of %d:\n%v, want\n%v", settings, length, parts, whole)
			}
		}
	}
}

// judged returns the findings of a steady game with its own loop, after edit has changed each frame.
func judged(frames int64, edit func(*loopcore.Report)) []Finding {
	var a Analyzer
	for i := int64(1); i <= frames; i++ {
		r := loopcore.Report{Frame: loopcore.Frame{
			Index: i, Interval: 25 * time.Millisecond, Updates: 1, Step: 0.025, Slow: 1, Flags: loopcore.OwnLoop,
		}}
		edit(&r)
		a.Add(&r)
	}
	return a.Findings()
}

func TestCountsCoverEveryStretch(t *testing.T) {
	for _, flag := range []loopcore.Flags{loopcore.Gap, loopcore.Changed} {
		found := judged(1000, func(r *loopcore.Report) {
			if r.Index == 1 {
				r.Flags |= loopcore.Restarted
			}
			if r.Index%300 == 0 {
				r.Flags |= flag
			}
			if r.Index%100 == 50 {
				r.Interval = 125 * time.Millisecond
				r.Dropped = 100 * time.Millisecond
			}
			r.Watches = []loopcore.Watch{{Name: "shots", Value: float64(r.Index)}, {Name: "tunnelled", Value: float64(r.Index / 100)}}
		})
		text := fmt.Sprint(summaries(found))
		for _, want := range []string{"10 stalls", "In all, 1", "10 of 1000 shots"} {
			if !strings.Contains(text, want) {
				t.Errorf("flag %d: %s lacks %q", flag, text, want)
			}
		}
	}
}

func TestAHitchFocusesOnTheFrameThatDidTheWork(t *testing.T) {
	for flags, want := range map[loopcore.Flags]int64{loopcore.OwnLoop: 48, loopcore.Captured: 49} {
		found := judged(1000, func(r *loopcore.Report) {
			r.Flags = flags
			if r.Index == 50 {
				r.Interval *= 4
			}
		})
		if len(found) != 1 || !found[0].IsStall || found[0].Focus != want {
			t.Errorf("flags %d: %+v", flags, found)
		}
	}
}

// beating runs no update in every fifth frame.
func beating(r *loopcore.Report) {
	r.Step = 0.03125
	if r.Index%5 == 0 {
		r.Updates = 0
		r.Judder = -25 * time.Millisecond
	}
}

func TestAlphaWithoutItsFlagIsPointedOut(t *testing.T) {
	for _, alpha := range []float64{0, 0.5} {
		found := judged(200, func(r *loopcore.Report) {
			beating(r)
			r.Alpha = alpha
		})
		if len(found) != 1 || !found[0].OnlyPlayerSees {
			t.Fatal(summaries(found))
		}
		if told := strings.Contains(found[0].Cure(), "add 64 to `flags`"); told != (alpha != 0) {
			t.Errorf("alpha %v: %s", alpha, found[0].Advice)
		}
	}
}

func TestNothingIsReportedFromWhatIsUnknown(t *testing.T) {
	for name, edit := range map[string]func(*loopcore.Report){
		"no times": func(r *loopcore.Report) { r.Interval = 0 },
		"no times, uneven updates": func(r *loopcore.Report) {
			beating(r)
			r.Interval = 0
		},
		"no times, dropped time": func(r *loopcore.Report) {
			r.Interval = 0
			r.Dropped = time.Millisecond
		},
		"no first time": func(r *loopcore.Report) {
			if r.Index == 1 {
				r.Interval = 0
			}
		},
		"only a first time": func(r *loopcore.Report) {
			if r.Index > 1 {
				r.Interval = 0
			}
		},
		"no updates": func(r *loopcore.Report) {
			r.Updates = 0
			r.Step = 0.02 + float64(r.Index%2)/100
		},
		"no step": func(r *loopcore.Report) {
			beating(r)
			r.Judder = 0 // With no step, a game's judder cannot be worked out.
			r.Step = 0
			r.Update = 10 * time.Millisecond
			r.Watches = []loopcore.Watch{{Name: "clock_error_ms", Value: float64(r.Index) / 100}}
		},
		"a late step": func(r *loopcore.Report) {
			r.Update = 10 * time.Millisecond
			if r.Index < 100 {
				r.Step = 0
			}
		},
	} {
		for _, frames := range []int64{1, 2, 10, 200} {
			if found := judged(frames, edit); len(found) > 0 {
				t.Errorf("%s, %d frames: %v", name, frames, summaries(found))
			}
		}
	}
}

func TestStallsAloneMakeNoGameDependOnItsFrames(t *testing.T) {
	found := judged(400, func(r *loopcore.Report) {
		if r.Index%100 == 50 {
			r.Interval *= 10
		}
	})
	if len(found) != 1 || found[0].ID != "hitch" {
		t.Error(summaries(found))
	}
}
