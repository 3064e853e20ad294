package chart

import (
	"strconv"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// Diagram draws real time above and game time below, with a line from each
// frame to each update that it ran. The newest frame is the one at a position,
// unless making is a frame still under way.
func Diagram(c *loopcore.Canvas, h *loopcore.History, newest int64, making *loopcore.Frame) {
	var frames []loopcore.Frame // the newest first
	if making != nil {
		frames = append(frames, *making)
	}
	first, end := h.Bounds()
	for at := min(newest, end-1); at >= first && len(frames) < 80; at-- {
		if frames = append(frames, *h.Frame(at)); h.Frame(at).Flags&loopcore.Restarted != 0 {
			break
		}
	}
	const left, right = 6, 76
	upper, lower := 2*line+10.0, max(c.Height-3*line-10, 3*line+20)
	c.Line(left, upper, c.Width-left, upper, 1.5, loopcore.Muted)
	c.Line(left, lower, c.Width-left, lower, 1.5, loopcore.Muted)
	c.Text(left, 0, "Real time: frames", loopcore.Blue)
	c.Text(left, lower+6, "Game time: updates", loopcore.Orange)
	if len(frames) == 0 || frames[0].Slow == 0 {
		return
	}

	// Both lines share a scale, and meet at the newest frame: there the game
	// would be, had it used up its accumulator.
	f := frames[0]
	step := time.Duration(f.Step * 1e9)
	usual := (f.Time - frames[min(len(frames)-1, 12)].Time + frames[min(len(frames)-1, 12)].Interval) / time.Duration(min(len(frames), 13))
	span := max(float64(usual)*min(c.Width/75, 12), 3.5*float64(step)*f.Slow, 1)
	scale := (c.Width - left - right) / span
	realX := func(t time.Duration) float64 { return c.Width - right - float64(f.Time-t)*scale }
	gameX := func(t time.Duration) float64 { return c.Width - right - float64(f.Game+f.Held-t)*f.Slow*scale }

	free := c.Width + 20
	for _, g := range frames {
		x := realX(g.Time)
		if x < left {
			break
		}
		c.Rect(x-1.5, upper-7, 3, 14, loopcore.Blue)
		if free-x > 18 && (g.Updates > 0 || float64(usual)*scale > 18) {
			c.AlignedText(x, line, 0.5, strconv.Itoa(int(g.Updates)), loopcore.Ink)
			free = x
		}
		for i := range time.Duration(min(g.Updates, 200)) {
			if to := gameX(g.Game - i*time.Duration(g.Step*1e9)); to >= left {
				c.Line(x, upper+7, to, lower-6, 1.2, loopcore.Orange.Fade(0.7))
				c.Rect(to-1.5, lower-6, 3, 12, loopcore.Orange)
			}
		}
	}
	c.AlignedText(c.Width-left, line, 1, "updates", loopcore.Muted)
	c.Rect(gameX(f.Game), lower-2, max(gameX(f.Game+f.Held)-gameX(f.Game), 0), 4, loopcore.Green)
	c.AlignedText(c.Width-left, lower-line-4, 1, "in hand", loopcore.Green)

	mark := func(row, x, align float64, text string, color loopcore.Color) {
		y := lower + 6 + row*line
		c.Line(x, lower, x, y+line-3, 1, color)
		c.AlignedText(x+4-8*align, y, align, text, color)
	}
	mark(1, gameX(f.Game-step), 1, "previous", loopcore.Muted)
	mark(0, gameX(f.Game), 0, "current", loopcore.Ink)
	if making == nil {
		c.Circle(gameX(f.Shown), lower, 5, loopcore.Purple)
		mark(2, gameX(f.Shown), 1, "drawn, "+number(float64((f.Game+f.Held-f.Shown)/1e5)/10)+" ms behind", loopcore.Purple)
	}
}
