package slides

import (
	"fmt"
	"math"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	// refreshPitch is the width of one refresh's cell, in px. It has room for the time that is printed in the cell.
	refreshPitch = 44
	tallestCell  = 64
)

// refreshes draws a cell for each refresh of the first lane's display. A cell says whether the game drew a frame for
// that refresh. The cells fill from the left and then start again, because a scrolling row would be too fast to read.
func refreshes(c *loopcore.Canvas, lanes []*source.Lane) {
	lane := lanes[0]
	settings := lane.Status.Settings
	if settings.Refresh == 0 {
		c.Text(2, 2, "The refreshes need a display: set refresh.", loopcore.Muted)
		return
	}
	period := 1 / settings.Refresh
	numberOf := func(t time.Duration) int64 { return int64(math.Round(t.Seconds() / period)) }
	count := max(int64(c.Width/refreshPitch), 1)
	latest := numberOf(max(lane.Status.Frame.Display, lane.Status.SkippedAt))
	before := max(latest-1, 0) / count * count

	// Each cell shows the time since the last refresh that got a frame, so find that refresh for the first cell.
	drawn := map[int64]bool{numberOf(lane.Status.Frame.Display): true}
	var lastDrawn int64
	first, end := framesSoFar(lane)
	for at := end - 1; at >= first && lastDrawn == 0; at-- {
		number := numberOf(lane.History.Frame(at).Display)
		drawn[number] = true
		if number <= before {
			lastDrawn = number
		}
	}

	title := "Each refresh, with the ms since the last frame"
	height := min(c.Height-2*lineHeight-12, tallestCell)
	top := (c.Height-height)/2 + 1
	c.Text(2, top-lineHeight-4, title, loopcore.Ink)
	if settings.FPS > 0 {
		c.Text(2, top+height+4, fmt.Sprintf("The cap asks for %.1f ms between frames.", 1000/settings.FPS), loopcore.Muted)
	}
	width := c.Width / float64(count)
	for i := range count {
		number, x := before+i+1, float64(i)*width
		fill, ink := loopcore.Faint.Fade(0.3), loopcore.Red
		word := "skip"
		if number <= latest && drawn[number] {
			fill, ink = loopcore.Blue, loopcore.Paper
			word = "draw"
		}
		c.Rect(x+1, top, width-2, height, fill)
		if number > latest {
			continue
		}
		c.AlignedText(x+width/2, top+height/2-lineHeight, 0.5, word, ink)
		c.AlignedText(x+width/2, top+height/2, 0.5, fmt.Sprintf("%.1f", float64(number-lastDrawn)*period*1000), ink)
		if drawn[number] {
			lastDrawn = number
		}
	}
}
