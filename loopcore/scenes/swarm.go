package scenes

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/loopscope/loopscope/loopcore"
)

// These are the offsets of a body's values in state.list. bodyWidth is the number of values per body.
const (
	bodyX = iota
	bodyY
	bodyVX
	bodyVY
	bodyPreviousX
	bodyPreviousY
	bodyWidth
)

const (
	leastBodies = 2     // one mirrored pair
	mostBodies  = 10000 // bounds the cost of an update, at 50 million pairs

	startSpread = 0.6  // bodies start this far from the middle at most; 1 is near the edge
	totalPush   = 0.1  // shared among the bodies, so that their number does not change the motion much
	softening   = 0.01 // added to a squared distance, so that close bodies get a finite push
)

// swarm has every body push every other, so its cost grows with the square of
// their number. Bodies start in mirrored pairs and pushes are equal and
// opposite, so the centre of mass should stay exactly in the middle.
type swarm struct {
	state
	count, seed float64
}

func newSwarm(seed int64) loopcore.Game {
	g := &swarm{count: 200, seed: float64(uint32(seed ^ seed>>32))}
	g.recordWidth = bodyWidth
	g.fields = []*float64{&g.seed}
	return g
}

func (g *swarm) Params() []loopcore.Param {
	return []loopcore.Param{{Name: "count", Unit: "bodies", Help: "Raise it until an update costs more than a step", Value: &g.count, Min: leastBodies, Max: mostBodies}}
}

func (g *swarm) populate() {
	pairs := int(min(max(g.count, leastBodies), mostBodies)) / 2
	want := pairs * 2 * bodyWidth
	if len(g.list) == want {
		return
	}
	g.list = g.list[:0]
	random := rand.New(rand.NewPCG(uint64(g.seed), 0))
	// next turns 24 random bits into a number from -1 to 1.
	next := func() float64 { return float64(random.Uint64()>>40)/(1<<23) - 1 }
	for len(g.list) < want {
		x, y := next()*startSpread, next()*startSpread
		g.list = append(g.list, x, y, -y, x, x, y)
		g.list = append(g.list, -x, -y, y, -x, -x, -y) // its mirror image
	}
}

func (g *swarm) Update(dt float64) {
	g.populate()
	g.push(dt)
	defer g.Zone("move").End()
	var sumX, sumY float64
	for b := g.list; len(b) > 0; b = b[bodyWidth:] {
		b[bodyPreviousX], b[bodyPreviousY] = b[bodyX], b[bodyY]
		b[bodyVX] -= float64(b[bodyX] * dt)
		b[bodyVY] -= float64(b[bodyY] * dt)
		b[bodyX] += float64(b[bodyVX] * dt)
		b[bodyY] += float64(b[bodyVY] * dt)
		sumX, sumY = sumX+b[bodyX], sumY+b[bodyY]
	}
	bodies := float64(len(g.list) / bodyWidth)
	g.Watch("bodies", bodies)
	g.Watch("centre_error_px", math.Hypot(sumX, sumY)/bodies*100)
}

func (g *swarm) push(dt float64) {
	defer g.Zone("forces").End()
	strength := totalPush * dt / float64(len(g.list)/bodyWidth)
	for a := g.list; len(a) > 0; a = a[bodyWidth:] {
		for b := a[bodyWidth:]; len(b) >= bodyWidth; b = b[bodyWidth:] {
			dx, dy := a[bodyX]-b[bodyX], a[bodyY]-b[bodyY]
			force := strength / (float64(dx*dx) + float64(dy*dy) + softening)
			dx, dy = float64(dx*force), float64(dy*force)
			a[bodyVX], a[bodyVY] = a[bodyVX]+dx, a[bodyVY]+dy
			b[bodyVX], b[bodyVY] = b[bodyVX]-dx, b[bodyVY]-dy
		}
	}
}

func (g *swarm) Render(c *loopcore.Canvas, alpha float64) {
	defer g.Zone("draw bodies").End()
	for b := g.list; len(b) > 0; b = b[bodyWidth:] {
		x, y := lerp(b[bodyPreviousX], b[bodyX], alpha), lerp(b[bodyPreviousY], b[bodyY], alpha)
		c.Rect(c.Width*(0.5+x*0.45), c.Height*(0.5+y*0.45), 3, 3, loopcore.Blue)
	}
	n := len(g.list) / bodyWidth
	c.Text(6, 2, fmt.Sprintf("%d bodies, %d pairs in each update", n, n*(n-1)/2), loopcore.Ink)
}
