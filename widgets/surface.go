package widgets

import (
	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/loopcore"
)

// Pointer is what the mouse is doing on a Surface, in the canvas's pixels.
type Pointer struct {
	Hovered      bool
	X, Y         float64
	Clicked      bool    // released without a drag
	DragX, DragY float64 // since the last frame
	Wheel        float64
}

// Surface is an area to draw a chart on. The zero value is ready.
type Surface struct{ canvas loopcore.Canvas }

// Draw adds an imgui item of this size. It calls draw with an empty canvas of the same size, and then paints the canvas.
func (s *Surface) Draw(id string, width, height float64, draw func(*loopcore.Canvas, Pointer)) {
	pointer := Area(id, width, height)
	s.canvas.Clear()
	s.canvas.Width, s.canvas.Height = max(width, 1), max(height, 1)
	lo, hi := imgui.ItemRectMin(), imgui.ItemRectMax()
	visible := imgui.IsItemVisible()
	draw(&s.canvas, pointer)
	if visible {
		paint(&s.canvas, lo, hi)
	}
}

// Picture adds an imgui item of this size, and paints an existing canvas in it.
func Picture(id string, width, height float64, c *loopcore.Canvas) Pointer {
	pointer := Area(id, width, height)
	paint(c, imgui.ItemRectMin(), imgui.ItemRectMax())
	return pointer
}

// Area adds an invisible imgui item of this size, and returns what the mouse is doing on it.
//
// Deprecated: Area is plumbing for loopscope's own window. It goes on working.
func Area(id string, width, height float64) Pointer {
	scale := Scale()
	io := imgui.CurrentIO()
	released := imgui.InvisibleButton(id, imgui.Vec2{X: max(float32(width)*scale, 1), Y: max(float32(height)*scale, 1)})
	at := imgui.MousePos().Sub(imgui.ItemRectMin())
	p := Pointer{Hovered: imgui.IsItemHovered(), X: float64(at.X / scale), Y: float64(at.Y / scale)}
	if imgui.IsItemActive() && imgui.IsMouseDragging(imgui.MouseButtonLeft) {
		p.DragX, p.DragY = float64(io.MouseDelta().X/scale), float64(io.MouseDelta().Y/scale)
	}
	if p.Hovered {
		p.Clicked = released && imgui.MouseDragDelta() == imgui.Vec2{}
		p.Wheel = float64(io.MouseWheel())
	}
	return p
}

func paint(c *loopcore.Canvas, lo, hi imgui.Vec2) {
	scale := Scale()
	list := imgui.WindowDrawList()
	at := func(x, y float32) imgui.Vec2 { return imgui.Vec2{X: lo.X + x*scale, Y: lo.Y + y*scale} }
	list.PushClipRectV(lo, hi, true)
	defer list.PopClipRect()
	for i := range c.Shapes {
		s := &c.Shapes[i]
		p := at(s.X, s.Y)
		color := Packed(s.Color)
		switch s.Kind {
		case loopcore.ShapeRect:
			list.AddRectFilled(p, at(s.X2, s.Y2), color)
		case loopcore.ShapeLine:
			halfPixel := imgui.Vec2{X: 0.5, Y: 0.5} // imgui adds this to each end of a line
			list.AddLineV(p.Sub(halfPixel), at(s.X2, s.Y2).Sub(halfPixel), color, s.Size*scale)
		case loopcore.ShapeCircle:
			list.AddCircleFilled(p, s.Size*scale, color)
		case loopcore.ShapeRing, loopcore.ShapeStrobe:
			list.AddCircleV(p, s.Size*scale, color, 0, s.X2*scale)
		case loopcore.ShapeText:
			if s.X2 != 0 {
				p.X -= TextWidth(s.Text) * s.X2
			}
			list.AddTextVec2(p, color, printable(s.Text))
		}
	}
}
