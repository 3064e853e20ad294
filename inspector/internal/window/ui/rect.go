package ui

import (
	"math"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

// Rect is a place on the screen. A layout is made by cutting parts off one.
type Rect struct{ X, Y, Width, Height float64 }

// Right returns the x of the right edge.
func (r Rect) Right() float64 { return r.X + r.Width }

// Bottom returns the y of the bottom edge.
func (r Rect) Bottom() float64 { return r.Y + r.Height }

// Inset returns r with a margin removed: across on the left and right, and down on the top and bottom.
func (r Rect) Inset(across, down float64) Rect {
	return Rect{r.X + across, r.Y + down, max(r.Width-2*across, 0), max(r.Height-2*down, 0)}
}

// Centered returns a rectangle of this height, centred vertically on r.
func (r Rect) Centered(height float64) Rect {
	return Rect{r.X, r.Y + (r.Height-height)/2, r.Width, height}
}

// CutTop takes a part off the top, and returns it.
func (r *Rect) CutTop(height float64) Rect {
	part := Rect{r.X, r.Y, r.Width, min(max(height, 0), r.Height)}
	r.Y += part.Height
	r.Height -= part.Height
	return part
}

// CutBottom takes a part off the bottom, and returns it.
func (r *Rect) CutBottom(height float64) Rect {
	height = min(max(height, 0), r.Height)
	r.Height -= height
	return Rect{r.X, r.Bottom(), r.Width, height}
}

// CutLeft takes a part off the left, and returns it.
func (r *Rect) CutLeft(width float64) Rect {
	part := Rect{r.X, r.Y, min(max(width, 0), r.Width), r.Height}
	r.X += part.Width
	r.Width -= part.Width
	return part
}

// CutRight takes a part off the right, and returns it.
func (r *Rect) CutRight(width float64) Rect {
	width = min(max(width, 0), r.Width)
	r.Width -= width
	return Rect{r.Right(), r.Y, width, r.Height}
}

func scale() float64 { return float64(widgets.Scale()) }

// onScreen rounds to whole pixels, so that edges and letters are sharp.
func onScreen(x, y float64) imgui.Vec2 {
	s := scale()
	return imgui.Vec2{X: float32(math.Round(x * s)), Y: float32(math.Round(y * s))}
}

func (r Rect) corners() (lo, hi imgui.Vec2) {
	return onScreen(r.X, r.Y), onScreen(r.Right(), r.Bottom())
}

// Size returns the size in screen pixels. It is at least 1 by 1, because imgui takes 0 to mean all the available space.
func (r Rect) Size() imgui.Vec2 {
	lo, hi := r.corners()
	return imgui.Vec2{X: max(hi.X-lo.X, 1), Y: max(hi.Y-lo.Y, 1)}
}

func fromScreen(at, size imgui.Vec2) Rect {
	s := scale()
	return Rect{float64(at.X) / s, float64(at.Y) / s, max(float64(size.X)/s, 0), max(float64(size.Y)/s, 0)}
}

// Screen returns all of the window.
func Screen() Rect { return fromScreen(imgui.Vec2{}, imgui.CurrentIO().DisplaySize()) }

// Room returns the space that is left in the panel.
func Room() Rect { return fromScreen(imgui.CursorScreenPos(), imgui.ContentRegionAvail()) }

// MoveTo moves imgui's cursor to the top left of r. imgui requires a control to be drawn after that.
func MoveTo(r Rect) { imgui.SetCursorScreenPos(onScreen(r.X, r.Y)) }

// Reserve adds an empty item of this height across the panel, and returns its rectangle.
func Reserve(height float64) Rect {
	r := Room()
	r.Height = height
	imgui.Dummy(r.Size())
	return r
}

// Space leaves a gap below the last item, on top of the usual one.
func Space(height float64) { Reserve(height - Tight) }

// Fill paints a place.
func Fill(r Rect, color loopcore.Color, radius float64) {
	lo, hi := r.corners()
	imgui.WindowDrawList().AddRectFilledV(lo, hi, widgets.Packed(color), float32(radius*scale()), 0)
}

// Outline draws a line around a place.
func Outline(r Rect, color loopcore.Color, radius float64) {
	lo, hi := r.corners()
	imgui.WindowDrawList().AddRectV(lo, hi, widgets.Packed(color), float32(radius*scale()), 0, 1)
}

// Rule draws a line across the panel, between two parts of it.
func Rule() { Fill(Reserve(Gap+1).Centered(1), Line, 0) }

// Hovered reports whether the pointer rests on a place of this panel.
func Hovered(r Rect) bool {
	return imgui.IsMouseHoveringRect(r.corners()) && imgui.IsWindowHoveredV(imgui.HoveredFlagsStationary) && !imgui.IsAnyItemActive()
}

// HintOver shows text while the pointer rests on a place.
func HintOver(r Rect, text string) {
	if text != "" && Hovered(r) {
		widgets.Tooltip(text)
	}
}
