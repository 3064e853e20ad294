package probe_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/loopcore"
)

const ms = time.Millisecond

var (
	space = probe.Key{Code: "Space", Value: " ", Text: " ", Virtual: 32}
	right = probe.Key{Code: "ArrowRight", Value: "ArrowRight", Virtual: 39}
)

func parse(t *testing.T, text string) probe.Script {
	t.Helper()
	script, err := probe.ParseScript(text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return script
}

func TestAScriptBecomesInputsInTheOrderOfTheirTimes(t *testing.T) {
	got := parse(t, "0.2s press Space; 0.5s down ArrowRight; 2s up ArrowRight; 1s click 300,200; 1.5s click #menu > .start")
	want := probe.Script{
		{At: 200 * ms, Action: probe.KeyDown, Key: space},
		{At: 280 * ms, Action: probe.KeyUp, Key: space},
		{At: 500 * ms, Action: probe.KeyDown, Key: right},
		{At: 1000 * ms, Action: probe.MouseMove, X: 300, Y: 200},
		{At: 1000 * ms, Action: probe.MouseDown},
		{At: 1080 * ms, Action: probe.MouseUp},
		{At: 1500 * ms, Action: probe.MouseMove, Selector: "#menu > .start"},
		{At: 1500 * ms, Action: probe.MouseDown},
		{At: 1580 * ms, Action: probe.MouseUp},
		{At: 2000 * ms, Action: probe.KeyUp, Key: right},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if got.End() != 2*time.Second {
		t.Errorf("it ends at %v", got.End())
	}
}

func TestAMoveCountsFromWhereTheMouseIs(t *testing.T) {
	want := probe.Script{
		{At: 1000 * ms, Action: probe.MouseMove, X: 40, IsRelative: true},
		{At: 2000 * ms, Action: probe.MouseMove, X: -5, Y: -2.5, IsRelative: true},
	}
	if diff := cmp.Diff(want, parse(t, "2s MOVE -5, -2.5; 1s move 40,0")); diff != "" {
		t.Error(diff)
	}
}

func TestTypingPressesAKeyForEachLetter(t *testing.T) {
	var want probe.Script
	for i, key := range []probe.Key{
		{Code: "KeyA", Value: "A", Text: "A", Virtual: 65, IsShifted: true},
		{Code: "KeyD", Value: "d", Text: "d", Virtual: 68},
		space,
		{Code: "Digit3", Value: "#", Text: "#", Virtual: 51, IsShifted: true},
		{Code: "Digit1", Value: "1", Text: "1", Virtual: 49},
		{Value: "é", Text: "é"},
	} {
		at := time.Second + time.Duration(i)*100*ms
		want = append(want, probe.Input{At: at, Action: probe.KeyDown, Key: key}, probe.Input{At: at + 50*ms, Action: probe.KeyUp, Key: key})
	}
	if diff := cmp.Diff(want, parse(t, "1s TYPE Ad #1é")); diff != "" {
		t.Error(diff)
	}
	for _, text := range []string{"1s type a\x07", "1s type \xff"} {
		if _, err := probe.ParseScript(text); err == nil || !strings.Contains(err.Error(), "cannot type") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestAScriptMayBeTypedInManyWays(t *testing.T) {
	want := parse(t, "0.5s press Space; 1s click 300,200")
	for _, text := range []string{
		"0.5s press Space;1s click 300,200;",
		"  0.5s   press\tSpace ;; 1s click 300, 200  ",
		"0.5s press Space\n1s click 300,200\n",
		"0.5s press Space\r\n\r\n1s click 300,200\r\n",
		"500ms PRESS space; 1000ms Click 300.0,200",
		"1s click 300,200; .5s press Space",
		"#Start; then aim.\n0.5s press Space # Jump; high.\n  # 0.7s press Enter\n1s click 300,200 #",
		"0.5s\u00a0press\u00a0Space; 1s click 300,200",
	} {
		if diff := cmp.Diff(want, parse(t, text)); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

func TestABlankScriptHasNoInput(t *testing.T) {
	for _, text := range []string{"", " ", ";", "\r\n"} {
		if script := parse(t, text); len(script) != 0 || script.End() != 0 {
			t.Errorf("%q gives %v", text, script)
		}
	}
}

func TestABadStepIsNamedWithItsCure(t *testing.T) {
	for step, cure := range map[string]string{
		"Space":                            "needs a time, an action and its target",
		"press Space":                      "needs a time, an action and its target",
		"1s click":                         "needs a time, an action and its target",
		"1 press Space":                    "with its unit",
		"1 s press Space":                  "with its unit",
		"0,5s press Space":                 "with its unit",
		"-1s press Space":                  "from 0s",
		"200m press Space":                 "to 10m",
		"press Space 1s":                   "must start with a time",
		"1s hold Space":                    "use press, down, up, click, move or type",
		"1s type":                          "needs a time, an action and its target",
		"9m59.9s type Ada":                 "longer than a play may last",
		"1s press Spcae":                   "names no key",
		"1s down Arrow Left":               "names no key",
		"1s press Space, 2s press Enter":   "names no key",
		"1s move 40":                       `"40,0"`,
		"1s move #start":                   `"40,0"`,
		"1s move NaN,0":                    `"40,0"`,
		"1s move 0,-32768":                 "at most 32767 px",
		"1s click 300":                     `"300,200"`,
		"1s click 300 200":                 `"300,200"`,
		"1s click 300px,200px":             `"300,200"`,
		"1s click -3,200":                  `"300,200"`,
		"1s click 1,NaN":                   `"300,200"`,
		"1s click 1,Inf":                   `"300,200"`,
		"1s click (300,200)":               `"300,200"`,
		"1s click 300,200, 2s press Enter": `"300,200"`,
	} {
		_, err := probe.ParseScript("0s press Enter; " + step)
		if err == nil || !strings.Contains(err.Error(), step) || !strings.Contains(err.Error(), cure) {
			t.Errorf("%q gives %v; want the step, and %q", step, err, cure)
		}
	}
}

func TestKeysAreAsABrowserTellsOfThem(t *testing.T) {
	keyA := probe.Key{Code: "KeyA", Value: "a", Text: "a", Virtual: 65}
	digit1 := probe.Key{Code: "Digit1", Value: "1", Text: "1", Virtual: 49}
	for name, want := range map[string]probe.Key{
		"KeyA":       keyA,
		"keya":       keyA,
		"A":          keyA,
		"Digit1":     digit1,
		"1":          digit1,
		"SPACE":      space,
		"ArrowRight": right,
		"right":      right,
		"Enter":      {Code: "Enter", Value: "Enter", Text: "\r", Virtual: 13},
		"Escape":     {Code: "Escape", Value: "Escape", Virtual: 27},
		"ShiftLeft":  {Code: "ShiftLeft", Value: "Shift", Virtual: 16},
		"Numpad9":    {Code: "Numpad9", Value: "9", Text: "9", Virtual: 105},
		"F":          {Code: "KeyF", Value: "f", Text: "f", Virtual: 70},
		"F12":        {Code: "F12", Value: "F12", Virtual: 123},
		"Slash":      {Code: "Slash", Value: "/", Text: "/", Virtual: 191},
	} {
		if got, err := probe.LookupKey(name); err != nil || got != want {
			t.Errorf("%q is %+v, %v; want %+v", name, got, err, want)
		}
	}
	for _, name := range []string{"", "Key", "F13", "AudioVolumeUp"} {
		if got, err := probe.LookupKey(name); err == nil {
			t.Errorf("%q is taken as %+v", name, got)
		}
	}
}

func input(name string, value float64) loopcore.Event {
	return loopcore.Event{Kind: loopcore.EventInput, Name: name, Value: value}
}

// frame comes 100 ms after the last.
func frame(events ...loopcore.Event) *loopcore.Report {
	return &loopcore.Report{Frame: loopcore.Frame{Interval: 100 * ms, Slow: 1}, Events: events}
}

// loading is the first frame of a run, in which a page of some width loads.
func loading(width float64) *loopcore.Report {
	r := frame(input("page_width", width), input("page_height", 600), input("page_loaded", 1))
	r.Flags = loopcore.Restarted
	return r
}

func gather(frames ...*loopcore.Report) *probe.Recorded {
	var recorded probe.Recorded
	for _, f := range frames {
		recorded.Add(f)
	}
	return &recorded
}

func TestARecordingGivesItsInputUpToTheLastPress(t *testing.T) {
	got := gather(
		loading(800),
		frame(input("Space", 1), input("AudioVolumeUp", 1)),
		frame(input("Space", 0), loopcore.Event{Kind: loopcore.EventParam, Name: "a", Value: 1}),
		frame(input("mouse_x", 1), input("mouse_y", 2), input("mouse_x", 30), input("mouse_y", 40), input("mouse_2", 1)),
		frame(input("mouse_2", 0)),
		frame(input("mouse_x", 799), input("mouse_y", 0)),
	)
	want := probe.Script{
		{At: 100 * ms, Action: probe.KeyDown, Key: space},
		{At: 200 * ms, Action: probe.KeyUp, Key: space},
		{At: 300 * ms, Action: probe.MouseMove, X: 30, Y: 40},
		{At: 300 * ms, Action: probe.MouseDown, Button: 2},
		{At: 400 * ms, Action: probe.MouseUp, Button: 2},
	}
	if diff := cmp.Diff(want, got.Script); diff != "" {
		t.Error(diff)
	}
	if got.Width != 800 || got.Height != 600 {
		t.Errorf("the page is %d by %d", got.Width, got.Height)
	}
}

func TestRecordedTimesAreThePagesOwnSinceItLoaded(t *testing.T) {
	slowed := frame(input("Space", 1))
	slowed.Slow = 4
	got := gather(frame(), frame(), frame(input("page_loaded", 1)), frame(), slowed)
	if diff := cmp.Diff(probe.Script{{At: 125 * ms, Action: probe.KeyDown, Key: space}}, got.Script); diff != "" {
		t.Error(diff)
	}
}

func TestARecordingGivesTheLastRunThatHadInput(t *testing.T) {
	got := gather(
		loading(700), frame(input("Space", 1)),
		loading(800), frame(), frame(input("ArrowRight", 1)),
		loading(900), frame(input("mouse_x", 5), input("mouse_y", 5)),
	)
	if diff := cmp.Diff(probe.Script{{At: 200 * ms, Action: probe.KeyDown, Key: right}}, got.Script); diff != "" {
		t.Error(diff)
	}
	if got.Width != 800 {
		t.Errorf("the page is %d wide", got.Width)
	}
}

func TestAKeyMayHaveItsEverydayName(t *testing.T) {
	for name, code := range map[string]string{
		"Esc": "Escape", "Return": "Enter", "Shift": "ShiftLeft", "spacebar": "Space", "space bar": "Space", "CTRL": "ControlLeft", "Del": "Delete", ",": "Comma",
	} {
		if got := parse(t, "1s down "+name)[0].Key.Code; got != code {
			t.Errorf("%s is %s, want %s", name, got, code)
		}
	}
}

func TestARecordingLeavesOutThePlayThatThePlayerWentBackOn(t *testing.T) {
	frames := []*loopcore.Report{loading(800), frame(input("Space", 1)), frame(input("ArrowUp", 1)), frame(), frame(input("Space", 0))}
	for i, index := range []int64{1, 2, 3, 4, 3} {
		frames[i].Index = index
	}
	frames[4].Flags = loopcore.Rewound
	got := gather(frames...)
	want := probe.Script{{At: 100 * ms, Action: probe.KeyDown, Key: space}, {At: 200 * ms, Action: probe.KeyUp, Key: space}}
	if diff := cmp.Diff(want, got.Script) + cmp.Diff([]time.Duration{0, 100 * ms, 200 * ms}, got.Refreshes); diff != "" {
		t.Error(diff)
	}
}

func TestAProgramsTimesCountFromAFirstFrameThatWasLeftOut(t *testing.T) {
	got := gather(frame(input(probe.PlayedEvent, 0.5)), frame(input("Space", 1)))
	if diff := cmp.Diff(probe.Script{{At: 600 * ms, Action: probe.KeyDown, Key: space}}, got.Script); diff != "" {
		t.Error(diff)
	}
}
