package session

import (
	"errors"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
)

// CanPatch reports whether the game is a page in a browser that loopscope opened.
func (g *Game) CanPatch() bool { return g.run.About().Page != nil }

// PlayPatched reloads the page with a check's edits to its scripts. No file changes. If one
// of those files has changed since the check, there is a notice, and the page plays with no patch.
func (g *Game) PlayPatched(edits []code.Edit) error {
	switch {
	case !g.CanPatch():
		return errors.New("only a page in a browser that loopscope opened can be played with a patch")
	case len(edits) == 0:
		return errors.New("there is no patch to play")
	}
	g.run.About().Page.SetPatch(edits)
	return nil
}

// PlayUnpatched reloads a patched page with its original scripts.
func (g *Game) PlayUnpatched() {
	if g.IsPatched() {
		g.run.About().Page.SetPatch(nil)
	}
}

// IsPatched reports whether the page plays with a patch.
func (g *Game) IsPatched() bool { return g.CanPatch() && g.run.About().Page.IsPatched() }

// WhyNotGoBack says why the page cannot be replayed to the frame at this position of the history. It returns "" if it can.
func (g *Game) WhyNotGoBack(position int64) string {
	about := g.run.About()
	switch {
	case about.Page == nil:
		return "only a page in a browser that loopscope opened can be replayed"
	case about.State != source.Live:
		return "the page is no longer connected"
	case !g.run.Lane().IsInPresentRun(position):
		return "that frame is from before the page last loaded"
	}
	return ""
}

// GoBack reloads the page, replays it up to the frame at this position of the history, and pauses it there. The later frames
// stay in the history until the page resumes. A notice says whether the replay drew the same as the original.
func (g *Game) GoBack(position int64) error {
	if whyNot := g.WhyNotGoBack(position); whyNot != "" {
		return errors.New("cannot go back: " + whyNot)
	}
	g.run.About().Page.GoBack(g.run.Lane().History.Frame(position).Index)
	return nil
}
