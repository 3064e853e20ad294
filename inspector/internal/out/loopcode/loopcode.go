// Package loopcode gives each loop as a few lines of code, tied to the phases of
// the real one. A test compiles and runs them beside it.
package loopcode

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/timestep"
)

// neverLit is the phase of a line that is never lit.
const neverLit = loopcore.Phase(255)

// Line is one line, in both languages. It is empty in a language that does not have it. Times in the code are in seconds.
type Line struct {
	Go, JS string
	Phase  loopcore.Phase
	// Accumulates is set on the line that adds a frame's time to the accumulator.
	Accumulates bool
	value       func(*loopcore.Status) string
}

// HasAccumulator reports whether a loop's code keeps an accumulator.
func HasAccumulator(lines []Line) bool {
	return slices.ContainsFunc(lines, func(l Line) bool { return l.Accumulates })
}

// Value returns what the line's variable holds in the real loop, or "".
func (l Line) Value(s *loopcore.Status) string {
	if l.value == nil {
		return ""
	}
	return l.value(s)
}

// ValueLetters is the room that a usual value needs after the line.
func (l Line) ValueLetters() int {
	if l.value == nil {
		return 0
	}
	return len(" 100.00 ms")
}

func ms(seconds float64) string { return fmt.Sprintf("%.2f ms", seconds*1000) }

func now(s *loopcore.Status) string {
	return fmt.Sprintf("%.3f s", max(s.Frame.Time, s.SkippedAt).Seconds())
}
func elapsed(s *loopcore.Status) string      { return ms((s.Frame.Interval - s.Frame.Dropped).Seconds()) }
func held(s *loopcore.Status) string         { return ms(s.Account.Held) }
func tick(s *loopcore.Status) string         { return fmt.Sprint(s.Frame.Tick, " so far") }
func updateLength(s *loopcore.Status) string { return ms(s.DT) }

// alpha means nothing until the frame's updates are done.
func alpha(s *loopcore.Status) string {
	if s.Phase != loopcore.PhaseDraw && s.Phase != loopcore.PhaseMeasure {
		return ""
	}
	return fmt.Sprintf("%.2f", s.Account.Alpha)
}

// heldRealTime is for the classic loop, which counts real time.
func heldRealTime(s *loopcore.Status) string { return ms(s.Account.Held * s.Settings.Slow) }

func due(s *loopcore.Status) string { return fmt.Sprint(s.Due) }

func skip(s *loopcore.Status) string {
	if s.SkippedAt == 0 {
		return ""
	}
	return "skip"
}

var (
	keepLast     = Line{JS: "let last = performance.now() / 1000;", Phase: neverLit}
	keepAcc      = Line{JS: "let acc = 0;", Phase: neverLit}
	openLoop     = Line{Go: "for waitForFrame() {", JS: "function frame(ms) {", Phase: neverLit}
	readClock    = Line{Go: "\tnow := clock()", JS: "\tconst now = ms / 1000;", Phase: loopcore.PhaseMeasure, value: now}
	measureTime  = Line{Go: "\tdt := min(now-last, maxFrame)", JS: "\tconst dt = Math.min(now - last, maxFrame);", Phase: loopcore.PhaseMeasure, value: elapsed}
	keepTime     = Line{Go: "\tlast = now", JS: "\tlast = now;", Phase: loopcore.PhaseMeasure}
	addTime      = Line{Go: "\tacc += dt / slow", JS: "\tacc += dt / slow;", Phase: loopcore.PhaseAdd, value: held, Accumulates: true}
	whileDue     = Line{Go: "\tfor acc >= step {", JS: "\twhile (acc >= step) {", Phase: loopcore.PhaseTest, value: due}
	update       = Line{Go: "\t\tupdate(step)", JS: "\t\tupdate(step);", Phase: loopcore.PhaseUpdate, value: tick}
	subtractStep = Line{Go: "\t\tacc -= step", JS: "\t\tacc -= step;", Phase: loopcore.PhaseSubtract, value: held}
	endWhile     = Line{Go: "\t}", JS: "\t}", Phase: neverLit}
	drawBlended  = Line{Go: "\trender(acc / step)", JS: "\trender(acc / step);", Phase: loopcore.PhaseDraw, value: alpha}
	drawLatest   = Line{Go: "\trender(1)", JS: "\trender(1);", Phase: loopcore.PhaseDraw}
	askAgain     = Line{JS: "\trequestAnimationFrame(frame);", Phase: neverLit}
	endLoop      = Line{Go: "}", JS: "}", Phase: neverLit}
	askFirst     = Line{JS: "requestAnimationFrame(frame);", Phase: neverLit}
)

var listings = map[string][]Line{
	"fixed": {
		keepLast, keepAcc, openLoop, readClock, measureTime, keepTime, addTime, whileDue, update, subtractStep, endWhile,
		drawBlended, askAgain, endLoop, askFirst,
	},
	"smooth": {
		keepLast, keepAcc, openLoop,
		{Go: "\tnow := denoise(clock())", JS: "\tconst now = denoise(ms / 1000);", Phase: loopcore.PhaseMeasure, value: now},
		measureTime, keepTime, addTime, whileDue, update, subtractStep, endWhile, drawBlended, askAgain, endLoop, askFirst,
	},
	"semi-fixed": {
		keepLast, keepAcc, openLoop, readClock, measureTime, keepTime, addTime,
		{Go: "\tfor acc > 0 {", JS: "\twhile (acc > 0) {", Phase: loopcore.PhaseTest, value: due},
		{Go: "\t\tupdate(min(acc, step))", JS: "\t\tupdate(Math.min(acc, step));", Phase: loopcore.PhaseUpdate, value: updateLength},
		{Go: "\t\tacc -= min(acc, step)", JS: "\t\tacc -= Math.min(acc, step);", Phase: loopcore.PhaseSubtract, value: held},
		endWhile, drawLatest, askAgain, endLoop, askFirst,
	},
	"variable": {
		keepLast, openLoop, readClock,
		{Go: measureTime.Go, JS: measureTime.JS, Phase: loopcore.PhaseAdd, value: elapsed},
		{Go: keepTime.Go, JS: keepTime.JS, Phase: loopcore.PhaseAdd},
		{Go: "\tupdate(dt / slow)", JS: "\tupdate(dt / slow);", Phase: loopcore.PhaseUpdate, value: tick},
		drawLatest, askAgain, endLoop, askFirst,
	},
	"per-frame": {
		{Go: openLoop.Go, JS: "function frame() {", Phase: loopcore.PhaseMeasure, value: now},
		{Go: "\tupdate(step)", JS: "\tupdate(step);", Phase: loopcore.PhaseUpdate, value: tick},
		drawLatest, askAgain, endLoop, askFirst,
	},
	"classic": {
		keepLast, keepAcc, openLoop, readClock,
		{Go: "\tdt := min(now-last, 1)", JS: "\tconst dt = Math.min(now - last, 1);", Phase: loopcore.PhaseMeasure, value: elapsed},
		keepTime,
		{Go: "\tacc += dt", JS: "\tacc += dt;", Phase: loopcore.PhaseAdd, value: heldRealTime, Accumulates: true},
		{Go: "\tfor acc > slow*step {", JS: "\twhile (acc > slow * step) {", Phase: loopcore.PhaseTest, value: due},
		update,
		{Go: "\t\tacc -= slow * step", JS: "\t\tacc -= slow * step;", Phase: loopcore.PhaseSubtract, value: heldRealTime},
		endWhile,
		{Go: "\trender(acc / slow / step)", JS: "\trender(acc / slow / step);", Phase: loopcore.PhaseDraw, value: alpha},
		askAgain, endLoop, askFirst,
	},
	"throttled": {
		{JS: "let last = performance.now() / 1000 / slow;", Phase: neverLit}, keepAcc, openLoop, askAgain,
		{Go: "\tnow := clock() / slow", JS: "\tconst now = ms / 1000 / slow;", Phase: loopcore.PhaseMeasure, value: now},
		{Go: "\tif now < last+1/fps { continue }", JS: "\tif (now < last + 1 / fps) return;", Phase: loopcore.PhaseMeasure, value: skip},
		{Go: "\tacc += now - last", JS: "\tacc += now - last;", Phase: loopcore.PhaseAdd, value: held, Accumulates: true},
		{Go: keepTime.Go, JS: keepTime.JS, Phase: loopcore.PhaseAdd},
		whileDue, update, subtractStep, endWhile, drawLatest, endLoop, askFirst,
	},
}

// rulesInWords describes the models of engines, which have no listing.
var rulesInWords = map[string]string{
	"mainloop-js": "Skip a frame that comes sooner than 1/fps after the last. Otherwise add its time, and update while a step is held, " +
		"but at most 240 times. What is still owed is kept, so alpha can pass 1.",
	"ebitengine": "Learn the usual frame interval. While it is close to a whole number of ticks, or a tick to a whole number of frames, " +
		"keep that pattern unless a whole tick out. Otherwise round to the nearest tick. Hold at most 5 ticks, or 83 ms if that is more.",
	"godot3": "Count whole steps, then bend that count by up to half a step towards the pattern of the last 12 frames, " +
		"and carry the difference. Run at most 8 steps. Slow motion shrinks the step.",
}

// Of returns a loop's code, or for a model of an engine its rule in words.
func Of(loop string) (lines []Line, rule string) { return listings[loop], rulesInWords[loop] }

// State lists what a model holds, as names and values.
func State(s *loopcore.Status) [][]string {
	return [][]string{
		{"frame took", readable.Time(s.Frame.Interval)}, {"its updates", fmt.Sprint(s.Frame.Updates)}, {"each of", updateLength(s)},
		{"accumulator", held(s)}, {"dropped", readable.Time(s.Frame.Dropped)}, {"alpha", alpha(s)},
	}
}

// Unused names the parts of a loop that a run has no use for. A lesson leaves them out, as it has not taught them.
type Unused struct{ Slow, Cap, Alpha bool }

// UnusedIn is for a run with some settings. Given has those that its page names.
func UnusedIn(s loopcore.Settings, given loopcore.Patch) Unused {
	_, namesCap := given["max_frame"]
	kind, _ := timestep.Lookup(s.Loop)
	return Unused{Slow: s.Slow == 1, Cap: !namesCap, Alpha: s.Blend == loopcore.BlendNone || !kind.HasAlpha}
}

// Without returns the lines with those parts left out.
func Without(lines []Line, unused Unused) []Line {
	var pairs []string
	if unused.Alpha {
		pairs = append(pairs, "render(acc / step)", "render()", "render(acc / slow / step)", "render()", "render(1)", "render()")
	}
	if unused.Slow {
		pairs = append(pairs, " / slow", "", "slow * step", "step", "slow*step", "step")
	}
	if unused.Cap {
		pairs = append(pairs, "Math.min(now - last, maxFrame)", "now - last", "min(now-last, maxFrame)", "now - last")
	}
	shorten := strings.NewReplacer(pairs...).Replace
	lines = slices.Clone(lines)
	for i := range lines {
		lines[i].Go, lines[i].JS = shorten(lines[i].Go), shorten(lines[i].JS)
		if unused.Alpha && lines[i].Phase == loopcore.PhaseDraw {
			lines[i].value = nil
		}
	}
	return lines
}

// In returns the line in one language.
func (l Line) In(js bool) string {
	if js {
		return l.JS
	}
	return l.Go
}

// Text returns the code to paste, after the constants that it uses. The JavaScript
// runs in a page as it is, once that has update and render.
func Text(lines []Line, js bool, s loopcore.Settings) string {
	var code string
	for _, l := range lines {
		if l.In(js) != "" {
			code += l.In(js) + "\n"
		}
	}
	text := "// Times are in seconds.\n// You write update and render.\n"
	ending := ";"
	if !js {
		text = "// Times are in seconds. You write waitForFrame, clock, update and render. last and acc start at 0.\n"
		ending = ""
	}
	for _, constant := range []struct {
		name  string
		value float64
	}{{"step", s.Step.Seconds()}, {"maxFrame", s.MaxFrame.Seconds()}, {"slow", s.Slow}, {"fps", cmp.Or(s.FPS, highestCap)}} {
		if strings.Contains(code, constant.name) {
			text += fmt.Sprintf("const %s = %s%s\n", constant.name, floatLiteral(constant.value), ending)
		}
	}
	if js && strings.Contains(code, "denoise") {
		text += "const denoise = (time) => time; // The smooth loop takes the timer's noise out here.\n"
	}
	return text + code
}

// highestCap stands for no cap, as the listing divides by it.
const highestCap = 1000

// floatLiteral always has a point, or Go would divide whole numbers.
func floatLiteral(v float64) string {
	if rate := math.Round(1 / v); rate > 1 && 1/rate == v && len(fmt.Sprint(v)) > len("0.001") {
		return fmt.Sprintf("1.0 / %.0f", rate)
	}
	text := strconv.FormatFloat(v, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

// Explain says what the line that runs next will do.
func Explain(s *loopcore.Status) string {
	if s.SkippedAt > 0 {
		return "Too soon, so this refresh is skipped. Next: wait again."
	}
	return [...]string{
		loopcore.PhaseMeasure:  "Next: wait for the next frame.",
		loopcore.PhaseAdd:      "Next: use the time that has passed.",
		loopcore.PhaseTest:     "Next: is there enough time for an update?",
		loopcore.PhaseUpdate:   "Next: update. Only this moves the game.",
		loopcore.PhaseSubtract: "Next: take that step out.",
		loopcore.PhaseDraw:     "Next: draw.",
	}[s.Phase]
}
