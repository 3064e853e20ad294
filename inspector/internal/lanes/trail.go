package lanes

import (
	"slices"

	"github.com/loopscope/loopscope/loopcore"
)

const (
	// TrailFrames is under half a second at 60 fps: long enough to show a beat,
	// and short enough to leave the scene readable.
	TrailFrames = 24
	// trailStrobes bounds the marks taken from each frame.
	trailStrobes = 8
	// A ghost's opacity runs between these, so that none passes for the thing itself.
	faintestGhost = 0.05
	ghostRange    = 0.4
)

// Trail remembers where a game's strobe marks were in the last few frames.
type Trail struct {
	frames [TrailFrames][]loopcore.Shape
	next   int
	ghosts []loopcore.Shape
}

// Note takes the marks of a frame that was just drawn.
func (t *Trail) Note(c *loopcore.Canvas) {
	marks := t.frames[t.next][:0]
	for i := range c.Shapes {
		if c.Shapes[i].Kind == loopcore.ShapeStrobe && len(marks) < trailStrobes {
			marks = append(marks, c.Shapes[i])
		}
	}
	t.frames[t.next] = marks
	t.next = (t.next + 1) % TrailFrames
}

// AddGhosts puts the ghosts in with the first mark, over the game's background and
// under what it marks. The oldest is the faintest.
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
