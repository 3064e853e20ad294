package scenes

import "github.com/loopscope/loopscope/loopcore"

// logo moves our logo at a constant speed. It draws the logo twice: at the latest update, and interpolated
// or extrapolated.
type logo struct {
	state
	speed        float64
	x, previous  float64
	trueX, ideal float64
}

func newLogo(int64) loopcore.Game {
	g := &logo{speed: 100}
	g.fields = []*float64{&g.x, &g.previous, &g.trueX, &g.ideal}
	g.Watch("position_px", 0)
	g.Watch("true_position_px", 0)
	return g
}

func (g *logo) Params() []loopcore.Param {
	return []loopcore.Param{{Name: "speed", Unit: "px/s", Help: "How fast the logo moves; 100 is 0.1 px/ms", Value: &g.speed, Min: 1, Max: 5000}}
}

func (g *logo) StartFrame(ideal float64) {
	g.trueX += float64(g.speed * (ideal - g.ideal))
	g.ideal = ideal
	g.Watch("true_position_px", g.trueX)
}

func (g *logo) Update(dt float64) {
	g.previous = g.x
	g.x += float64(g.speed * dt)
	g.Watch("position_px", g.x)
}

func (g *logo) Render(c *loopcore.Canvas, alpha float64) {
	const left = 128
	radius := min(c.Height/7, 26)
	track := max(c.Width-left-2*radius, 1)
	at := func(x float64) float64 { return left + wrap(x, track) }

	trueX := at(g.trueX)
	c.Line(trueX, 0, trueX, c.Height, 1, loopcore.Muted.Fade(0.6))
	const labelHeight = 140 // px; a lower canvas has no room above the rows
	if c.Height > labelHeight {
		c.AlignedText(trueX-5, 0, 1, "true position", loopcore.Muted)
	}
	row := func(y float64, label string, x float64, color loopcore.Color) {
		c.Line(left, y, left+track, y, 1, loopcore.Faint)
		c.Text(6, y-loopcore.TextHeight/2, label, color)
		c.Strobe(at(x), y, radius, color)
		drawLogo(c, at(x), y, radius, color)
	}
	if c.Blend == loopcore.BlendNone {
		row(c.Height/2, "last update", g.x, loopcore.Orange)
		return
	}
	row(c.Height*0.29, "last update", g.x, loopcore.Orange)
	label := "interpolated"
	if c.Blend == loopcore.Extrapolate {
		label = "extrapolated"
	}
	row(c.Height*0.73, label, lerp(g.previous, g.x, alpha), loopcore.Blue)
}

// drawLogo draws a magnifying glass whose lens is a clock.
func drawLogo(c *loopcore.Canvas, x, y, r float64, color loopcore.Color) {
	c.Line(x+r*0.7, y+r*0.7, x+r*1.3, y+r*1.3, r*0.3, color)
	c.Circle(x, y, r, loopcore.Paper)
	c.Ring(x, y, r*0.9, r*0.22, color)
	c.Line(x, y, x, y-r*0.58, r*0.13, loopcore.Ink)
	c.Line(x, y, x+r*0.42, y, r*0.13, loopcore.Ink)
	c.Circle(x, y, r*0.12, loopcore.Ink)
}
