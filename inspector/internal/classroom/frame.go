package classroom

import (
	"encoding/json"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/out/slides"
)

// Frame is what has changed on the page since the last one.
type Frame struct {
	View     json.RawMessage `json:"view,omitempty"` // It is a View, or empty.
	Drawings []Drawing       `json:"drawings"`
	// IsAtRest is set if nothing will change until the student does something.
	IsAtRest bool `json:"isAtRest"`
	// Shapes has those of all the Drawings, one after another. It is valid until the next frame.
	Shapes []byte `json:"-"`
}

// Frame plays some real time. A page must be open.
func (c *Classroom) Frame(elapsed time.Duration) (f Frame) {
	c.core.Advance(evened(elapsed))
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
	// A change may have sent the loop a command, which only the next frame obeys.
	hasChanged := f.View != nil || len(f.Drawings) > 0
	f.IsAtRest = c.isPaused() && !hasChanged && !c.core.Lesson.IsJudging()
	return f
}
