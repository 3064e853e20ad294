package classroom

import (
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// showsStills is true for a student who prefers reduced motion, until they press Play.
func (c *Classroom) showsStills() bool { return c.looks.PrefersStills && !c.visit.hasPlayed }

// refreshStill has the next frame show the result of the present settings.
func (c *Classroom) refreshStill() {
	c.visit.wantsStart = false
	if c.showsStills() && !c.page().Paused {
		c.core.Lesson.RunAgain()
	}
}

// needsStill reports whether the run is moving, or a met task has put it back to its start.
func (c *Classroom) needsStill() bool {
	// A scene's trail is lost when its size changes, so a still waits for that.
	if !c.showsStills() || !c.stage.isLaidOut() {
		return false
	}
	waits := c.page().Paused || c.core.Lesson.Asking() || c.visit.wantsStart
	return !c.isPaused() || c.core.Run.Lane().Status.Frame.Index == 0 && !waits
}

// runToStill plays at once what a viewer would have watched, and pauses.
func (c *Classroom) runToStill() {
	// A source plays a tenth of a second at most in one go. The limit is for a page that plays slowly, and for long.
	const stride, mostStrides = 100 * time.Millisecond, 2000
	lesson := c.core.Lesson
	c.core.Run.Send(loopcore.Resume)
	for range mostStrides {
		c.core.Advance(stride)
		if c.isPaused() || !c.page().Stops && lesson.HasShownItsPoint() {
			break
		}
	}
	c.core.Run.Send(loopcore.Pause)
	c.core.Advance(0)
	if lesson.Watching() {
		lesson.Answer()
	}
}
