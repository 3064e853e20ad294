// Package listing gives each loop as a few lines of code, tied to the phases of
// the real one. A test compiles and runs them beside it.
package listing

import (
	"fmt"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/plain"
	"github.com/loopscope/loopscope/loopcore"
)

// none is the phase of a line that is never lit.
const none = loopcore.Phase(255)

// Line is one line, in both languages. Times in the code are in seconds.
type Line struct {
	Go, JS string
	Phase  loopcore.Phase
	value  func(*loopcore.Status) string
}

// Value returns what the line's variable holds in the real loop, or "".
func (l Line) Value(s *loopcore.Status) string {
	if l.value == nil {
		return ""
	}
	return l.value(s)
}

func ms(seconds float64) string { return fmt.Sprintf("%.2f ms", seconds*1000) }

func now(s *loopcore.Status) string     { return fmt.Sprintf("%.3f s", s.Frame.Time.Seconds()) }
func elapsed(s *loopcore.Status) string { return ms((s.Frame.Interval - s.Frame.Dropped).Seconds()) }
func held(s *loopcore.Status) string    { return ms(s.Account.Held) }
func tick(s *loopcore.Status) string    { return fmt.Sprint("tick ", s.Frame.Tick) }
func dt(s *loopcore.Status) string      { return ms(s.DT) }

// alpha means nothing until the frame's updates are done.
func alpha(s *loopcore.Status) string {
	if s.Phase != loopcore.PhaseDraw && s.Phase != loopcore.PhaseMeasure {
		return ""
	}
	return fmt.Sprintf("%.2f", s.Account.Alpha)
}

// heldReal is for the classic loop, which counts real time.
func heldReal(s *loopcore.Status) string { return ms(s.Account.Held * s.Settings.Slow) }

func due(s *loopcore.Status) string { return fmt.Sprint(s.Due) }

var (
	open    = Line{"for waitForFrame() {", "function frame() {", none, nil}
	read    = Line{"\tnow := clock()", "\tconst now = clock();", loopcore.PhaseMeasure, now}
	measure = Line{"\tdt := min(now-last, maxFrame)", "\tconst dt = Math.min(now-last, maxFrame);", loopcore.PhaseMeasure, elapsed}
	keep    = Line{"\tlast = now", "\tlast = now;", loopcore.PhaseMeasure, nil}
	add     = Line{"\tacc += dt / slow", "\tacc += dt / slow;", loopcore.PhaseAdd, held}
	test    = Line{"\tfor acc >= step {", "\twhile (acc >= step) {", loopcore.PhaseTest, due}
	update  = Line{"\t\tupdate(step)", "\t\tupdate(step);", loopcore.PhaseUpdate, tick}
	take    = Line{"\t\tacc -= step", "\t\tacc -= step;", loopcore.PhaseSubtract, held}
	endTest = Line{"\t}", "\t}", none, nil}
	blend   = Line{"\trender(acc / step)", "\trender(acc / step);", loopcore.PhaseDraw, alpha}
	draw    = Line{"\trender(1)", "\trender(1);", loopcore.PhaseDraw, nil}
	end     = Line{"}", "}", none, nil}
)

var listings = map[string][]Line{
	"fixed": {open, read, measure, keep, add, test, update, take, endTest, blend, end},
	"smooth": {
		open, {"\tnow := denoise(clock())", "\tconst now = denoise(clock());", loopcore.PhaseMeasure, now},
		measure, keep, add, test, update, take, endTest, blend, end,
	},
	"semi-fixed": {
		open, read, measure, keep, add,
		{"\tfor acc > 0 {", "\twhile (acc > 0) {", loopcore.PhaseTest, due},
		{"\t\tupdate(min(acc, step))", "\t\tupdate(Math.min(acc, step));", loopcore.PhaseUpdate, dt},
		{"\t\tacc -= min(acc, step)", "\t\tacc -= Math.min(acc, step);", loopcore.PhaseSubtract, held},
		endTest, draw, end,
	},
	"variable": {
		open, read, {measure.Go, measure.JS, loopcore.PhaseAdd, elapsed}, {keep.Go, keep.JS, loopcore.PhaseAdd, nil},
		{"\tupdate(dt / slow)", "\tupdate(dt / slow);", loopcore.PhaseUpdate, tick}, draw, end,
	},
	"per-frame": {
		{open.Go, open.JS, loopcore.PhaseMeasure, now}, {"\tupdate(step)", "\tupdate(step);", loopcore.PhaseUpdate, tick}, draw, end,
	},
	"classic": {
		open, read, {"\tdt := min(now-last, 1)", "\tconst dt = Math.min(now-last, 1);", loopcore.PhaseMeasure, elapsed}, keep,
		{"\tacc += dt", "\tacc += dt;", loopcore.PhaseAdd, heldReal},
		{"\tfor acc > slow*step {", "\twhile (acc > slow*step) {", loopcore.PhaseTest, due},
		update, {"\t\tacc -= slow * step", "\t\tacc -= slow * step;", loopcore.PhaseSubtract, heldReal}, endTest,
		{"\trender(acc / slow / step)", "\trender(acc / slow / step);", loopcore.PhaseDraw, alpha}, end,
	},
	"throttled": {
		open, {"\tnow := clock() / slow", "\tconst now = clock() / slow;", loopcore.PhaseMeasure, now},
		{"\tif now < last+1/fps { continue }", "\tif (now < last + 1/fps) return;", loopcore.PhaseMeasure, nil},
		{"\tacc += now - last", "\tacc += now - last;", loopcore.PhaseAdd, held}, {keep.Go, keep.JS, loopcore.PhaseAdd, nil},
		test, update, take, endTest, draw, end,
	},
}

var rules = map[string]string{
	"mainloop-js": "Skip a frame that comes sooner than 1/fps after the last. Otherwise add its time, and update while a step is held, " +
		"but at most 240 times. What is still owed is kept, so alpha can pass 1.",
	"ebitengine": "Learn the usual frame interval. While it is close to a whole number of ticks, or a tick to a whole number of frames, " +
		"keep that pattern unless a whole tick out. Otherwise round to the nearest tick. Hold at most 5 ticks, or 83 ms if that is more.",
	"godot3": "Count whole steps, then bend that count by up to half a step towards the pattern of the last 12 frames, " +
		"and carry the difference. Run at most 8 steps. Slow motion shrinks the step.",
}

// Of returns a loop's code, or for a model of an engine its rule in words.
func Of(loop string) (lines []Line, rule string) { return listings[loop], rules[loop] }

// State lists what a model holds, as names and values.
func State(s *loopcore.Status) [][]string {
	return [][]string{
		{"frame took", plain.Time(s.Frame.Interval)}, {"its updates", fmt.Sprint(s.Frame.Updates)}, {"each of", dt(s)},
		{"time in hand", held(s)}, {"dropped", plain.Time(s.Frame.Dropped)}, {"alpha", alpha(s)},
	}
}

// Text returns the code to paste, with a note of what it needs.
func Text(lines []Line, js bool) string {
	text := []string{"// Times are in seconds. Keep last and acc from frame to frame; both start at 0."}
	if js {
		text = append(text, "// Call frame from requestAnimationFrame.")
	}
	for _, l := range lines {
		if js {
			text = append(text, l.JS)
		} else {
			text = append(text, l.Go)
		}
	}
	return strings.Join(text, "\n") + "\n"
}

// Explain says what the line that runs next will do.
func Explain(phase loopcore.Phase) string {
	return [...]string{
		"Next: wait for a frame, and measure the time.", "Next: take in the time that has passed.", "Next: is there enough time for an update?",
		"Next: update. Only this moves the game.", "Next: pay for that update.", "Next: draw.",
	}[phase]
}
