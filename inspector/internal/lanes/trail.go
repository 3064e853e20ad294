package lanes

import (
	"slices"

	"github.com/loopscope/loopscope/loopcore"
)

const (
	trailFrames  = 24
	trailStrobes = 8 // in each frame
)

// Trail remembers where a game's strobe marks were in the last few frames.
type Trail struct {
	frames [trailFrames][]loopcore.Shape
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
	t.frames[t.next], t.next = marks, (t.next+1)%trailFrames
}

// Haunt puts the ghosts in with the first mark, over the game's background and
// under what it marks. The oldest is the faintest.
func (t *Trail) Haunt(c *loopcore.Canvas) {
	t.ghosts = t.ghosts[:0]
	for age := range trailFrames {
		for _, mark := range t.frames[(t.next+age)%trailFrames] {
			mark.Color = mark.Color.Fade(0.05 + 0.4*float64(age)/trailFrames)
			t.ghosts = append(t.ghosts, mark)
		}
	}
	first := slices.IndexFunc(c.Shapes, func(s loopcore.Shape) bool { return s.Kind == loopcore.ShapeStrobe })
	c.Shapes = slices.Insert(c.Shapes, max(first, 0), t.ghosts...)
}
