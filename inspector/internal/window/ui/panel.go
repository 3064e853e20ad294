package ui

import (
	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

func child(id string, r Rect, padding imgui.Vec2, flags imgui.WindowFlags, draw func()) {
	MoveTo(r)
	imgui.PushStyleVarVec2(imgui.StyleVarWindowPadding, padding)
	open := imgui.BeginChildStrV(id, r.Size(), imgui.ChildFlagsAlwaysUseWindowPadding, flags)
	imgui.PopStyleVar()
	if open {
		draw()
		noteOverflow(id, flags == 0)
	}
	imgui.EndChild()
}

// Panel draws in a place, and clips what does not fit.
func Panel(id string, r Rect, draw func()) {
	child(id, r, imgui.Vec2{}, imgui.WindowFlagsNoScrollbar|imgui.WindowFlagsNoScrollWithMouse, draw)
}

// Scroll draws in a place, within a card's padding, with a scroll bar if it needs one.
func Scroll(id string, r Rect, draw func()) { child(id, r, onScreen(Pad, Gap), 0, draw) }

// PaintCard paints the background of a card.
func PaintCard(r Rect) { Fill(r, Card, CardRadius) }

// Tile draws a small inset card, as tall as its content. It has a coloured stripe down its left edge, unless stripe is 0.
func Tile(id string, stripe loopcore.Color, draw func()) {
	const stripeWidth = 3
	imgui.PushStyleVarVec2(imgui.StyleVarWindowPadding, onScreen(Pad, Pad-2))
	imgui.PushStyleVarFloat(imgui.StyleVarChildRounding, float32(ControlRadius*scale()))
	imgui.PushStyleColorU32(imgui.ColChildBg, widgets.Packed(Well()))
	const flags = imgui.WindowFlagsNoScrollbar | imgui.WindowFlagsNoScrollWithMouse
	open := imgui.BeginChildStrV(id, imgui.Vec2{}, imgui.ChildFlagsAlwaysUseWindowPadding|imgui.ChildFlagsAutoResizeY, flags)
	imgui.PopStyleColor()
	imgui.PopStyleVarV(2)
	if open {
		if stripe != 0 {
			edge := fromScreen(imgui.WindowPos(), imgui.WindowSize())
			Fill(edge.CutLeft(stripeWidth), stripe, stripeWidth)
		}
		draw()
	}
	imgui.EndChild()
	Space(Gap - 2)
}

// Splitter makes the gap between two cards draggable. It returns how far the gap was dragged in this frame.
func Splitter(name string, r Rect) float64 {
	MoveTo(r)
	pointer := widgets.Area(name, r.Width, r.Height)
	Spot(name)
	cursor, drag := imgui.MouseCursorResizeNS, pointer.DragY
	line := r.Centered(2)
	if r.Height > r.Width {
		cursor, drag = imgui.MouseCursorResizeEW, pointer.DragX
		line = r.Inset(r.Width/2-1, 0)
	}
	if pointer.Hovered || imgui.IsItemActive() {
		imgui.SetMouseCursor(cursor)
		Fill(line, Accent, 1)
	}
	return drag
}

// Section draws the heading of a collapsible section, and reports whether the section is open. The summary is
// shown while it is closed.
func Section(title, summary string, openAtFirst bool) bool {
	const height = 27
	state, id := imgui.StateStorage(), imgui.IDStr(title)
	open := state.BoolV(id, openAtFirst)
	r := Room()
	r.Height = height
	clicked, hovered := Clickable(title, r)
	if clicked {
		open = !open
		state.SetBool(id, open)
	}
	Fill(r.CutTop(1), Line, 0)
	r.CutTop(Tight)
	icon, color := Folded, Muted
	if open {
		icon = Unfolded
	}
	if hovered {
		color = Ink
	}
	icon.Draw(r.CutLeft(Pad), color)
	r.CutLeft(Gap)
	Body.WriteIn(r.CutLeft(Body.Width(title)+Gap), Left, title, Ink)
	if !open {
		Small.WriteIn(r, Right, summary, Muted)
	}
	return open
}

// Empty writes centred text in r, to say why there is nothing to show there.
func Empty(r Rect, text string) {
	const widest = 520 // A longer line is hard to read.
	lines := Body.Wrap(text, min(r.Width-2*Pad, widest))
	block := r.Centered(float64(len(lines)) * Body.LineHeight())
	for _, line := range lines {
		Body.WriteIn(block.CutTop(Body.LineHeight()), Center, line, Muted)
	}
}

// Modal is a box in the middle of the window, which takes all input. Call it in
// each frame until draw returns true.
func Modal(id string, width, height float64, draw func(Rect) (done bool)) {
	if !imgui.IsPopupOpenStr(id) {
		imgui.OpenPopupStr(id)
	}
	r := Screen().Inset(Gap, Gap)
	r = r.Inset(max(r.Width-width, 0)/2, max(r.Height-height, 0)/2)
	imgui.SetNextWindowPos(onScreen(r.X, r.Y))
	imgui.SetNextWindowSize(r.Size())
	imgui.PushStyleColorU32(imgui.ColPopupBg, widgets.Packed(Card))
	open := imgui.BeginPopupModalV(id, nil, imgui.WindowFlagsNoDecoration|imgui.WindowFlagsNoMove|imgui.WindowFlagsNoScrollWithMouse)
	imgui.PopStyleColor()
	if !open {
		return
	}
	Outline(r.Inset(1, 1), Line, CardRadius)
	if draw(r.Inset(Wide, Pad)) {
		imgui.CloseCurrentPopup()
	}
	imgui.EndPopup()
}
