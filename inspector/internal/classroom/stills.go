package classroom

import (
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// showsStills reports whether to show a run's final picture (a still) instead of playing it. This holds for a
// student who prefers reduced motion, until they press Play.
func (c *Classroom) showsStills() bool { return c.looks.PrefersStills && !c.visit.hasPlayed }

// refreshStill has the next frame show the result of the present settings.
func (c *Classroom) refreshStill() {
	c.visit.wantsStart = false
	if c.showsStills() && !c.page().Paused {
		c.core.Lesson.RunAgain()
	}
}

// needsStill reports whether to jump to the run's result. That is so if the run is playing, or if solving a task
// has reset it to its start.
func (c *Classroom) needsStill() bool {
	// Resizing a scene erases its trail. So wait until the scene has its final size.
	if !c.showsStills() || !c.stage.isLaidOut() {
		return false
	}
	waits := c.page().Paused || c.core.Lesson.Asking() || c.visit.wantsStart
	return !c.isPaused() || c.core.Run.Lane().Status.Frame.Index == 0 && !waits
}

// runToStill fast-forwards through what the student would have watched, and then pauses.
func (c *Classroom) runToStill() {
	// A source advances by at most 0.1 s per call. mostStrides bounds the work for a long page with slow playback.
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
