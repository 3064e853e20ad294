package classroom

import (
	"encoding/json"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/out/slides"
)

// Frame is what has changed on the page since the previous frame.
type Frame struct {
	View     json.RawMessage `json:"view,omitempty"` // A View, or empty if the view has not changed.
	Drawings []Drawing       `json:"drawings"`
	// IsAtRest is set if nothing will change until the student does something.
	IsAtRest bool `json:"isAtRest"`
	// Shapes has the encoded shapes of all the Drawings, in order. It is valid until the next frame.
	Shapes []byte `json:"-"`
}

// Frame advances the lesson by the elapsed real time, and returns what changed. A page must be open.
func (c *Classroom) Frame(elapsed time.Duration) (f Frame) {
	c.core.Advance(snapToRefresh(elapsed))
	if c.needsStill() {
		c.runToStill()
	}
	v := &c.visit
	v.sinceView += elapsed
	standsStill := c.isPaused() || elapsed == 0
	if v.isStale || standsStill || v.sinceView >= slides.ReadingInterval {
		v.isStale = false
		v.sinceView = 0
		view, _ := json.Marshal(c.view()) // Its numbers are all finite.
		if string(view) != v.lastView {
			v.lastView = string(view)
			f.View = view
		}
	}
	f.Drawings, f.Shapes = c.stage.draw(c.looks)
	// A frame that changed something is never the last. The change may have sent the loop a command, which runs
	// only in the next frame.
	hasChanged := f.View != nil || len(f.Drawings) > 0
	f.IsAtRest = c.isPaused() && !hasChanged && !c.core.Lesson.IsJudging()
	return f
}
