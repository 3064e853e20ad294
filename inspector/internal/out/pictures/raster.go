package pictures

import (
	"image"
	"image/draw"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets/chart"
)

// painter draws canvases on an image. Shapes are anti-aliased, so that motion
// is not rounded to whole pixels.
type painter struct {
	image  *image.RGBA
	theme  chart.Theme
	scale  float64
	face   font.Face
	filler vector.Rasterizer
}

func newPainter(width, height int, scale float64, theme chart.Theme) *painter {
	typeface, _ := opentype.Parse(goregular.TTF) // The font is embedded, so this cannot fail.
	const measuredSize = 1024                    // This size in px is so large that rounding the metrics does not matter.
	metrics, _ := typeface.Metrics(nil, fixed.I(measuredSize), font.HintingNone)
	em := loopcore.TextHeight * scale * measuredSize / float64((metrics.Ascent + metrics.Descent).Round())
	face, _ := opentype.NewFace(typeface, &opentype.FaceOptions{Size: em, DPI: 72})
	return &painter{image: image.NewRGBA(image.Rect(0, 0, width, height)), theme: theme, scale: scale, face: face}
}

func (p *painter) clear() {
	draw.Draw(p.image, p.image.Rect, image.NewUniform(p.theme.Resolve(loopcore.Paper)), image.Point{}, draw.Src)
}

type point struct{ x, y float64 }

// paint draws a canvas at the left edge of the image. top is its y position, before scaling.
func (p *painter) paint(c *loopcore.Canvas, top float64) {
	at := func(x, y float32) point { return point{float64(x) * p.scale, (float64(y) + top) * p.scale} }
	clip := image.Rect(0, int(top*p.scale), int(c.Width*p.scale), int((top+c.Height)*p.scale)).Intersect(p.image.Rect)
	for _, s := range c.Shapes {
		a, b := at(s.X, s.Y), at(s.X2, s.Y2)
		size := float64(s.Size) * p.scale
		ink := image.NewUniform(p.theme.Resolve(s.Color))
		switch s.Kind {
		case loopcore.ShapeRect:
			p.fill(clip, ink, []point{a, {b.x, a.y}, b, {a.x, b.y}})
		case loopcore.ShapeLine:
			if length := math.Hypot(b.x-a.x, b.y-a.y); length > 0 {
				dx, dy := (b.y-a.y)/length*size/2, (a.x-b.x)/length*size/2
				p.fill(clip, ink, []point{{a.x + dx, a.y + dy}, {b.x + dx, b.y + dy}, {b.x - dx, b.y - dy}, {a.x - dx, a.y - dy}})
			}
		case loopcore.ShapeCircle:
			p.fill(clip, ink, circle(a, size, 1))
		case loopcore.ShapeRing, loopcore.ShapeStrobe:
			half := float64(s.X2) * p.scale / 2
			p.fill(clip, ink, circle(a, size+half, 1), circle(a, max(size-half, 0), -1))
		case loopcore.ShapeText:
			text := readable.Line(s.Text)
			d := font.Drawer{Dst: p.image.SubImage(clip).(draw.Image), Src: ink, Face: p.face}
			left := a.x - float64(s.X2)*float64(d.MeasureString(text).Round())
			d.Dot = fixed.P(int(left), int(a.y)+p.face.Metrics().Ascent.Round())
			d.DrawString(text)
		}
	}
}

// circle returns a polygon. direction is 1 or -1, and sets the winding order. A hole must wind the opposite way to the shape
// around it.
func circle(centre point, radius, direction float64) []point {
	// A larger circle gets more corners: one for each pixel of radius, within these limits.
	const leastCorners, mostExtraCorners = 12, 100
	points := make([]point, leastCorners+int(min(max(radius, 0), mostExtraCorners)))
	for i := range points {
		sin, cos := math.Sincos(direction * 2 * math.Pi * float64(i) / float64(len(points)))
		points[i] = point{centre.x + radius*cos, centre.y + radius*sin}
	}
	return points
}

func (p *painter) fill(clip image.Rectangle, ink image.Image, outlines ...[]point) {
	var box image.Rectangle
	for _, q := range outlines[0] {
		box = box.Union(image.Rect(int(q.x)-1, int(q.y)-1, int(q.x)+1, int(q.y)+1))
	}
	box = box.Intersect(clip)
	if box.Empty() {
		return
	}
	p.filler.Reset(box.Dx(), box.Dy())
	for _, outline := range outlines {
		for i, q := range outline {
			// Points are clamped, because the rasterizer is slow for points far outside its area.
			const least, most = -4096, 8192
			x := min(max(q.x-float64(box.Min.X), least), most)
			y := min(max(q.y-float64(box.Min.Y), least), most)
			if i == 0 {
				p.filler.MoveTo(float32(x), float32(y))
			} else {
				p.filler.LineTo(float32(x), float32(y))
			}
		}
		p.filler.ClosePath()
	}
	p.filler.Draw(p.image, box, ink, image.Point{})
}
