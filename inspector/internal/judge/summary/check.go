package summary

import (
	"fmt"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/film"
	"github.com/loopscope/loopscope/inspector/internal/judge/homework"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

// Check is everything that is reported about a checked game. Its JSON is a public format, and must stay compatible.
type Check struct {
	check.Result
	// Marks is set only for the homework.
	homework.Marks
	// Camera records screenshots of the same game with the same seed. It is nil if the game could not be started.
	Camera film.Camera `json:"-"`
	// Pair is the side-by-side film of two displays for a report, or nil.
	Pair *film.Pair `json:"-"`
}

// CanBeFilmed reports whether the game was played to a verdict, so that two displays can be shown side by side.
func (c Check) CanBeFilmed() bool { return c.Camera != nil && c.Verdict != check.Unknown }

// MayMissPlay reports whether the check found nothing, but may never have got past the title screen. Such a result does
// not show that the game is correct.
func (c Check) MayMissPlay() bool {
	return c.Verdict == check.Same && c.Covered != nil && c.Covered.MayMissPlay && !c.IsAssignment()
}

// UnreachedLines counts the lines that can change the game, and are known not to have run.
func (c Check) UnreachedLines() int {
	if c.Covered == nil || c.Covered.Of == nil || c.Covered.Ran == nil {
		return 0
	}
	return *c.Covered.Of - *c.Covered.Ran
}

// Headline is the result as a short sentence, with no full stop.
func (c Check) Headline() string {
	var accepted int
	for _, line := range c.Lines {
		if line.Accepted != "" {
			accepted++
		}
	}
	toChange := len(c.Lines) - accepted
	switch {
	case c.IsAssignment():
		return "Homework: " + c.Outcome()
	case c.Verdict == check.Unknown:
		return "No verdict"
	case c.MayMissPlay():
		return "Play may not have been reached"
	case accepted > 0 && toChange == 0 && c.Passes():
		return "Only accepted lines depend on the frame rate"
	case c.Verdict == check.Same && c.UnreachedLines() > 0:
		return "What was played is the same on every display"
	case c.Verdict == check.Same:
		return "It runs the same on every display"
	case c.Loop != nil:
		return "The whole game depends on the frame rate"
	case toChange == 1:
		return "1 line depends on the frame rate"
	case toChange > 1:
		return fmt.Sprintf("%d lines depend on the frame rate", toChange)
	case c.Verdict == check.Partly:
		return "Part of it depends on the display"
	}
	return "It depends on the display"
}

// Title returns the game's name, followed by the name of the play if it has one.
func (c Check) Title() string {
	if c.Play == "" {
		return c.Game
	}
	return fmt.Sprintf(`%s, "%s"`, c.Game, c.Play)
}

// IsAssignment reports whether the game is the homework.
func (c Check) IsAssignment() bool { return len(c.Stages) > 0 }

// Passes reports whether an assignment meets every stage, or another game runs the same everywhere.
func (c Check) Passes() bool {
	if c.IsAssignment() {
		return c.Stages.AreAllMet()
	}
	return c.Verdict == check.Same
}

// Outcome is the result in a few words: the verdict, or the marks.
func (c Check) Outcome() string {
	if c.IsAssignment() {
		return c.Score()
	}
	return string(c.Verdict)
}

// FirstProblem returns the first reason why a homework submission does not get full marks, or "" if it gets them.
func (c Check) FirstProblem() string {
	switch {
	case c.IsAssignment():
		return c.Stages.FirstProblem()
	case c.Verdict == check.Unknown:
		return "It was not marked: " + c.Reason
	}
	return "This is another game, and not the assignment."
}

// Fold splits the lines to change into those that are shown in full, and those in a collapsed section.
type Fold struct {
	Unfolded, Folded []lines.Line
	Title            string // This is the heading of the collapsed section.
}

// FoldLines shows at most mostUnfolded lines in full. If the whole game depends on the frame rate, only its loop is
// shown in full, and all other lines are collapsed.
func (c Check) FoldLines(mostUnfolded int) Fold {
	if c.Loop != nil {
		loop := lines.Line{Diagnostic: *c.Loop}
		return Fold{Unfolded: []lines.Line{loop}, Folded: c.Lines, Title: readable.Count(len(c.Lines), "line") + " that this loop runs"}
	}
	count := min(len(c.Lines), mostUnfolded)
	return Fold{Unfolded: c.Lines[:count], Folded: c.Lines[count:], Title: readable.Count(len(c.Lines)-count, "more line")}
}
