package slides

import (
	"strconv"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets/chart"
)

// leastSpan is the fewest frames that a graph is scaled for. It stops a run's first few frames from filling the graph.
const leastSpan = 60

// Graphs draws one plot for each lane, side by side. Each plot ends at the lane's current frame.
type Graphs struct {
	Lanes []*source.Lane
	Span  float64 // This is the most frames in a plot. 0 means the default.
}

// Number returns the prefix for a lane's title, such as "2: ". It returns "" if there is only one lane.
func (g Graphs) Number(lane int) string {
	if len(g.Lanes) == 1 {
		return ""
	}
	return strconv.Itoa(lane+1) + ": "
}

// FrameTimes plots the frame times. All lanes use the same vertical scale.
func (g Graphs) FrameTimes(c *loopcore.Canvas) {
	budget := func(lane int) time.Duration { return chart.Budget(g.Lanes[lane].Budgeted()) }
	timelines := g.layOut(c)
	var highest float64
	for lane, t := range timelines {
		highest = max(highest, t.FrameTop(budget(lane)))
	}
	g.sideBySide(c, func(c *loopcore.Canvas, lane int) {
		timelines[lane].FrameTimes(c, g.Number(lane)+"Frame time, ms", budget(lane), highest)
	})
}

// Updates plots the number of updates in each frame.
func (g Graphs) Updates(c *loopcore.Canvas) {
	timelines := g.layOut(c)
	g.sideBySide(c, func(c *loopcore.Canvas, lane int) { timelines[lane].Updates(c) })
}

// Accumulator plots the time that was left in the accumulator after each frame.
func (g Graphs) Accumulator(c *loopcore.Canvas) {
	timelines := g.layOut(c)
	g.sideBySide(c, func(c *loopcore.Canvas, lane int) {
		account := g.Lanes[lane].Status.Account
		timelines[lane].Accumulator(c, account.Held, account.Step)
	})
}

// Axis draws the horizontal axis, which belongs under the plots.
func (g Graphs) Axis(c *loopcore.Canvas) {
	timelines := g.layOut(c)
	g.sideBySide(c, func(c *loopcore.Canvas, lane int) { timelines[lane].Axis(c) })
}

func (g Graphs) layOut(c *loopcore.Canvas) (timelines []*chart.Timeline) {
	for _, lane := range g.Lanes {
		now, _ := lane.Now()
		t := &chart.Timeline{Span: min(g.Span, max(float64(now+1), leastSpan)), Right: float64(now + 1), Pinned: true}
		t.Layout(&lane.History, c.Width/float64(len(g.Lanes)))
		timelines = append(timelines, t)
	}
	return timelines
}

func (g Graphs) sideBySide(c *loopcore.Canvas, draw func(c *loopcore.Canvas, lane int)) {
	whole := c.Width
	c.Width /= float64(len(g.Lanes))
	for lane := range g.Lanes {
		before := len(c.Shapes)
		draw(c, lane)
		shift := float32(float64(lane) * c.Width)
		for i := before; i < len(c.Shapes); i++ {
			shape := &c.Shapes[i]
			shape.X += shift
			if shape.Kind == loopcore.ShapeRect || shape.Kind == loopcore.ShapeLine {
				shape.X2 += shift
			}
		}
	}
	c.Width = whole
}

// Diagram draws a lane's frames, linked to their updates. It includes a frame that the user is stepping through.
func Diagram(c *loopcore.Canvas, lane *source.Lane) {
	now, _ := lane.Now()
	chart.Diagram(c, &lane.History, now, unfinishedFrame(&lane.Status))
}

// unfinishedFrame returns the frame that the user is stepping through, or nil if the loop is between two frames.
func unfinishedFrame(s *loopcore.Status) *loopcore.Frame {
	if s.Phase == loopcore.PhaseMeasure {
		return nil
	}
	f := s.Frame
	f.Step = s.Account.Step
	f.Slow = s.Settings.Slow
	f.Held = time.Duration(s.Account.Held * 1e9)
	switch s.Phase {
	case loopcore.PhaseAdd:
		// The time is measured, but it is not yet in the accumulator.
		f.Held += time.Duration(float64(f.Interval) / f.Slow)
	case loopcore.PhaseSubtract:
		// The update has run, but its step is still in the accumulator.
		f.Held -= time.Duration(s.DT * 1e9)
	default:
	}
	return &f
}

// AccumulatorHeight is the height that the Accumulator function needs, in px.
const AccumulatorHeight = 58

// Accumulator draws the accumulator as a bar. The bar has room for all the time that one frame adds.
func Accumulator(c *loopcore.Canvas, status *loopcore.Status) {
	gameTimePerFrame := max(chart.Budget(status.Settings), status.Frame.Interval).Seconds() / status.Settings.Slow
	chart.Gauge(c, status.Account.Held, status.Account.Step, gameTimePerFrame)
}
