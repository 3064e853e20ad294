package probe_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/loopcore"
)

// checkPlayable checks all that the players rely on.
func checkPlayable(t *testing.T, script probe.Script) {
	t.Helper()
	if !slices.IsSortedFunc(script, func(a, b probe.Input) int { return cmp.Compare(a.At, b.At) }) {
		t.Fatalf("it is out of order: %+v", script)
	}
	for _, in := range script {
		// A press at the limit is let go a moment after it.
		isInTime := in.At >= 0 && in.At <= probe.LongestPlay+80*ms
		isInReach := math.Abs(in.X) <= probe.FurthestPlace && math.Abs(in.Y) <= probe.FurthestPlace
		isKey := in.Action == probe.KeyDown || in.Action == probe.KeyUp
		if !isInTime || !isInReach || isKey != (in.Key.Value != "") || in.Button < 0 || in.Button > 5 {
			t.Fatalf("%+v cannot be played", in)
		}
	}
}

// stepOf writes the step that starts with an input. It is empty for the rest of a click.
func stepOf(in probe.Input) string {
	switch {
	case in.Action == probe.KeyDown:
		return fmt.Sprintf("%v down %s", in.At, in.Key.Code)
	case in.Action == probe.KeyUp:
		return fmt.Sprintf("%v up %s", in.At, in.Key.Code)
	case in.IsRelative:
		return fmt.Sprintf("%v move %v,%v", in.At, in.X, in.Y)
	case in.Action == probe.MouseMove && in.Selector != "":
		return fmt.Sprintf("%v click %s", in.At, in.Selector)
	case in.Action == probe.MouseMove:
		return fmt.Sprintf("%v click %v,%v", in.At, in.X, in.Y)
	}
	return ""
}

func FuzzScript(f *testing.F) {
	f.Add("0.2s press Space; 0.5s down ArrowRight; 2s up right\r\n1s click 300, 200;1.5s CLICK #menu > .start")
	f.Add("10m press a; 1h press a")
	f.Add("1s click 1e300,0x1p4")
	f.Add("1s click 1,NaN")
	f.Add("1s move -40,0.5; 2s move 0,0")
	f.Fuzz(func(t *testing.T, text string) {
		script, err := probe.ParseScript(text)
		if err != nil {
			if script != nil || !strings.HasPrefix(err.Error(), "the s") || strings.ContainsAny(err.Error(), "\x1b\n") {
				t.Fatalf("%q does not name the step or the script in one line", err)
			}
			return
		}
		checkPlayable(t, script)
		for _, in := range script {
			step := stepOf(in)
			if step == "" || in.At > probe.LongestPlay {
				continue
			}
			if again := parse(t, step)[0]; again != in {
				t.Fatalf("%+v, written as %q, became %+v", in, step, again)
			}
		}
	})
}

// FuzzRecorded takes frames as lines of event names. The events take the two values in turn.
func FuzzRecorded(f *testing.F) {
	f.Add("page_width page_height page_loaded\nSpace Space\nmouse_x mouse_y mouse_0\nmouse_0", 1.0, 0.0, int64(16*ms), 1.0)
	f.Add("mouse_x mouse_y mouse_-7 mouse_0\nrestart\nKeyA", math.NaN(), -1e300, int64(time.Hour), 1e-300)
	f.Fuzz(func(t *testing.T, lines string, oneValue, otherValue float64, interval int64, slow float64) {
		var recorded probe.Recorded
		for line := range strings.Lines(lines) {
			r := &loopcore.Report{Frame: loopcore.Frame{Index: 1, Interval: time.Duration(interval), Slow: slow}}
			if strings.HasPrefix(line, "restart") {
				r.Flags = loopcore.Restarted
			}
			for _, name := range strings.Fields(line) {
				r.Events = append(r.Events, input(name, oneValue))
				oneValue, otherValue = otherValue, oneValue
			}
			if r.Check() != nil {
				t.Skip("a recording cannot hold this frame")
			}
			recorded.Add(r)
		}
		if recorded.Err != nil && len(recorded.Script) > 0 {
			t.Fatalf("there is a script, though %v", recorded.Err)
		}
		checkPlayable(t, recorded.Script)
	})
}

func TestAScriptOverALimitIsRefused(t *testing.T) {
	const step = "1s down Space  ;"
	longest := strings.Repeat(step, (64<<10)/len(step))
	if script := parse(t, longest); len(script) != 4096 {
		t.Errorf("a script at the limit has %d inputs", len(script))
	}
	for text, want := range map[string]string{
		longest + " ":      "65537 bytes, over the limit of 64 KiB",
		"1s click 32768,0": "within 32767 px",
		"1s click 0,1e300": "within 32767 px",
	} {
		if _, err := probe.ParseScript(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestARecordedRunOverALimitIsRefusedAndALaterRunIsNot(t *testing.T) {
	overflowing := frame()
	overflowing.Slow = 1e-300
	for want, bad := range map[string]*loopcore.Report{
		"lasts over 10m":           overflowing,
		"moves to NaN,5":           frame(input("mouse_x", math.NaN()), input("mouse_y", 5)),
		"over the limit of 262144": frame(slices.Repeat([]loopcore.Event{input("a", 1)}, 1<<18)...),
	} {
		recorded := gather(loading(800), bad, frame(input("Space", 1)))
		if recorded.Err == nil || !strings.Contains(recorded.Err.Error(), want) {
			t.Errorf("got %v, want %q", recorded.Err, want)
		}
		recorded.Add(loading(800))
		recorded.Add(frame(input("Space", 1)))
		if recorded.Err != nil || len(recorded.Script) != 1 {
			t.Errorf("after %q, a good run gives %v and %v", want, recorded.Script, recorded.Err)
		}
	}
}

func TestARecordingMayGoOnLongAfterItsLastPress(t *testing.T) {
	late := frame(input("mouse_x", 1), input("mouse_y", 2), input("mouse_-1", 1), input("mouse_99", 1))
	late.Interval = time.Hour
	if got := gather(loading(800), frame(input("Space", 1)), late); got.Err != nil || len(got.Script) != 1 {
		t.Errorf("it gives %v and %v", got.Script, got.Err)
	}
}
