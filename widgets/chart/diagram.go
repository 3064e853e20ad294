package chart

import (
	"slices"
	"strconv"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

const (
	diagramFrames  = 80  // bounds the frames that are drawn
	diagramUpdates = 200 // bounds the updates that are drawn for each

	// The diagram spans framesInView typical frames, or fewer if each would get under frameWidth px. It always
	// spans at least stepsInView steps.
	framesInView = 12
	frameWidth   = 75
	stepsInView  = 3.5

	countWidth = 18 // px that a frame's count of updates needs
)

// Diagram draws real time above and game time below, with a line from each frame to each update that it ran. newest is the
// position of the last finished frame to draw. If making is not nil, it is a frame in progress, which is drawn after that.
func Diagram(c *loopcore.Canvas, h *loopcore.History, newest int64, making *loopcore.Frame) {
	var frames []loopcore.Frame // the newest first
	if making != nil {
		frames = append(frames, *making)
	}
	first, end := h.Bounds()
	for at := min(newest, end-1); at >= first && len(frames) < diagramFrames; at-- {
		frames = append(frames, *h.Frame(at))
		if h.Frame(at).Flags&loopcore.Restarted != 0 {
			break
		}
	}
	const left, right = 6, 76
	upper, lower := 2*lineHeight+10.0, max(c.Height-3*lineHeight-10, 3*lineHeight+20)
	c.Line(left, upper, c.Width-left, upper, 1.5, loopcore.Muted)
	c.Line(left, lower, c.Width-left, lower, 1.5, loopcore.Muted)
	c.Text(left, 0, "Real time: frames", loopcore.Blue)
	c.Text(left, lower+6, "Game time: updates", loopcore.Orange)
	if len(frames) == 0 || frames[0].Slow == 0 {
		return
	}

	// Both time lines have the same scale. They are aligned so that the newest frame is above the game time plus
	// the time left in the accumulator.
	latest := frames[0]
	step := time.Duration(latest.Step * 1e9)
	inView := min(len(frames), framesInView+1)
	oldest := frames[inView-1]
	usual := (latest.Time - oldest.Time + oldest.Interval) / time.Duration(inView)
	span := max(float64(usual)*min(c.Width/frameWidth, framesInView), stepsInView*float64(step)*latest.Slow, 1)
	scale := (c.Width - left - right) / span
	realX := func(t time.Duration) float64 { return c.Width - right - float64(latest.Time-t)*scale }
	gameX := func(t time.Duration) float64 {
		return c.Width - right - float64(latest.Game+latest.Held-t)*latest.Slow*scale
	}

	freeX := c.Width + 20
	for _, frame := range frames {
		x := realX(frame.Time)
		if x < left {
			break
		}
		c.Rect(x-1.5, upper-7, 3, 14, loopcore.Blue)
		roomForAll := float64(usual)*scale > countWidth
		if freeX-x > countWidth && (frame.Updates > 0 || roomForAll) {
			c.AlignedText(x, lineHeight, 0.5, strconv.Itoa(int(frame.Updates)), loopcore.Ink)
			freeX = x
		}
		for i := range time.Duration(min(frame.Updates, diagramUpdates)) {
			if to := gameX(frame.Game - i*time.Duration(frame.Step*1e9)); to >= left {
				c.Line(x, upper+7, to, lower-6, 1.2, loopcore.Orange.Fade(0.7))
				c.Rect(to-1.5, lower-6, 3, 12, loopcore.Orange)
			}
		}
	}
	c.AlignedText(c.Width-left, lineHeight, 1, "updates", loopcore.Muted)
	// A game with its own loop may not report its accumulator, or which moment it draws.
	knowsAccumulator := latest.Flags&loopcore.OwnLoop == 0 || slices.ContainsFunc(frames, func(f loopcore.Frame) bool { return f.Held != 0 })
	if knowsAccumulator {
		c.Rect(gameX(latest.Game), lower-2, max(gameX(latest.Game+latest.Held)-gameX(latest.Game), 0), 4, loopcore.Purple)
		c.AlignedText(c.Width-left, lower-lineHeight-4, 1, "left over", loopcore.Purple)
	}

	mark := func(row, x, align float64, text string, color loopcore.Color) {
		y := lower + 6 + row*lineHeight
		c.Line(x, lower, x, y+lineHeight-3, 1, color)
		c.AlignedText(x+4-8*align, y, align, text, color)
	}
	mark(1, gameX(latest.Game-step), 1, "previous", loopcore.Muted)
	mark(0, gameX(latest.Game), 0, "current", loopcore.Ink)
	if making == nil && knowsAccumulator {
		c.Circle(gameX(latest.Shown), lower, 5, loopcore.Purple)
		const finestTime = 100 * time.Microsecond
		behindMS := float64((latest.Game+latest.Held-latest.Shown)/finestTime) / 10
		mark(2, gameX(latest.Shown), 1, "drawn, "+number(behindMS)+" ms behind", loopcore.Purple)
	}
}
