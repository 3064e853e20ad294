package summary

import (
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/loopcore"
)

// ofPage sums up 600 frames of 20 ms. change may alter each of them first.
func ofPage(t *testing.T, change func(*loopcore.Report)) Summary {
	var tally Tally
	for i := range int64(600) {
		r := loopcore.Report{Frame: loopcore.Frame{Index: i + 1, Interval: 20 * time.Millisecond, Slow: 1, Flags: loopcore.OwnLoop}}
		if i == 0 {
			r.Flags |= loopcore.Restarted
		}
		change(&r)
		tally.Add(&r)
	}
	return tally.Summary(t.Context(), findings.Subject{})
}

func TestSlowMotionIsNamedBesideTheFiguresThatItChanges(t *testing.T) {
	s := ofPage(t, func(r *loopcore.Report) {
		if r.Index > 580 {
			r.Slow = 20
			r.Interval *= 20
		}
	})
	if text := strings.Join(s.Describe(), " "); s.FrameMS.P99 != 400 || !strings.Contains(text, "Slow motion was on for 8.0 s") {
		t.Errorf("p99 is %v ms: %s", s.FrameMS.P99, text)
	}
}

func TestTheTimeBeforeAPageDrawsIsInNoFigure(t *testing.T) {
	s := ofPage(t, func(r *loopcore.Report) {
		if r.Index <= 200 {
			r.Watches = []loopcore.Watch{{Name: motion.LoadingWatch, Value: 1}}
		}
		if r.Index == 100 || r.Index == 201 {
			r.Interval = time.Second
		}
	})
	if s.FPS != 50 || s.FrameMS.Max != 20 || s.Runs != 0 || len(s.Findings) > 0 {
		t.Errorf("%v fps, a longest frame of %v ms, %d runs, and the findings %v", s.FPS, s.FrameMS.Max, s.Runs, s.Findings)
	}
}

func TestASlowRunHasOneFrameRate(t *testing.T) {
	s := ofPage(t, func(r *loopcore.Report) {
		r.Interval = 43 * time.Millisecond
		if r.Index%100 == 0 {
			r.Interval = 5 * time.Second
		}
	})
	if want := "The game is slow: even its usual frames are too long for 60 fps."; len(s.Texts) != 1 || s.Texts[0] != want {
		t.Errorf("at %.1f fps, the notes are %q", s.FPS, s.Texts)
	}
}
