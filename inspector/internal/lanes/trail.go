package lanes

import (
	"slices"

	"github.com/loopscope/loopscope/loopcore"
)

const (
	// TrailFrames is the length of a trail. It is under half a second at 60 fps: long enough to show uneven motion, and short
	// enough to leave the scene readable.
	TrailFrames = 24
	// mostStrobesPerFrame limits how many strobe marks are kept from each frame.
	mostStrobesPerFrame = 8
	// A ghost is a faded copy of an earlier mark. Its opacity goes from faintestGhost to faintestGhost plus ghostRange, so no
	// ghost looks like the current mark.
	faintestGhost = 0.05
	ghostRange    = 0.4
)

// Trail remembers where a game's strobe marks were in the last few frames. A game draws such a mark on a moving object, and uneven
// gaps in the trail then show judder.
type Trail struct {
	frames [TrailFrames][]loopcore.Shape
	next   int
	ghosts []loopcore.Shape
}

// Note stores the strobe marks of a frame that was just drawn.
func (t *Trail) Note(c *loopcore.Canvas) {
	marks := t.frames[t.next][:0]
	for i := range c.Shapes {
		if c.Shapes[i].Kind == loopcore.ShapeStrobe && len(marks) < mostStrobesPerFrame {
			marks = append(marks, c.Shapes[i])
		}
	}
	t.frames[t.next] = marks
	t.next = (t.next + 1) % TrailFrames
}

// AddGhosts inserts the ghosts just before the canvas's first strobe mark. So they are drawn over the background, and under the
// marked object. The oldest ghost is the faintest.
func (t *Trail) AddGhosts(c *loopcore.Canvas) {
	t.ghosts = t.ghosts[:0]
	for age := range TrailFrames {
		for _, mark := range t.frames[(t.next+age)%TrailFrames] {
			mark.Color = mark.Color.Fade(faintestGhost + ghostRange*float64(age)/TrailFrames)
			t.ghosts = append(t.ghosts, mark)
		}
	}
	first := slices.IndexFunc(c.Shapes, func(s loopcore.Shape) bool { return s.Kind == loopcore.ShapeStrobe })
	c.Shapes = slices.Insert(c.Shapes, max(first, 0), t.ghosts...)
}
