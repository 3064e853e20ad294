package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/testneeds"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/remote"
	"github.com/loopscope/loopscope/loopcore/scenes"
)

func helloFrom(name string) string {
	return fmt.Sprintf(`{"type":"hello","version":1,"name":%q}`, name)
}

// framesAt60 makes a message of frames. Fields gives what follows a frame's times.
func framesAt60(first, last int, fields func(n int) string) string {
	var frames []string
	for n := first; n <= last; n++ {
		frames = append(frames, fmt.Sprintf(`{"frame":%d,"time_ns":%d,"interval_ns":16666667,%s}`, n, n*16666667, fields(n)))
	}
	return `{"type":"frames","frames":[` + strings.Join(frames, ",") + `]}`
}

func oneUpdateEach(n int) string { return fmt.Sprintf(`"updates":1,"tick":%d,"update_ns":2000000`, n) }

func stepsAt50(n int) string {
	return fmt.Sprintf(`"updates":%d,"tick":%d,"step_s":0.02`, n*5/6-(n-1)*5/6, n*5/6)
}

// play is a game that says all this, and leaves.
func (in *inspector) play(messages ...string) {
	game := in.dial()
	game.send(messages...)
	game.leave()
}

func TestTheProtocolsLeastFramesGiveNoFindingAndSilenceIsAHang(t *testing.T) {
	testneeds.Interrupt(t)
	t.Parallel()
	path := filepath.Join(t.TempDir(), "run.lsr")
	in := startInspector(t, "--record", path)
	in.dial().send(helloFrom("page"), framesAt60(1, 600, oneUpdateEach))
	in.await("stopped sending frames")
	must(t, in.cmd.Process.Signal(os.Interrupt))
	o := in.wait()
	if o.Frames != 600 || len(o.Findings) > 0 || o.status != 1 || !strings.Contains(o.complaints, "the game hangs") {
		t.Errorf("%+v", o)
	}
	if title := figures(t, "report", path).Application; title != "page" {
		t.Errorf("the recording is of %q", title)
	}
}

func TestAStepIsEnoughToFindABeatInAGameThatConnectsLate(t *testing.T) {
	t.Parallel()
	in := startInspector(t)
	in.play(helloFrom("page"), framesAt60(6001, 6600, stepsAt50))
	o := in.finish()
	near(t, "game time", o.Game, 10)
	near(t, "judder", o.Judder, 50.0/9)
	if len(o.Findings) != 1 || o.Findings[0].ID != "beat" || o.Findings[0].Fix != nil {
		t.Errorf("%+v", o.Findings)
	}
}

func TestWhatAGameLeavesOutIsUnknownAndNotZero(t *testing.T) {
	t.Parallel()
	in := startInspector(t)
	in.play(helloFrom("page"), `{"type":"frames","frames":[{"time_ns":5e9},{"time_ns":5.02e9},{"time_ns":5.04e9}]}`)
	o := in.finish()
	var fields map[string]any
	must(t, json.Unmarshal(in.out.Bytes(), &fields))
	for _, name := range []string{"updates", "ups", "game_s", "judder_ms", "update_ms"} {
		if value, present := fields[name]; !present || value != nil {
			t.Errorf("%s is %v", name, value)
		}
	}
	if o.Frames != 3 || o.FPS != 50 || o.FrameMS["min"] != 20 {
		t.Errorf("%+v", o)
	}
}

func TestAGuardThatJudgedNothingFails(t *testing.T) {
	t.Parallel()
	for want, messages := range map[string][]string{
		"sent no frame":             {helloFrom("idle")},
		"protocol version 2":        {`{"type":"hello","version":2}`},
		"was refused":               {helloFrom("broken"), framesAt60(1, 60, oneUpdateEach), `{"type":"frames","frames":[{"frame":0}]}`},
		"no frame has a frame time": {helloFrom("timeless"), `{"type":"frames","frames":[{"frame":1},{"frame":2}]}`},
	} {
		in := startInspector(t, "--fail-on", "any")
		in.play(messages...)
		if o := in.finish(); o.status != 1 || !strings.Contains(o.complaints, want) {
			t.Errorf("%s: %+v", want, o)
		}
	}
}

func TestASecondGameWithNoFrameFailsTheGuard(t *testing.T) {
	t.Parallel()
	in := startInspector(t, "--fail-on", "any")
	in.play(helloFrom("first"), framesAt60(1, 60, oneUpdateEach))
	in.play(helloFrom("second"))
	if o := in.finish(); o.status != 1 || !strings.Contains(o.complaints, "1 of 2 games sent no frame") {
		t.Errorf("%+v", o)
	}
}

func TestASecondGameIsARunOfItsOwn(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "run.lsr")
	in := startInspector(t, "--fail-on", "beat", "--record", path)
	in.play(helloFrom("first"), framesAt60(1, 120, stepsAt50))
	in.play(helloFrom("second"), framesAt60(1, 30, oneUpdateEach))
	o := in.finish()
	if o.Application != "second" || o.Frames != 30 || len(o.EarlierRuns) != 1 || o.EarlierRuns[0].Frames != 120 {
		t.Errorf("%+v", o)
	}
	if o.status != 1 || !strings.Contains(o.complaints, "Run 2 starts: second") || !strings.Contains(o.complaints, "found beat") {
		t.Errorf("status %d: %s", o.status, o.complaints)
	}
	if report := loopscope(t, "report", path); !bytes.Contains(report, []byte("2, one after another")) {
		t.Errorf("%s", report)
	}
}

func TestAnEndThatMayBeMissingIsSaid(t *testing.T) {
	t.Parallel()
	in := startInspector(t)
	game := in.dial()
	game.send(helloFrom("crash"), framesAt60(1, 30, oneUpdateEach))
	_, _, err := game.conn.Read(t.Context()) // This is the welcome.
	must(t, err)
	must(t, game.conn.CloseNow())
	in.await("last frames may be missing")
	if o := in.finish(); !strings.Contains(o.Warning, "may be missing") {
		t.Errorf("%+v", o)
	}
}

func TestANewlineInAGamesNameStaysOnItsLine(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "run.lsr")
	in := startInspector(t, "--record", path)
	in.play(helloFrom("a\nNo findings."), framesAt60(1, 120, stepsAt50))
	in.finish()
	if report := loopscope(t, "report", path); bytes.Contains(report, []byte("\nNo findings.")) {
		t.Errorf("%s", report)
	}
}

// awaitRows returns when a CSV has so many rows, or else after a minute.
func awaitRows(path string, rows int) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if data, _ := os.ReadFile(path); bytes.Count(data, []byte("\n")) > rows {
			return
		}
	}
}

// rewindingGameMain plays two seconds, goes back one, and plays on to the third.
// Its argument is the inspector's CSV. It ends when that has all its frames, as
// a game that is ending gives a slow inspector only a second.
func rewindingGameMain() {
	settings := loopcore.Defaults()
	settings.Clock = loopcore.Modelled
	game, _ := scenes.New(settings)
	loop, _ := loopcore.New(game, settings)
	_ = loop.KeepPast(loopcore.DefaultPast)
	defer remote.Attach(loop)()
	ctx := context.Background()
	loop.RunUntil(ctx, 2*time.Second)
	_ = loop.Do(ctx, loopcore.Command{Op: loopcore.Seek, Time: time.Second})
	_ = loop.Do(ctx, loopcore.Command{Op: loopcore.Resume})
	loop.RunUntil(ctx, 3*time.Second)
	awaitRows(os.Args[1], 240)
}

func TestAGameThatRewindsItselfIsJudgedAsInItsOwnRecording(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "run.lsr")
	rows := filepath.Join(t.TempDir(), "frames.csv")
	var s summary
	must(t, json.Unmarshal(loopscope(t, "attach --headless --json --record", path, "--csv", rows, "--", "rewinding-game", rows), &s))
	if s.Frames != 180 || s.Updates != 180 {
		t.Errorf("%+v", s)
	}
	verifyAsScene(t, path, "logo")
}
