package ui

import "github.com/AllenDang/cimgui-go/imgui"

// Spots lets tests find controls. If it is not nil, it records each control's rectangle on the screen, by name. A panel whose
// content does not fit is recorded as Clipped or Scrolls, followed by its ID.
var Spots map[string][2]imgui.Vec2

// These are the prefixes for panels in Spots.
const (
	Clipped = "clipped: "
	Scrolls = "scrolls: "
)

// Spot records the rectangle of imgui's last item in Spots.
func Spot(name string) {
	if Spots != nil && imgui.IsItemVisible() {
		Spots[name] = [2]imgui.Vec2{imgui.ItemRectMin(), imgui.ItemRectMax()}
	}
}

func noteOverflow(id string, canScroll bool) {
	// Rectangles are rounded to whole pixels, so content may overflow its panel by this much.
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
