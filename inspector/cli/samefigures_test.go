package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/loopcore"
)

// onView is the figures that a user can compare between the window, the terminal and a report.
type onView struct {
	frames, stalls   int
	fps, p99, judder float64
}

func awaitIn(t *testing.T, s *session.Session, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		s.Poll()
		if time.Now().After(deadline) {
			t.Fatal("never happened: ", what)
		}
	}
}

// figuresIn waits until the newest frame has been judged.
func figuresIn(t *testing.T, s *session.Session) onView {
	awaitIn(t, s, "the judgement", func() bool {
		_, end := s.Run.Lane().History.Bounds()
		return s.Diagnosis.Findings().To == end
	})
	f := s.Run.Lane().Figures()
	return onView{int(f.Frames), len(s.Diagnosis.Stalls()), float64(f.FPS), f.FrameMS.P99, float64(f.JudderMS)}
}

func TestARunHasTheSameFiguresLiveReopenedPrintedAndExported(t *testing.T) {
	t.Parallel()
	s, err := session.New(session.Options{
		Games: lanes.Scenes(), PresetDir: t.TempDir(), Past: loopcore.DefaultPast,
		Flags: loopcore.Patch{"clock": "modelled", "refresh": "60", "jitter": "1ms", "hitch": "80ms", "hitch_every": "7s"},
	})
	must(t, err)
	must(t, s.Start())
	defer func() { must(t, s.Close()) }()
	s.Run.SetSpeed(100)
	playTo := func(tick int64) {
		s.Run.SetBreakpoints(loopcore.Breakpoints{Tick: tick})
		s.Run.Send(loopcore.Resume)
		awaitIn(t, s, "the breakpoint", func() bool {
			lane := s.Run.Lane()
			_, end := lane.History.Bounds()
			return lane.Status.AtBreakpoint && lane.Status.Frame.Tick >= tick && end >= lane.Status.Frame.Index-1
		})
	}
	// Stalls come before a change of settings, and for over a minute after it.
	playTo(1500)
	must(t, s.Settings.Edit(loopcore.Patch{"hitch": "120ms"}))
	playTo(7000)
	live := figuresIn(t, s)
	judgement := s.Diagnosis.Findings()
	sinceChange := slices.DeleteFunc(slices.Clone(s.Diagnosis.Stalls()), func(stall session.Stall) bool { return stall.Position < judgement.From })
	if live.stalls != 16 || judgement.StallCount() != 13 || len(sinceChange) != 13 {
		t.Errorf("the timeline has %d stalls, %d of them since the change, and the findings have %d", live.stalls, len(sinceChange), judgement.StallCount())
	}

	recording, page := filepath.Join(t.TempDir(), "run.lsr"), filepath.Join(t.TempDir(), "run.html")
	for format, path := range map[session.Format]string{session.Recording: recording, session.Report: page} {
		must(t, s.Exports.Write(format, path, false))
		awaitIn(t, s, "the file", func() bool { return !s.Exports.Writing() })
	}
	must(t, s.Files.Open(recording))
	awaitIn(t, s, "the recording", func() bool { return s.Run.About().Complete })
	if reopened := figuresIn(t, s); reopened != live {
		t.Errorf("live %+v, reopened %+v", live, reopened)
	}

	var printed struct {
		Frames   int
		FPS      float64
		FrameMS  struct{ P99 float64 } `json:"frame_ms"`
		Judder   float64               `json:"judder_ms"`
		Findings []struct{ Stalls []any }
	}
	must(t, json.Unmarshal(loopscope(t, "report --json", recording), &printed))
	if got := (onView{printed.Frames, len(printed.Findings[0].Stalls), printed.FPS, printed.FrameMS.P99, printed.Judder}); got != live {
		t.Errorf("live %+v, printed %+v", live, got)
	}

	exported, err := os.ReadFile(page)
	must(t, err)
	words := strings.Join(strings.Fields(string(exported)), " ") // This also replaces the spaces that do not break.
	for _, want := range []string{
		fmt.Sprintf("%d stalls of up to", live.stalls), fmt.Sprintf("%.2f fps", live.fps), fmt.Sprintf("p99 %.2f", live.p99), fmt.Sprintf("%.3f ms", live.judder),
	} {
		if !strings.Contains(words, want) {
			t.Errorf("the report lacks %q", want)
		}
	}
}
