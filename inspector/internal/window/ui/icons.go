package ui

import (
	"math"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

// Icon is a small picture. They are drawn from shapes, so that they are sharp at any scale.
type Icon int

// The icons.
const (
	NoIcon Icon = iota
	Play
	Pause
	StepBack
	StepOn
	Restart
	Previous
	Next
	Folded
	Unfolded
	Up
	Close
	Tick
	Folder
	File
	Dot
	Stop
)

// IconSize is the side of an icon's square.
const IconSize = 14

// pen draws an icon in coordinates that run from -1 to 1 on both axes.
type pen struct {
	list   *imgui.DrawList
	center imgui.Vec2
	radius float32
	color  uint32
}

func (p pen) at(x, y float32) imgui.Vec2 { return p.center.Add(imgui.Vec2{X: x, Y: y}.Mul(p.radius)) }

func (p pen) box(left, top, right, bottom float32) {
	p.list.AddRectFilled(p.at(left, top), p.at(right, bottom), p.color)
}

// triangle fills a triangle. List the corners clockwise, because imgui anti-aliases the edges only then.
func (p pen) triangle(x1, y1, x2, y2, x3, y3 float32) {
	p.list.AddTriangleFilled(p.at(x1, y1), p.at(x2, y2), p.at(x3, y3), p.color)
}

func (p pen) stroke() { p.list.PathStrokeV(p.color, 0, p.radius/4) }

// lines joins points, each of which is an x and a y.
func (p pen) lines(points ...[2]float32) {
	for _, point := range points {
		p.list.PathLineTo(p.at(point[0], point[1]))
	}
	p.stroke()
}

// Draw paints the icon in the middle of a place.
func (i Icon) Draw(r Rect, color loopcore.Color) {
	p := pen{imgui.WindowDrawList(), onScreen(r.X+r.Width/2, r.Y+r.Height/2), float32(IconSize * scale() / 2), widgets.Packed(color)}
	type point = [2]float32
	switch i {
	case Play:
		p.triangle(-0.8, -1.1, 1.1, 0, -0.8, 1.1)
	case Pause:
		p.box(-0.85, -1, -0.25, 1)
		p.box(0.25, -1, 0.85, 1)
	case StepBack:
		p.box(-0.85, -0.85, -0.55, 0.85)
		p.triangle(-0.5, 0, 0.8, -0.85, 0.8, 0.85)
	case StepOn:
		p.triangle(-0.8, -0.85, 0.5, 0, -0.8, 0.85)
		p.box(0.55, -0.85, 0.85, 0.85)
	case Restart:
		p.list.PathArcTo(p.center, 0.8*p.radius, 0.15*math.Pi, 1.75*math.Pi)
		p.stroke()
		p.triangle(1, -1, 1, -0.05, 0.05, -0.05)
	case Previous:
		p.lines(point{0.3, -0.65}, point{-0.35, 0}, point{0.3, 0.65})
	case Next:
		p.lines(point{-0.3, -0.65}, point{0.35, 0}, point{-0.3, 0.65})
	case Folded:
		p.triangle(-0.4, -0.65, 0.55, 0, -0.4, 0.65)
	case Unfolded:
		p.triangle(-0.65, -0.4, 0.65, -0.4, 0, 0.55)
	case Up:
		p.triangle(-0.65, 0.4, 0, -0.55, 0.65, 0.4)
	case Close:
		p.lines(point{-0.55, -0.55}, point{0.55, 0.55})
		p.lines(point{0.55, -0.55}, point{-0.55, 0.55})
	case Tick:
		p.lines(point{-0.7, 0}, point{-0.2, 0.5}, point{0.7, -0.55})
	case Folder:
		p.box(-1, -0.8, 0, -0.5)
		p.box(-1, -0.5, 1, 0.8)
	case File:
		p.box(-0.7, -0.9, 0.1, 0.9)
		p.box(0.1, -0.2, 0.7, 0.9)
		p.triangle(0.25, -0.85, 0.7, -0.35, 0.25, -0.35)
	case Dot:
		p.list.AddCircleFilled(p.center, 0.6*p.radius, p.color)
	case Stop:
		p.box(-0.6, -0.6, 0.6, 0.6)
	case NoIcon:
	}
}
