package chart

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// historyOf takes frame times in ms. A negative one is the first after a change of settings.
func historyOf(times ...[]float64) *loopcore.History {
	h := new(loopcore.History)
	for i, ms := range slices.Concat(times...) {
		f := loopcore.Frame{Index: int64(i + 1), Idle: time.Duration(ms * 1e6).Abs(), Flags: loopcore.Captured}
		if ms < 0 {
			f.Flags |= loopcore.Changed
		}
		h.Append(&loopcore.Report{Frame: f})
	}
	return h
}

func TestFramesAreGradedByTheTargetThatTheyHad(t *testing.T) {
	at60 := slices.Repeat([]float64{16.7}, 5)
	for _, c := range []struct {
		name    string
		history *loopcore.History
		budget  time.Duration
		marks   []Mark
		want    string
	}{
		{"a missed refresh, a stall and noise", historyOf(at60, []float64{33.3, 100, 21}), 0, []Mark{{Position: 6}}, ".....LS."},
		{"always over the budget", historyOf(at60), time.Second / 144, nil, "LLLLL"},
		{"slow throughout", historyOf([]float64{100, 100, 100}), 0, nil, "LLL"},
		{"a higher cap since", historyOf(at60, []float64{-7, 7, 14}), time.Second / 144, nil, ".......L"},
	} {
		view := Timeline{Marks: c.marks}
		view.Layout(c.history, 800)
		view.gradeColumns(c.budget)
		var got []byte
		for _, col := range view.columns {
			got = append(got, ".LS"[col.grade])
		}
		if string(got) != c.want {
			t.Errorf("%s: %s, want %s", c.name, got, c.want)
		}
	}
}

func TestADragIsLabelledWithItsLastValue(t *testing.T) {
	var h loopcore.History
	for i := range 200 {
		r := loopcore.Report{Frame: loopcore.Frame{Index: int64(i + 1), Interval: time.Second / 60}}
		if isDragged := i >= 20 && i <= 80 && i%4 == 0; isDragged || i == 150 {
			r.Flags = loopcore.Changed
			r.Events = []loopcore.Event{{Kind: loopcore.EventSetting, Name: fmt.Sprint("slow=", i)}}
		}
		h.Append(&r)
	}
	var view Timeline
	c := &loopcore.Canvas{Width: 900, Height: 200}
	view.Layout(&h, c.Width)
	view.FrameTimes(c, "", 0, 30)
	var labels []string
	for _, s := range c.Shapes {
		if strings.HasPrefix(s.Text, "slow") {
			labels = append(labels, s.Text)
		}
	}
	if !slices.Equal(labels, []string{"slow=150", "slow=80"}) {
		t.Error(labels)
	}
}
