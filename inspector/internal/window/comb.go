package window

import (
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
)

const (
	combPitch = 12 // This is the gap between the marks of evenly moving frames.
	// A frame counts as a jump if it moved over this many times the usual distance. That is halfway to a double move.
	jumpFactor = 1.5
	// A frame counts as a repeat if it moved less than this fraction of the usual distance.
	stillShare = 0.01
)

// thingsByCall maps part of a graphics function's name to a plain name for what it draws. The first match is used.
var thingsByCall = []struct{ part, things string }{
	{"Rect", "Rectangles"}, {"Line", "Lines"}, {"Point", "Points"},
	{"Copy", "Sprites"}, {"Texture", "Sprites"}, {"Blit", "Sprites"},
	{"Uniform", "Objects or the camera"}, {"Matrix", "Objects or the camera"}, {"Constants", "Objects or the camera"},
}

// combTitle returns the caption of a comb. name is a place in a page's source, such as "game.js:71", or a
// program's graphics function.
func combTitle(name string) string {
	if strings.Contains(name, ":") {
		return "Drawn at " + name
	}
	for _, call := range thingsByCall {
		if strings.Contains(name, call.part) {
			return call.things
		}
	}
	return "Moving things"
}

// isJump reports whether the move from one place to the next is far longer than the mean move, which is 1, and than
// the moves beside it. A thing that speeds up smoothly makes no jump.
func isJump(places []float64, i int) bool {
	from, to := max(i-1, 0), min(i+2, len(places)-1)
	move := places[i+1] - places[i]
	beside := (places[to] - places[from] - move) / float64(max(to-from-1, 1))
	return move > jumpFactor*max(beside, 1)
}

func drawComb(r ui.Rect, comb motion.Comb) {
	caption := r.CutTop(ui.Small.LineHeight() + 2)
	ui.Small.WriteIn(caption, ui.Left, combTitle(comb.Name), ui.Ink)
	if comb.Name != "" {
		ui.HintOver(caption, "Drawn by "+comb.Name)
	}
	row := r.CutTop(ui.Wide)
	places := comb.Places
	x := func(i int) float64 { return row.Right() - ui.Tight - (places[len(places)-1]-places[i])*combPitch }
	for i := len(places) - 1; i >= 0 && x(i) >= row.X+2; i-- {
		mark := ui.Rect{X: x(i) - 1, Y: row.Y + 2, Width: 2, Height: row.Height - 4}
		ui.Fill(mark, ui.Accent, 0)
		if i+1 == len(places) {
			continue
		}
		if move := places[i+1] - places[i]; move < stillShare {
			ui.Fill(mark.Inset(-1, -2), ui.Fault, 0)
		} else if isJump(places, i) {
			ui.Fill(ui.Rect{X: x(i) + 3, Y: row.Y, Width: move*combPitch - 6, Height: row.Height}.Centered(3), ui.Fault, 0)
		}
	}
}
