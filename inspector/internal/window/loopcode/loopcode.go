// Package loopcode gives each loop as a few lines of code, tied to the phases of
// the real one. A test compiles and runs them beside it.
package loopcode

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/out/readable"
	"github.com/loopscope/loopscope/loopcore"
)

// neverLit is the phase of a line that is never lit.
const neverLit = loopcore.Phase(255)

// Line is one line, in both languages. Times in the code are in seconds.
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

func ms(seconds float64) string { return fmt.Sprintf("%.2f ms", seconds*1000) }

func now(s *loopcore.Status) string          { return fmt.Sprintf("%.3f s", s.Frame.Time.Seconds()) }
func elapsed(s *loopcore.Status) string      { return ms((s.Frame.Interval - s.Frame.Dropped).Seconds()) }
func held(s *loopcore.Status) string         { return ms(s.Account.Held) }
func tick(s *loopcore.Status) string         { return fmt.Sprint("tick ", s.Frame.Tick) }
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

var (
	openLoop     = Line{Go: "for waitForFrame() {", JS: "function frame() {", Phase: neverLit}
	readClock    = Line{Go: "\tnow := clock()", JS: "\tconst now = clock();", Phase: loopcore.PhaseMeasure, value: now}
	measureTime  = Line{Go: "\tdt := min(now-last, maxFrame)", JS: "\tconst dt = Math.min(now-last, maxFrame);", Phase: loopcore.PhaseMeasure, value: elapsed}
	keepTime     = Line{Go: "\tlast = now", JS: "\tlast = now;", Phase: loopcore.PhaseMeasure}
	addTime      = Line{Go: "\tacc += dt / slow", JS: "\tacc += dt / slow;", Phase: loopcore.PhaseAdd, value: held, Accumulates: true}
	whileDue     = Line{Go: "\tfor acc >= step {", JS: "\twhile (acc >= step) {", Phase: loopcore.PhaseTest, value: due}
	update       = Line{Go: "\t\tupdate(step)", JS: "\t\tupdate(step);", Phase: loopcore.PhaseUpdate, value: tick}
	subtractStep = Line{Go: "\t\tacc -= step", JS: "\t\tacc -= step;", Phase: loopcore.PhaseSubtract, value: held}
	endWhile     = Line{Go: "\t}", JS: "\t}", Phase: neverLit}
	drawBlended  = Line{Go: "\trender(acc / step)", JS: "\trender(acc / step);", Phase: loopcore.PhaseDraw, value: alpha}
	drawLatest   = Line{Go: "\trender(1)", JS: "\trender(1);", Phase: loopcore.PhaseDraw}
	endLoop      = Line{Go: "}", JS: "}", Phase: neverLit}
)

var listings = map[string][]Line{
	"fixed": {openLoop, readClock, measureTime, keepTime, addTime, whileDue, update, subtractStep, endWhile, drawBlended, endLoop},
	"smooth": {
		openLoop,
		{Go: "\tnow := denoise(clock())", JS: "\tconst now = denoise(clock());", Phase: loopcore.PhaseMeasure, value: now},
		measureTime, keepTime, addTime, whileDue, update, subtractStep, endWhile, drawBlended, endLoop,
	},
	"semi-fixed": {
		openLoop, readClock, measureTime, keepTime, addTime,
		{Go: "\tfor acc > 0 {", JS: "\twhile (acc > 0) {", Phase: loopcore.PhaseTest, value: due},
		{Go: "\t\tupdate(min(acc, step))", JS: "\t\tupdate(Math.min(acc, step));", Phase: loopcore.PhaseUpdate, value: updateLength},
		{Go: "\t\tacc -= min(acc, step)", JS: "\t\tacc -= Math.min(acc, step);", Phase: loopcore.PhaseSubtract, value: held},
		endWhile, drawLatest, endLoop,
	},
	"variable": {
		openLoop, readClock,
		{Go: measureTime.Go, JS: measureTime.JS, Phase: loopcore.PhaseAdd, value: elapsed},
		{Go: keepTime.Go, JS: keepTime.JS, Phase: loopcore.PhaseAdd},
		{Go: "\tupdate(dt / slow)", JS: "\tupdate(dt / slow);", Phase: loopcore.PhaseUpdate, value: tick},
		drawLatest, endLoop,
	},
	"per-frame": {
		{Go: openLoop.Go, JS: openLoop.JS, Phase: loopcore.PhaseMeasure, value: now},
		{Go: "\tupdate(step)", JS: "\tupdate(step);", Phase: loopcore.PhaseUpdate, value: tick},
		drawLatest, endLoop,
	},
	"classic": {
		openLoop, readClock,
		{Go: "\tdt := min(now-last, 1)", JS: "\tconst dt = Math.min(now-last, 1);", Phase: loopcore.PhaseMeasure, value: elapsed},
		keepTime,
		{Go: "\tacc += dt", JS: "\tacc += dt;", Phase: loopcore.PhaseAdd, value: heldRealTime, Accumulates: true},
		{Go: "\tfor acc > slow*step {", JS: "\twhile (acc > slow*step) {", Phase: loopcore.PhaseTest, value: due},
		update,
		{Go: "\t\tacc -= slow * step", JS: "\t\tacc -= slow * step;", Phase: loopcore.PhaseSubtract, value: heldRealTime},
		endWhile,
		{Go: "\trender(acc / slow / step)", JS: "\trender(acc / slow / step);", Phase: loopcore.PhaseDraw, value: alpha},
		endLoop,
	},
	"throttled": {
		openLoop,
		{Go: "\tnow := clock() / slow", JS: "\tconst now = clock() / slow;", Phase: loopcore.PhaseMeasure, value: now},
		{Go: "\tif now < last+1/fps { continue }", JS: "\tif (now < last + 1/fps) return;", Phase: loopcore.PhaseMeasure},
		{Go: "\tacc += now - last", JS: "\tacc += now - last;", Phase: loopcore.PhaseAdd, value: held, Accumulates: true},
		{Go: keepTime.Go, JS: keepTime.JS, Phase: loopcore.PhaseAdd},
		whileDue, update, subtractStep, endWhile, drawLatest, endLoop,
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
		{"time in hand", held(s)}, {"dropped", readable.Time(s.Frame.Dropped)}, {"alpha", alpha(s)},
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
		loopcore.PhaseMeasure:  "Next: wait for a frame, and measure the time.",
		loopcore.PhaseAdd:      "Next: take in the time that has passed.",
		loopcore.PhaseTest:     "Next: is there enough time for an update?",
		loopcore.PhaseUpdate:   "Next: update. Only this moves the game.",
		loopcore.PhaseSubtract: "Next: pay for that update.",
		loopcore.PhaseDraw:     "Next: draw.",
	}[phase]
}
