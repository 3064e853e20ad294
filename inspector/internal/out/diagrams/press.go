// Package diagrams draws two diagrams on a canvas: how a game's outcome changes with the update rate, and where the latency of one
// key press goes. It does not use the window, and imports only the layers before out.
package diagrams

import (
	"fmt"
	"math"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/latency"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/loopcore"
)

// mostExcerptFrames limits the search for an Excerpt. It covers three steps in the slowest slow motion, on a fast display.
const mostExcerptFrames = 4096

// Excerpt is a short run of frames. It starts at one update, and lasts until the result of the next update is on screen. So it can
// show a key press that comes at any time between the two updates.
type Excerpt struct {
	frames      []loopcore.Frame
	first, last time.Duration // These are the times of the two updates.
}

// ExcerptOf returns the newest Excerpt between the history positions from and to. It returns false if there is none yet.
func ExcerptOf(h *loopcore.History, from, to int64) (Excerpt, bool) {
	oldest, _ := h.Bounds()
	var frames []loopcore.Frame
	for at := max(oldest, from, to-mostExcerptFrames); at <= to; at++ {
		f := h.Frame(at)
		if len(frames) > 0 && !latency.Follows(&frames[len(frames)-1], f) {
			frames = frames[:0]
		}
		frames = append(frames, *f)
	}
	later := -1
	for i := len(frames) - 1; i >= 0; i-- {
		if frames[i].Updates == 0 {
			continue
		}
		if later >= 0 {
			e := Excerpt{frames: frames[i:], first: frames[i].Display, last: frames[later].Display}
			// The frames must continue until the press is on screen, so that the diagram can draw every frame that starts before
			// then.
			split, isShown := latency.Follow(e.frames, e.last)
			if isShown && split.Total() <= readable.MS(frames[len(frames)-1].Display-e.last) {
				return e, true
			}
		}
		later = i
	}
	return Excerpt{}, false
}

// UsualShare is the default Press.Share. At common rates it puts the press between two frames, so that every stage has a visible
// bar.
const UsualShare = 0.3

// NoPressYet is the text to show until there is an Excerpt.
const NoPressYet = "A press is shown here after a few more updates."

// Press is a diagram of one key press, with a bar for each stage of its latency.
type Press struct {
	Excerpt
	// Share is when the press comes, from 0 just after the first update to 1 at the second.
	Share float64
	Mean  *stats.LatencyStages
}

const (
	leastRow   = loopcore.TextHeight + 3
	tallestRow = 52
	// rows is one row for each stage, and three more: the headings, the frames, and the total with the axis.
	rows        = float64(latency.Stages) + 3
	labelWidth  = 128
	figureWidth = 62
	// PressHeight is the smallest canvas height that a Press needs, in px.
	PressHeight = rows * leastRow
)

var stageColors = [latency.Stages]loopcore.Color{loopcore.Muted, loopcore.Orange, loopcore.Purple, loopcore.Blue, loopcore.Red, loopcore.Green}

func (p Press) time() time.Duration {
	return p.first + max(time.Duration(min(p.Share, 1)*float64(p.last-p.first)), 1)
}

// Split returns this press's latency, stage by stage.
func (p Press) Split() latency.Split {
	split, _ := latency.Follow(p.frames, p.time()) // This cannot fail, as an Excerpt lasts until any press in it is on screen.
	return split
}

// scale returns px per ms. The axis ends when the press is on screen. That time is the same for every Share, so the scale stays
// still while the user drags the press.
func (p Press) scale(width float64) float64 {
	span := readable.MS(p.time()-p.first) + p.Split().Total()
	return max(width-labelWidth-2*figureWidth-8, 1) / span
}

// ShareAt converts an x position on a canvas of the given width into a Share.
func (p Press) ShareAt(x, width float64) float64 {
	return min(max((x-labelWidth)/p.scale(width)/readable.MS(p.last-p.first), 0), 1)
}

// Draw draws the diagram. On a canvas taller than PressHeight, the rows grow to fill it.
func (p Press) Draw(c *loopcore.Canvas) {
	rowHeight := min(max(c.Height/rows, leastRow), tallestRow)
	textDrop := (rowHeight - leastRow) / 2
	split, scale := p.Split(), p.scale(c.Width)
	xOf := func(t time.Duration) float64 { return labelWidth + readable.MS(t-p.first)*scale }
	start := xOf(p.time())
	end := start + split.Total()*scale
	bottom := (float64(latency.Stages) + 2) * rowHeight
	figures := func(y float64, one, mean string, color loopcore.Color) {
		c.AlignedText(c.Width-figureWidth, y+textDrop, 1, one, color)
		c.AlignedText(c.Width-2, y+textDrop, 1, mean, color)
	}

	c.Text(2, rowHeight+textDrop, "frames", loopcore.Muted)
	figures(rowHeight, "this press", "mean", loopcore.Muted)
	for i := range p.frames {
		f := &p.frames[i]
		x := xOf(f.Display)
		if x > end+1 {
			break
		}
		c.Line(x, rowHeight, x, bottom, 1, loopcore.Faint)
		c.Rect(x, rowHeight+3, min(max(readable.MS(f.Work())*scale-1, 2), max(end-x, 2)), rowHeight-6, loopcore.Blue.Fade(0.55))
		if f.Updates > 0 {
			c.Circle(x, 1.5*rowHeight, 4.5, loopcore.Orange)
		}
	}

	x := start
	var meanTotal float64
	for stage := range latency.Stages {
		y := float64(stage+2) * rowHeight
		mean := p.Mean.Of(stage)
		if !mean.Known() {
			c.Text(2, y+textDrop, stage.String(), loopcore.Muted)
			c.AlignedText(c.Width-2, y+textDrop, 1, "not modelled", loopcore.Muted)
			continue
		}
		c.Text(2, y+textDrop, stage.String(), loopcore.Ink)
		c.Rect(x, y+2, max(split[stage]*scale, 1), rowHeight-4, stageColors[stage])
		figures(y, fmt.Sprintf("%.1f", split[stage]), mean.Text("%.1f"), loopcore.Ink)
		x += split[stage] * scale
		meanTotal += float64(mean)
	}
	c.Line(c.Width-2*figureWidth+16, bottom, c.Width, bottom, 1, loopcore.Muted)
	figures(bottom+1, fmt.Sprintf("%.1f", split.Total()), fmt.Sprintf("%.1f", meanTotal), loopcore.Ink)

	ending := "picture"
	if !p.Mean.DisplayMS.Known() {
		ending = "drawn"
	}
	c.Line(start, rowHeight-2, start, bottom, 2, loopcore.Ink)
	c.Line(end, rowHeight-2, end, bottom, 2, loopcore.Ink)
	// One label is right-aligned and the other left-aligned, so that they never overlap.
	c.AlignedText(start+1, 2*textDrop, 1, "press", loopcore.Ink)
	c.AlignedText(end-1, 2*textDrop, 0, ending, loopcore.Ink)
	drawTimeAxis(c, start, end, bottom, scale)
}

func drawTimeAxis(c *loopcore.Canvas, start, end, y, scale float64) {
	const leastGap = 44 // This is in px, and has room for a number of four digits.
	c.Text(2, y+1, "ms after the press", loopcore.Muted)
	step := roundStep(leastGap / scale)
	for tick := 0.0; start+tick*step*scale <= end+1; tick++ {
		c.AlignedText(start+tick*step*scale, y+1, 0.5, readable.Number(tick*step), loopcore.Muted)
	}
}

// roundStep returns the first of 1, 2, 5, 10 and so on that is no less than a value.
func roundStep(least float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*unit >= least {
			return factor * unit
		}
	}
	return 10 * unit
}
