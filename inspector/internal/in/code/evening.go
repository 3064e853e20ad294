package code

import (
	"fmt"
	"regexp"
)

// These edits even a line out, so that the rest of the game can be judged without its fault. They are only ever
// served, and never offered. They read the probe's script/evening.js, and change nothing at all at 60 Hz.

// EvenUpdates is how many whole sixtieths of a second end in this frame. It keeps a count whole.
var EvenUpdates = FrameTime{Served: "$loopscopeUpdates()", PerSecond: 60}

// EvenFrames is the frame's length in sixtieths of a second. It follows the first of the game's own
// frame times if there is one, as an engine may smooth that, and the line must stay in step with its neighbours.
func EvenFrames(own []FrameTime) FrameTime {
	if len(own) == 0 {
		return FrameTime{Served: "$loopscopeFrames()", PerSecond: 60}
	}
	return FrameTime{Served: fmt.Sprintf("$loopscopeFrames(%s * 60 / %d)", own[0].Served, own[0].PerSecond), PerSecond: 60}
}

// EvenedCount runs a count 60 times a second, with the statements next to it that test it, as
// "if (count % 30 === 0)" does. It returns nil unless the count is at the start of a statement of its function.
func (s *Site) EvenedCount() []Edit {
	f, text := s.Function, s.Script.Text
	name := text[s.Subject.Start:s.Subject.End]
	start, err := regexp.Compile(`^(if\s*\()?[\s(!+-]*` + regexp.QuoteMeta(name) + `[^\w$.]`)
	startsWithCount := func(place int) bool {
		return err == nil && place >= 0 && place < len(f.Statements) && start.MatchString(text[f.Statements[place]:f.End])
	}
	first := f.StatementAt(s.Whole.Start)
	if !startsWithCount(first) {
		return nil
	}
	last := first
	for startsWithCount(first - 1) {
		first--
	}
	for startsWithCount(last + 1) {
		last++
	}
	opening := "for (let $updates = " + EvenUpdates.Served + "; $updates > 0; $updates--) {"
	return f.inMinifiedLoop(Span{f.statement(first).Start, f.statement(last).End}, opening)
}
