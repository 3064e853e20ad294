package ui

import "github.com/AllenDang/cimgui-go/imgui"

// Spots is for tests that drive the window. Unless it is nil, it notes where
// each control is on the screen, by name. A panel whose content does not fit is
// noted under Clipped or Scrolls, with its ID after that.
var Spots map[string][2]imgui.Vec2

// These start the names of the panels in Spots.
const (
	Clipped = "clipped: "
	Scrolls = "scrolls: "
)

// Spot notes where the last item is.
func Spot(name string) {
	if Spots != nil && imgui.IsItemVisible() {
		Spots[name] = [2]imgui.Vec2{imgui.ItemRectMin(), imgui.ItemRectMax()}
	}
}

func noteOverflow(id string, canScroll bool) {
	// Places are rounded to whole pixels, so one may end a little past its panel.
	const slack = 2
	if Spots == nil {
		return
	}
	isTooTall := imgui.ScrollMaxY() > slack
	if imgui.ScrollMaxX() > slack || isTooTall && !canScroll {
		noteOverflowOf(id)
	} else if isTooTall {
		Spots[Scrolls+id] = [2]imgui.Vec2{}
	}
}

func noteOverflowOf(id string) {
	if Spots != nil {
		Spots[Clipped+id] = [2]imgui.Vec2{}
	}
}
