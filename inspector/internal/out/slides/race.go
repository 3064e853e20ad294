package slides

import (
	"fmt"
	"math"
	"sort"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	// raceLength is the game time from start to finish. It is short because a game at half speed takes twice as long.
	raceLength = 3 * time.Second
	// raceSlack allows for rounding, which can make a sum of steps slightly less than raceLength.
	raceSlack = time.Millisecond
	// Each runner leaves a mark for its last raceMarks frames, to show how far it moves per frame.
	raceMarks = 12

	runnerRadius   = 14
	tallestTrack   = 130
	chequerSize    = 7
	raceEndsMargin = runnerRadius + 6
)

// race draws a track for each lane, with one finish line. A runner's position is the game time that its frame shows.
func race(c *loopcore.Canvas, lanes []*source.Lane) {
	height := min((c.Height-lineHeight)/float64(len(lanes)), tallestTrack)
	top := (c.Height - lineHeight - height*float64(len(lanes))) / 2
	bottom := top + height*float64(len(lanes))
	start, finish := float64(raceEndsMargin), c.Width-2*raceEndsMargin
	for row := 0.0; top+(row+1)*chequerSize <= bottom; row++ {
		c.Rect(finish+math.Mod(row, 2)*chequerSize, top+row*chequerSize, chequerSize, chequerSize, loopcore.Muted)
	}
	c.AlignedText(start, bottom, 0.5, "start", loopcore.Muted)
	c.AlignedText(finish+chequerSize, bottom, 0.5, "finish", loopcore.Muted)
	place := func(t time.Duration) float64 {
		return start + (finish-start)*min(max(float64(t)/float64(raceLength), 0), 1)
	}
	// A single runner races against a line that shows real time.
	if clock := place(lanes[0].Status.Frame.Display); len(lanes) == 1 {
		c.Line(clock, top+lineHeight+4, clock, bottom, 1, loopcore.Muted)
		c.AlignedText(c.Width/2, bottom, 0.5, fmt.Sprintf("At the right speed, it takes %.0f s.", raceLength.Seconds()), loopcore.Muted)
	}
	for i, lane := range lanes {
		color, y := colorOf(i), top+float64(i)*height
		middle := y + lineHeight + (height-lineHeight)/2
		radius := min(runnerRadius, height/4)
		// Keep the label just above its runner, however tall the track is.
		labelY := max(y, middle-radius-lineHeight-2)
		if len(lanes) > 1 {
			c.Text(2, labelY, lane.Title, color)
		}
		c.Line(start, middle-radius, start, y+height-lineHeight/2, 1, loopcore.Faint)
		c.Line(start, middle, finish, middle, 1, loopcore.Faint)
		x := start
		first, end := framesSoFar(lane)
		if at, hasFinished := finishOf(lane); hasFinished {
			end = at + 1
			c.AlignedText(finish-6, labelY, 1, fmt.Sprintf("finished in %.1f s", lane.History.Frame(at).Display.Seconds()), color)
		}
		for at := max(first, end-raceMarks); at < end; at++ {
			x = place(lane.History.Frame(at).Shown)
			c.Line(x, middle-runnerRadius/2, x, middle+runnerRadius/2, 1, color.Fade(0.6))
		}
		c.Circle(x, middle, radius, color)
	}
}

// finishOf returns the position of the frame that crossed the line.
func finishOf(lane *source.Lane) (position int64, ok bool) {
	first, end := framesSoFar(lane)
	before := sort.Search(int(end-first), func(i int) bool { return lane.History.Frame(first+int64(i)).Shown >= raceLength-raceSlack })
	return first + int64(before), first+int64(before) < end
}
