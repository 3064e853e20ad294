package scenes

import (
	"fmt"

	"github.com/loopscope/loopscope/loopcore"
)

const (
	wallAt    = 480.0 // px from the gun
	rangeEnd  = 760.0 // px from the gun to the edge of the picture
	shotEvery = 0.05  // seconds

	mostFiringTime = 1000 // seconds; bounds the shots that one huge update fires
	exampleLife    = 1    // seconds after which any new shot replaces the example shot
	mostStrides    = 200  // the most positions drawn for a slow example shot
	labelledHeight = 60   // px; a shorter canvas has no room for the size labels
	verdictWidth   = 420  // px; a narrower canvas has no room for the "hits" or "goes through" text
)

// bullet fires shots at a wall, to show tunnelling. For each shot, state.list holds the current and
// previous position of its tip.
type bullet struct {
	state
	speed, size, wall, swept float64

	sinceShot, fired float64
	shots, tunnelled float64
	// These describe the example shot, which is drawn at its position after every update. A shot that
	// tunnelled is preferred to a shot that hit.
	exampleTip, exampleTravel, exampleAge float64
}

func newBullet(int64) loopcore.Game {
	g := &bullet{speed: 6000, size: 25, wall: 40}
	g.recordWidth = 2
	g.fields = []*float64{&g.sinceShot, &g.fired, &g.shots, &g.tunnelled, &g.exampleTip, &g.exampleTravel, &g.exampleAge}
	g.publish()
	return g
}

func (g *bullet) Params() []loopcore.Param {
	return []loopcore.Param{
		{Name: "speed", Unit: "px/s", Help: "How fast a shot flies", Value: &g.speed, Min: 50, Max: 100000},
		{Name: "size", Unit: "px", Help: "The length of a shot", Value: &g.size, Min: 0, Max: 100},
		{Name: "wall", Unit: "px", Help: "The thickness of the wall", Value: &g.wall, Min: 1, Max: 150},
		{Name: "collision", Help: "Test only where a shot lands, or its whole path", Value: &g.swept, Choices: []string{"discrete", "swept"}},
	}
}

func (g *bullet) publish() {
	g.Watch("shots", g.shots)
	g.Watch("tunnelled", g.tunnelled)
	g.Watch("safe_step_ms", (g.size+g.wall)/g.speed*1000)
}

func (g *bullet) Update(dt float64) {
	travel := float64(g.speed * dt)
	g.sinceShot = min(g.sinceShot+dt, mostFiringTime)
	for g.sinceShot >= shotEvery {
		g.sinceShot -= shotEvery
		g.fired++
		start := -spread(g.fired) * travel
		g.list = append(g.list, start, start)
	}
	g.exampleAge += dt
	flying := g.list[:0]
	for i := 0; i < len(g.list); i += 2 {
		before := g.list[i]
		tip := before + travel
		arrived := before < wallAt && tip >= wallAt
		hit := false
		if arrived {
			hit = g.strike(tip, travel)
		}
		if hit || before > rangeEnd {
			continue
		}
		flying = append(flying, tip, before)
	}
	g.list = flying
	g.publish()
}

// strike decides whether a shot hits or tunnels. Call it when the shot's tip has just passed the front of the wall.
func (g *bullet) strike(tip, travel float64) (hit bool) {
	hit = g.swept != 0 || !g.pastWall(tip)
	g.shots++
	if !hit {
		g.tunnelled++
	}
	noFreshExample := g.exampleAge > exampleLife || g.exampleTravel == 0
	betterExample := !hit && !g.pastWall(g.exampleTip)
	if noFreshExample || betterExample {
		g.exampleTip = tip
		g.exampleTravel = travel
		g.exampleAge = 0
	}
	return hit
}

func (g *bullet) pastWall(tip float64) bool { return tip-g.size > wallAt+g.wall }

func (g *bullet) Render(c *loopcore.Canvas, alpha float64) {
	scale := c.Width / rangeEnd
	top := loopcore.TextHeight + 4.0
	height := c.Height - top
	thick := min(height/5, 14)
	shot := func(tip, y float64, color loopcore.Color) {
		c.Rect((tip-g.size)*scale, y-thick/2, max(g.size*scale, 2), thick, color)
	}
	c.Rect(wallAt*scale, top, max(g.wall*scale, 1), height, loopcore.Muted.Fade(0.5))
	for i := 0; i < len(g.list); i += 2 {
		color := loopcore.Blue
		if g.list[i] >= wallAt {
			color = loopcore.Red
		}
		shot(lerp(g.list[i+1], g.list[i], alpha), top+height*0.36, color)
	}
	if height > labelledHeight {
		c.Text((wallAt+g.wall)*scale+4, top, fmt.Sprintf("wall: %.0f px", g.wall), loopcore.Muted)
		c.Text(6, top, fmt.Sprintf("shot: %.0f px", g.size), loopcore.Blue)
	}
	c.Text(6, 2, fmt.Sprintf("%.0f of %.0f went through", g.tunnelled, g.shots), loopcore.Ink)
	if g.exampleTravel == 0 {
		return
	}
	y := top + height*0.72
	verdict, color := "hits", loopcore.Blue
	if g.pastWall(g.exampleTip) && g.swept == 0 {
		verdict, color = "goes through", loopcore.Red
	}
	if g.swept != 0 {
		c.Line((g.exampleTip-g.exampleTravel)*scale, y, g.exampleTip*scale, y, 2, color)
	}
	tip := g.exampleTip - g.exampleTravel
	for n := 0; tip > 0 && n < mostStrides; n++ {
		shot(tip, y, loopcore.Orange.Fade(0.6))
		c.Line(tip*scale, y-thick, tip*scale, y+thick, 1, loopcore.Orange)
		tip -= g.exampleTravel
	}
	shot(g.exampleTip, y, color)
	if c.Width > verdictWidth {
		c.AlignedText(c.Width-6, 2, 1, fmt.Sprintf("%.0f px in each update: it %s", g.exampleTravel, verdict), color)
	}
}
