// Package loopcode gives each loop as code: to step through beside the real one, and
// to paste into a game. Both come from the lines in lines.go. Tests run them in their
// own languages. engines.go has an engine's settings, for a game whose loop is the engine's.
package loopcode

import (
	"slices"
	"strings"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/timestep"
)

// Language is one in which loops are written.
type Language int

// The languages.
const (
	JS Language = iota
	Lua
	C
	Python
	Go
	languages
)

func (l Language) String() string {
	return [languages]string{"JavaScript", "Lua", "C", "Python", "Go"}[l]
}

// spellings has a line in each language. It is empty in one that does not have the line.
type spellings [languages]string

// Line is one line of a loop. Times in the code are in seconds.
type Line struct {
	code spellings
	// why is a comment above the line, in the code to paste.
	why string
	// isPlumbing keeps the line out of a listing, which shows only the loop.
	isPlumbing bool
	// isForShipping keeps it out of a lesson's code too.
	isForShipping bool
	// needs, if set, says whether the settings call for the line.
	needs func(loopcore.Settings) bool

	phase       loopcore.Phase
	isLit       bool // The line has a phase.
	accumulates bool // It adds a frame's time to the accumulator.
	value       func(*loopcore.Status) string
}

// In returns the line in one language, with tabs.
func (l Line) In(language Language) string { return l.code[language] }

// Shown is In for a screen, where two spaces take the place of each tab.
func (l Line) Shown(language Language) string { return strings.ReplaceAll(l.In(language), "\t", "  ") }

// RunsIn reports whether the line is one of those of a phase.
func (l Line) RunsIn(phase loopcore.Phase) bool { return l.isLit && l.phase == phase }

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

// Loop is a loop's code, for some settings.
type Loop struct {
	lines    []Line
	settings loopcore.Settings
}

// Unused names the parts of a loop that its code leaves out.
type Unused struct {
	Slow, MaxFrame, Alpha, Cap bool
	// Shipping is what only a real game needs, such as the guard against rounding.
	Shipping bool
}

// UnusedInLesson leaves out what a page has not taught. Given has the settings that the page names.
func UnusedInLesson(s loopcore.Settings, given loopcore.Patch) Unused {
	_, namesMaxFrame := given["max_frame"]
	kind, _ := timestep.Lookup(s.Loop)
	return Unused{Slow: s.Slow == 1, MaxFrame: !namesMaxFrame, Alpha: s.Blend == loopcore.BlendNone || !kind.HasAlpha, Shipping: true, Cap: true}
}

// Of returns false for a model of an engine, which has only a Rule.
func Of(s loopcore.Settings, unused Unused) (Loop, bool) {
	if kind, _ := timestep.Lookup(s.Loop); unused.Cap && !kind.OwnCap {
		s.FPS = 0
	}
	loop := Loop{settings: s}
	edit := editsFor(s, unused)
	for _, line := range listings[s.Loop] {
		if line.needs != nil && !line.needs(s) || line.isForShipping && unused.Shipping {
			continue
		}
		for language, code := range line.code {
			line.code[language] = edit.Replace(code)
		}
		if unused.Alpha && line.RunsIn(loopcore.PhaseDraw) {
			line.value = nil
		}
		if unused.Shipping && line.why == whyHeadStart {
			line.why = ""
		}
		loop.lines = append(loop.lines, line)
	}
	return loop, len(loop.lines) > 0
}

// editsFor takes the unused parts out of the lines, and gives render the alpha of the blend.
func editsFor(s loopcore.Settings, unused Unused) *strings.Replacer {
	var pairs []string
	share := "acc / slow / step"
	if unused.Slow {
		share = "acc / step"
	}
	switch {
	case unused.Alpha:
		pairs = append(pairs, "render(acc / step)", "render()", "render(acc / slow / step)", "render()", "render(1)", "render()")
	case s.Blend == loopcore.BlendNone:
		pairs = append(pairs, "render(acc / step)", "render(1)", "render(acc / slow / step)", "render(1)")
	case s.Blend == loopcore.Extrapolate:
		pairs = append(pairs, "render(acc / step)", "render(1 + acc / step)", "render(acc / slow / step)", "render(1 + "+share+")")
	}
	if unused.Slow {
		pairs = append(pairs, " / slow", "", "slow * step", "step", "slow*step", "step", ", slow,", ", 1,")
	}
	if unused.MaxFrame {
		for _, clamped := range []string{
			"Math.min(now - last, maxFrame)", "math.min(now - last, maxFrame)", "fmin(now - last, max_frame)", "min(now - last, max_frame)", "min(now-last, maxFrame)",
		} {
			pairs = append(pairs, clamped, "now - last")
		}
	}
	if unused.Shipping {
		pairs = append(pairs, headStart, "0")
	}
	return strings.NewReplacer(pairs...)
}

// Languages lists those that the loop is written in.
func (l Loop) Languages() (all []Language) {
	for language := range languages {
		if slices.ContainsFunc(l.lines, func(line Line) bool { return line.RunsIn(loopcore.PhaseUpdate) && line.In(language) != "" }) {
			all = append(all, language)
		}
	}
	return all
}

// Listing returns the lines to step through.
func (l Loop) Listing(language Language) []Line {
	return slices.DeleteFunc(slices.Clone(l.lines), func(line Line) bool { return line.isPlumbing || line.In(language) == "" })
}

// HasAccumulator reports whether the code keeps an accumulator.
func (l Loop) HasAccumulator() bool {
	return slices.ContainsFunc(l.lines, func(line Line) bool { return line.accumulates })
}

// Rule describes a model of an engine.
func Rule(loop string) string { return rulesInWords[loop] }

// NamedRule is the Rule after its loop's name, to stand in the place of a listing.
func NamedRule(loop string) string { return loop + ": " + Rule(loop) }

// rulesInWords describes the models of engines, which have no listing.
var rulesInWords = map[string]string{
	"mainloop-js": "Skip a frame that comes sooner than 1/fps after the last. Otherwise add its time, and update while a step is held, " +
		"but at most 240 times. What is still owed is kept, so alpha can pass 1.",
	"ebitengine": "Learn the usual frame interval. While it is close to a whole number of ticks, or a tick to a whole number of frames, " +
		"keep that pattern unless a whole tick out. Otherwise round to the nearest tick. Hold at most 5 ticks, or 83 ms if that is more.",
	"godot3": "Count whole steps, then bend that count by up to half a step towards the pattern of the last 12 frames, " +
		"and carry the difference. Run at most 8 steps. Slow motion shrinks the step.",
}
