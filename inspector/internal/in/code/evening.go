package code

import (
	"fmt"
	"regexp"
)

// The edits in this file "even out" a line: they make it behave on every display as it does at 60 Hz. The rest of
// the game can then be judged without that line's fault. These edits are only played, and never offered as a patch.
// They call the probe's script/evening.js, and change nothing at 60 Hz.

// EvenUpdates is how many 60 Hz updates are due in this frame. It is an integer, so a counter stays an integer.
var EvenUpdates = FrameTime{Served: "$loopscopeUpdates()", PerSecond: 60}

// EvenFrames returns the frame's length, in 60 Hz frames. It uses the game's own delta time, own[0], if there is
// one. An engine may smooth its delta time, and the line must stay in step with the lines around it.
func EvenFrames(own []FrameTime) FrameTime {
	if len(own) == 0 {
		return FrameTime{Served: "$loopscopeFrames()", PerSecond: 60}
	}
	return FrameTime{Served: fmt.Sprintf("$loopscopeFrames(%s * 60 / %d)", own[0].Served, own[0].PerSecond), PerSecond: 60}
}

// EvenedCount makes a counter run 60 times a second. Neighbouring statements that test it, such as "if (count % 30
// === 0)", run with it. It returns nil unless the counter starts a statement directly in its function's body.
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
