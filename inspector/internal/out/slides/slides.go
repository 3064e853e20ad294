// Package slides draws the pictures that show the point of a lesson's page. Each is
// made from the frames of the page's lanes, for the window and for a handout alike.
package slides

import (
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

// Picture fills a canvas, from lanes as they stand.
type Picture func(c *loopcore.Canvas, lanes []*source.Lane)

// Named returns the picture that a page asks for by a name in its list of panels, or nil.
func Named(name string) Picture {
	return map[string]Picture{"race": race, "ledge": ledge, "leap": leap, "refreshes": refreshes}[name]
}

// HasPicture reports whether a page makes its point with one of these pictures.
func HasPicture(page *presets.Page) bool {
	return slices.ContainsFunc(page.Show, func(name string) bool { return Named(name) != nil })
}

// Shown returns the panels of a page, which has the usual ones if it names none.
func Shown(page *presets.Page) []string {
	if len(page.Show) == 0 {
		return []string{"scene", "strip", "graph", "meter"}
	}
	return page.Show
}

const lineHeight = loopcore.TextHeight

func colorOf(lane int) loopcore.Color {
	return [presets.MaxLanes]loopcore.Color{loopcore.Orange, loopcore.Blue, loopcore.Purple, loopcore.Ink}[lane%presets.MaxLanes]
}

// framesSoFar returns the positions of the frames up to the one on view.
func framesSoFar(lane *source.Lane) (first, end int64) {
	first, _ = lane.History.Bounds()
	if now, ok := lane.Now(); ok {
		return first, now + 1
	}
	return first, first
}
