// Package slides has what a lesson's page shows beside its words: its pictures, its graphs and its
// meter. Each is made from the frames of the page's lanes, for the window, a handout and the site alike.
package slides

import (
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/out/diagrams"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

// Picture shows the point of a page.
type Picture struct {
	Name  string // A page asks for it by this.
	Shows string // This is for a reader who cannot see it.
	// Draw fills a canvas, from lanes as they stand.
	Draw func(c *loopcore.Canvas, lanes []*source.Lane)

	height, heightPerLane float64
}

// Height is what the picture needs, in px.
func (p Picture) Height(lanes int) float64 { return p.height + p.heightPerLane*float64(lanes) }

var pictures = []Picture{
	{Name: "race", Shows: "A race to a finish line, with a runner for each game", Draw: race, height: 22, heightPerLane: 70},
	{Name: "ledge", Shows: "The first jump of each game, under a ledge", Draw: ledge, height: 280},
	{Name: "leap", Shows: "How far the game moves after a stall", Draw: leap, height: 130},
	{Name: "refreshes", Shows: "Each refresh of the display, drawn or skipped", Draw: refreshes, height: 110},
	{Name: "screen", Shows: "What the screen shows in each of its last refreshes", Draw: screen, heightPerLane: screenHeight},
	{Name: "press", Shows: "The waits between a press and its picture", Draw: press, height: 1.3 * diagrams.PressHeight},
}

// PicturesIn returns the pictures among some panels.
func PicturesIn(panels []string) []Picture {
	return slices.DeleteFunc(slices.Clone(pictures), func(p Picture) bool { return !slices.Contains(panels, p.Name) })
}

// HasPicture reports whether a page makes its point with one of these pictures.
func HasPicture(page *presets.Page) bool { return len(PicturesIn(page.Show)) > 0 }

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
