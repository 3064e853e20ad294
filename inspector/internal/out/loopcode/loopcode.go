// Package loopcode generates the source code of each game loop. The window shows that code as a listing to step
// through, and "loopscope code" prints it to paste into a game. Both are built from the lines in lines.go. For a
// game whose engine owns the loop, engines.go generates settings instead.
//
// The tests run the generated code in each language on 11 traces of frame times. Every frame must have the same
// updates and alpha as the real loop.
package loopcode

import (
	"slices"
	"strings"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/timestep"
)

// Language is a programming language in which a loop can be generated.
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

// spellings has the text of one line in each language. The text is empty in a language that does not need the line.
type spellings [languages]string

// Line is one line of a loop. Times in the code are in seconds.
type Line struct {
	code spellings
	// why is a comment above the line, in the code to paste.
	why string
	// isPlumbing marks set-up code. It is in the code to paste, but not in the window's listing.
	isPlumbing bool
	// isForShipping marks a line that only a real game needs. It is left out of a lesson's code.
	isForShipping bool
	// If needs is set, the line is included only when needs returns true for the settings.
	needs func(loopcore.Settings) bool

	phase       loopcore.Phase
	hasPhase    bool // This is set if phase is valid. The line is then highlighted during that phase.
	accumulates bool // This is set if the line adds the frame time to the accumulator.
	value       func(*loopcore.Status) string
}

// In returns the line's text in a language, indented with tabs.
func (l Line) In(language Language) string { return l.code[language] }

// Shown is like In, but indents with two spaces, for display.
func (l Line) Shown(language Language) string { return strings.ReplaceAll(l.In(language), "\t", "  ") }

// RunsIn reports whether the line runs during the given phase of the loop.
func (l Line) RunsIn(phase loopcore.Phase) bool { return l.hasPhase && l.phase == phase }

// Value returns the current value of the line's variable in the running loop, or "" if there is none to show.
func (l Line) Value(s *loopcore.Status) string {
	if l.value == nil {
		return ""
	}
	return l.value(s)
}

// ValueLetters returns how many characters to reserve after the line for its Value.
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

// Unused selects the features to leave out of a loop's code.
type Unused struct {
	Slow, MaxFrame, Alpha, Cap bool
	// Shipping leaves out what only a real game needs, such as the guard against rounding errors.
	Shipping bool
}

// UnusedInLesson returns the features to hide in a lesson's code. A page's code omits slow, maxFrame and alpha unless
// the page uses them. given has the settings that the page sets explicitly.
func UnusedInLesson(s loopcore.Settings, given loopcore.Patch) Unused {
	_, namesMaxFrame := given["max_frame"]
	kind, _ := timestep.Lookup(s.Loop)
	return Unused{Slow: s.Slow == 1, MaxFrame: !namesMaxFrame, Alpha: s.Blend == loopcore.BlendNone || !kind.HasAlpha, Shipping: true, Cap: true}
}

// Of returns the code of the loop that the settings select. It returns false for a loop that imitates an engine.
// Such a loop has no code, only a description from Rule.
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

// editsFor returns the text replacements that remove unused features from the lines. They also make the render
// call pass the right alpha for the blend.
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

// Languages lists the languages in which this loop is available.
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

// Rule describes in words a loop that imitates an engine.
func Rule(loop string) string { return rulesInWords[loop] }

// NamedRule returns the loop's name followed by its Rule. It is shown in place of a listing.
func NamedRule(loop string) string { return loop + ": " + Rule(loop) }

// rulesInWords describes the loops that imitate engines, which have no listing.
var rulesInWords = map[string]string{
	"mainloop-js": "Skip a frame that comes sooner than 1/fps after the last. Otherwise add its time, and update while a step is held, " +
		"but at most 240 times. What is still owed is kept, so alpha can pass 1.",
	"ebitengine": "Learn the usual frame interval. While it is close to a whole number of ticks, or a tick to a whole number of frames, " +
		"keep that pattern unless a whole tick out. Otherwise round to the nearest tick. Hold at most 5 ticks, or 83 ms if that is more.",
	"godot3": "Count whole steps, then bend that count by up to half a step towards the pattern of the last 12 frames, " +
		"and carry the difference. Run at most 8 steps. Slow motion shrinks the step.",
}
