// Package slides draws what a lesson's page shows beside its text: pictures, graphs and the meter. All are made from
// the frames of the page's lanes. The window, the handout and the course site all use this package.
package slides

import (
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/out/diagrams"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

// Picture is an illustration that a lesson's page can show.
type Picture struct {
	Name  string // A page lists this name to show the picture.
	Shows string // This is the alt text.
	// Draw draws the picture on a canvas, from the lanes' current frames.
	Draw func(c *loopcore.Canvas, lanes []*source.Lane)

	height, heightPerLane float64
}

// Height returns the height that the picture needs for a number of lanes, in px.
func (p Picture) Height(lanes int) float64 { return p.height + p.heightPerLane*float64(lanes) }

var pictures = []Picture{
	{Name: "race", Shows: "A race to a finish line, with a runner for each game", Draw: race, height: 22, heightPerLane: 70},
	{Name: "ledge", Shows: "The first jump of each game, under a ledge", Draw: ledge, height: 280},
	{Name: "leap", Shows: "How far the game moves after a stall", Draw: leap, height: 130},
	{Name: "refreshes", Shows: "Each refresh of the display, drawn or skipped", Draw: refreshes, height: 110},
	{Name: "screen", Shows: "What the screen shows in each of its last refreshes", Draw: screen, heightPerLane: screenHeight},
	{Name: "press", Shows: "The waits between a press and its picture", Draw: press, height: 1.3 * diagrams.PressHeight},
}

// PicturesIn returns the pictures whose names are in panels.
func PicturesIn(panels []string) []Picture {
	return slices.DeleteFunc(slices.Clone(pictures), func(p Picture) bool { return !slices.Contains(panels, p.Name) })
}

// HasPicture reports whether a page shows any Picture.
func HasPicture(page *presets.Page) bool { return len(PicturesIn(page.Show)) > 0 }

// Shown returns the names of a page's panels, or the default panels if the page lists none.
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

// framesSoFar returns the range of positions from a lane's oldest frame to its current frame. end is exclusive.
func framesSoFar(lane *source.Lane) (first, end int64) {
	first, _ = lane.History.Bounds()
	if now, ok := lane.Now(); ok {
		return first, now + 1
	}
	return first, first
}
