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
	// mostUnfolded lines fill about one screen.
	mostUnfolded = 5
	// mostLinesOfEach keeps the report of mostDetailed games under 2 MB.
	mostLinesOfEach = 10
	// mostCodeLetters is several times the length of a line that a person would write.
	mostCodeLetters = 400
	// mostDiffLines is more than anybody reads in a report. The patch's own file is whole.
	mostDiffLines = 400
)

// changes is the lines to change, and what follows from them.
type changes struct {
	// Unfolded has the loop alone, if the whole game is tied to frames.
	Unfolded, Folded []lines.Line
	FoldTitle        string
	LeftOut          string // This tells of the lines for which there is no room.
	Outcomes         []lines.Outcome
}

// patch is a diff, and what was proved of it.
type patch struct {
	Text     string
	IsProved bool
	Left     []lines.Line
	Diff     []diffLine
	LeftOut  string // This tells of the diff's lines for which there is no room.
}

// diffLine has the class that colours it.
type diffLine struct{ Class, Text string }

// linesOf lists so many lines at most. It is nil if there is nothing to tell.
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

// safeCode readies a game's code. Unlike safe, it keeps what looks like a path, as that may be a regular expression or an address.
func safeCode(code string) string {
	// A tab is shown as wide as the commonest indent.
	const tab = "    "
	return readable.Shortened(readable.Lines(strings.ReplaceAll(code, "\t", tab)), mostCodeLetters)
}
