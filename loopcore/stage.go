package loopcore

import "sync/atomic"

// stage makes all of the loop's calls into the game, and holds what those calls need.
type stage struct {
	port   *Port
	params []Param // Copies of the parameters after the last change, which a Status can share.

	canvas   *Canvas
	alpha    float64 // The interpolation factor last passed to Render.
	drawings int64

	calls atomic.Int64
}

func (s *stage) open(game Game) {
	s.port = NewPort(game)
	s.params = s.port.Params()
	s.canvas = &Canvas{Width: 640, Height: 360}
	s.alpha = 1
}

// countCall is called before and after each call into the game. See Loop.Calls.
func (s *stage) countCall(traced bool) {
	if traced {
		s.calls.Add(1)
	}
}

// deliver hands an event to the game. For a traced loop, it returns the
// checksum of the state after an update.
func (s *stage) deliver(e Event, traced bool) (checksum uint32) {
	s.countCall(traced)
	defer s.countCall(traced)
	s.port.Deliver(e)
	if traced && e.Kind == EventUpdate {
		return s.port.Checksum()
	}
	return 0
}

func (s *stage) render(blend Blend, traced bool) {
	s.drawings++
	if s.canvas == nil {
		return
	}
	s.canvas.Clear()
	s.canvas.Blend = blend
	s.countCall(traced)
	defer s.countCall(traced)
	s.port.game.Render(s.canvas, s.alpha)
}
