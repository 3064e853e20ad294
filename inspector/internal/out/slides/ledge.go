package slides

import (
	"fmt"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	// The ledge is at ledgeShare of the exact jump's height. The default jump clears it with 120 Hz steps, but not with
	// 30 Hz steps.
	ledgeShare = 0.96
	// skyShare is the picture's height as a multiple of the exact jump's. It leaves room for the jumpers and their
	// labels.
	skyShare     = 1.16
	jumperRadius = 8
	// mostJumpFrames limits the work for a jump that never lands.
	mostJumpFrames = 2000
)

func watchIn(r loopcore.Report, name string) float64 {
	for _, w := range r.Watches {
		if w.Name == name {
			return w.Value
		}
	}
	return 0
}

func paramOf(lane *source.Lane, name string) float64 {
	for _, p := range lane.Status.Params {
		if p.Name == name && p.Value != nil {
			return *p.Value
		}
	}
	return 0
}

// jumpPoint is where one frame drew a jumper. time is game time, in seconds.
type jumpPoint struct{ time, height float64 }

// firstJump follows a jump until it lands on the ledge or the ground.
func firstJump(lane *source.Lane, ledgeHeight float64) (path []jumpPoint, apex float64, hasLanded bool) {
	path = []jumpPoint{{}}
	first, end := framesSoFar(lane)
	for at := first; at < min(end, first+mostJumpFrames); at++ {
		r := lane.History.Report(at)
		point := jumpPoint{r.Game.Seconds(), watchIn(r, "height_px")}
		apex = max(apex, point.height)
		floor := 0.0
		if apex >= ledgeHeight {
			floor = ledgeHeight
		}
		if point.height < apex && point.height <= floor {
			return append(path, jumpPoint{point.time, floor}), apex, true
		}
		path = append(path, point)
	}
	return path, apex, false
}

// ledge draws every lane's first jump in one picture, with a ledge that only a high enough jump reaches.
func ledge(c *loopcore.Canvas, lanes []*source.Lane) {
	speed, gravity := paramOf(lanes[0], "speed"), paramOf(lanes[0], "gravity")
	if speed <= 0 || gravity <= 0 {
		c.Text(2, 2, `The ledge needs scene = "jump".`, loopcore.Muted)
		return
	}
	trueApex, flight := speed*speed/(2*gravity), 2*speed/gravity
	ledgeHeight := ledgeShare * trueApex
	top := float64(len(lanes))*(lineHeight+2) + 4
	ground := c.Height - 6
	x := func(time float64) float64 { return 2*jumperRadius + time/flight*(c.Width-4*jumperRadius) }
	y := func(height float64) float64 { return ground - height/(skyShare*trueApex)*(ground-top) }

	const thickness = 5
	c.Rect(0, ground, c.Width, thickness, loopcore.Muted)
	c.Rect(x(flight/2), y(ledgeHeight), c.Width-x(flight/2), thickness, loopcore.Muted)
	c.AlignedText(c.Width-2, y(ledgeHeight)-lineHeight-2, 1, fmt.Sprintf("ledge: %.0f px", ledgeHeight), loopcore.Muted)
	for i, lane := range lanes {
		path, apex, hasLanded := firstJump(lane, ledgeHeight)
		for _, point := range path {
			c.Circle(x(point.time), y(point.height), 2, colorOf(i))
		}
		now := path[len(path)-1]
		c.Circle(x(now.time), y(now.height)-jumperRadius, jumperRadius, colorOf(i))
		label := lane.Title
		if hasLanded && apex >= ledgeHeight {
			label += fmt.Sprintf(": jumps %.1f px, and lands on the ledge", apex)
		} else if hasLanded {
			label += fmt.Sprintf(": jumps %.1f px, which is too low", apex)
		}
		c.Text(2, float64(i)*(lineHeight+2), label, colorOf(i))
	}
}
