package slides

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	screenHeight = 150
	// screenPitch is the smallest width of one screen, in px. On a narrower screen, the post's movement is too small to
	// see.
	screenPitch = 72
	// With more than mostScreens refreshes, the post would move too little from one screen to the next.
	mostScreens = 7
	// mostScreenFrames limits the work for a game with no frame cap.
	mostScreenFrames = 512
)

// scan is one refresh of a display.
type scan struct {
	start time.Duration
	// frames has several frames if the refresh is torn. Each frame is visible from its Tear position downwards.
	frames []loopcore.Frame
}

// screen draws a row of small screens for each lane, along a time axis. Each screen shows what one refresh displayed,
// using a moving post as the scene.
func screen(c *loopcore.Canvas, all []*source.Lane) {
	height := c.Height / float64(len(all))
	for i, lane := range all {
		title := "The screen in each refresh, with its frame's number"
		if len(all) > 1 {
			title = lane.Title
		}
		top := float64(i) * height
		c.Text(2, top, title, loopcore.Ink)
		drawScreens(c, lane, top+lineHeight+6, min(height, 1.5*screenHeight)-2*lineHeight-16)
	}
}

func drawScreens(c *loopcore.Canvas, lane *source.Lane, top, height float64) {
	settings := lane.Status.Settings
	if settings.Queue == 0 && lanes.SyncOf(settings) != loopcore.SyncOff {
		c.Text(2, top, "The screen needs a display: set sync.", loopcore.Muted)
		return
	}
	period := time.Duration(float64(time.Second) / settings.Refresh)
	count := min(max(int(c.Width/screenPitch), 2), mostScreens)
	span := time.Duration(count) * period
	scans := lastScans(lane, span)
	if len(scans) == 0 {
		c.AlignedText(c.Width/2, top+height/2, 0.5, "No refresh yet", loopcore.Muted)
		return
	}
	width := c.Width/float64(count) - 6
	oldest := scans[0].frames[0].Shown
	for _, s := range scans {
		left := 3 + c.Width*float64(s.start-scans[0].start)/float64(span)
		for n, f := range s.frames {
			from, to := top+f.Tear*height, top+height
			if n+1 < len(s.frames) {
				to = top + s.frames[n+1].Tear*height
			}
			color := colorOf(int(f.Index % 2))
			c.Rect(left, from, width, to-from, color.Fade(0.2))
			// The post starts to the right of the frame number. It crosses the rest of the screen once over the whole
			// row.
			const numberRoom, postWidth = 24, 6
			moved := min(float64(f.Shown-oldest)*settings.Slow/float64(span), 1)
			c.Rect(left+numberRoom+moved*(width-numberRoom-postWidth), from, postWidth, to-from, color)
			if to-from >= lineHeight {
				c.Text(left+3, from+1, strconv.FormatInt(f.Index%100, 10), loopcore.Ink)
			}
			if n > 0 {
				c.Line(left, from, left+width, from, 2, loopcore.Red)
			}
		}
		word, color := "new", loopcore.Muted
		if len(s.frames) > 1 {
			word, color = "torn", loopcore.Red
		} else if s.frames[0].OnScreen <= s.start-period+timeRounding {
			word, color = "again", loopcore.Red
		}
		c.AlignedText(left+width/2, top+height+3, 0.5, word, color)
	}
}

// lastScans returns the latest refreshes that ended before the newest frame's display time, as many as fit in span.
func lastScans(lane *source.Lane, span time.Duration) (scans []scan) {
	first, end := framesSoFar(lane)
	var frames []loopcore.Frame
	for at := max(first, lane.Since, end-mostScreenFrames); at < end; at++ {
		if f := lane.History.Frame(at); f.OnScreen > 0 {
			frames = append(frames, *f)
		}
	}
	if len(frames) == 0 {
		return nil
	}
	period := float64(time.Second) / lane.Status.Settings.Refresh
	now := frames[len(frames)-1].Display
	var starts []time.Duration
	if lanes.SyncOf(lane.Status.Settings) == loopcore.VRR {
		for _, f := range frames {
			starts = append(starts, f.OnScreen)
		}
	} else {
		for number := math.Floor(float64(now-2*span) / period); number*period <= float64(now); number++ {
			starts = append(starts, time.Duration(number*period))
		}
	}
	for _, start := range starts {
		if s := scanAt(frames, start, time.Duration(period)); start+time.Duration(period) <= now+timeRounding && s.frames != nil {
			scans = append(scans, s)
		}
	}
	if len(scans) == 0 {
		return nil
	}
	newest := scans[len(scans)-1].start
	return slices.DeleteFunc(scans, func(s scan) bool { return newest-s.start > span-time.Duration(period)+timeRounding })
}

// timeRounding is the tolerance for rounding errors, when comparing a refresh's time with its frame's time.
const timeRounding = time.Microsecond

// scanAt returns the refresh that begins at start. The result has no frames if none had reached the screen by then.
func scanAt(frames []loopcore.Frame, start, period time.Duration) scan {
	s := scan{start: start}
	for _, f := range frames {
		if f.OnScreen <= start+timeRounding {
			f.Tear = 0
			s.frames = []loopcore.Frame{f}
		} else if f.OnScreen < start+period-timeRounding && s.frames != nil {
			s.frames = append(s.frames, f)
		}
	}
	return s
}
