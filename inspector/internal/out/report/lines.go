package report

import (
	"fmt"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
)

const (
	// mostUnfolded is how many lines to change are shown without a click. They fill about one screen.
	mostUnfolded = 5
	// mostLinesOfEach limits the lines for each game in a report of several games, to keep the page under 2 MB.
	mostLinesOfEach = 10
	// mostCodeLetters is several times the length of a line that a person would write.
	mostCodeLetters = 400
	// mostDiffLines limits the patch that a report shows. The file that --patch writes is never cut.
	mostDiffLines = 400
)

// changes holds the lines to change, and their effects on the game's outcomes.
type changes struct {
	// Unfolded lines are always visible, and Folded lines need a click. If the whole game is tied to the frame rate, only the line
	// of its loop is unfolded.
	Unfolded, Folded []lines.Line
	FoldTitle        string
	LeftOut          string // This sentence says how many lines were left out, if any.
	Outcomes         []lines.Outcome
}

// patch is a diff, with the result of checking the patched game.
type patch struct {
	Text     string
	IsProved bool
	Left     []lines.Line
	Diff     []diffLine
	LeftOut  string // This sentence says that the diff was cut, if it was.
}

// diffLine is one line of a diff, with the CSS class that colours it.
type diffLine struct{ Class, Text string }

// linesOf returns up to most of a check's lines to change. It returns nil if the check found no line and no outcome.
func linesOf(r summary.Check, most int) *changes {
	if len(r.Lines) == 0 && r.Loop == nil && len(r.Outcomes) == 0 {
		return nil
	}
	c := &changes{Outcomes: r.Outcomes[:min(len(r.Outcomes), most)]}
	fold := r.FoldLines(mostUnfolded)
	c.Unfolded = fold.Unfolded
	c.FoldTitle = fold.Title
	c.Folded = fold.Folded[:min(len(fold.Folded), most-len(fold.Unfolded))]
	if more := len(fold.Folded) - len(c.Folded); more > 0 {
		c.LeftOut = fmt.Sprintf("And %d more; --json has them all.", more)
	}
	return c
}

func patchOf(from *check.Patch) *patch {
	if from == nil {
		return nil
	}
	p := &patch{Text: from.Text, Left: from.Left[:min(len(from.Left), mostRows)]}
	p.IsProved = from.Diff != "" && from.Verdict == check.Same && from.SameAt60
	for text := range strings.Lines(from.Diff) {
		if len(p.Diff) == mostDiffLines {
			p.LeftOut = fmt.Sprintf("These are the diff's first %d lines. The file that --patch wrote has them all.", mostDiffLines)
			break
		}
		p.Diff = append(p.Diff, diffLine{Class: diffClass(text), Text: strings.TrimRight(text, "\r\n")})
	}
	return p
}

func diffClass(text string) string {
	switch {
	case strings.HasPrefix(text, "--- "), strings.HasPrefix(text, "+++ "), strings.HasPrefix(text, "@@"):
		return "muted"
	case strings.HasPrefix(text, "-"):
		return "old"
	case strings.HasPrefix(text, "+"):
		return "new"
	}
	return ""
}

// safeCode prepares a game's source code for the page. Unlike safe, it keeps text that looks like a path, because in code that may
// be a regular expression or a URL.
func safeCode(code string) string {
	// A tab is shown as four spaces, the most common indent.
	const tab = "    "
	return readable.Shortened(readable.Lines(strings.ReplaceAll(code, "\t", tab)), mostCodeLetters)
}
