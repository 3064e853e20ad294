package loopcore

import (
	"hash/crc32"
	"slices"
)

// Game is what a Loop runs. Only the goroutine that drives the loop calls it.
//
// A game may also implement [Snapshotter], [InputHandler], [FrameStarter] and
// [Tunable], and embed a [Probe].
type Game interface {
	// Update advances the game by dt seconds.
	Update(dt float64)
	// Render draws previous + (current - previous) * alpha, and changes no
	// state. Alpha is 1 without blending, and above 1 when extrapolating.
	// A game that draws by other means may ignore the canvas.
	Render(c *Canvas, alpha float64)
}

// UpdateFunc is a Game with nothing to draw, such as a server's tick.
type UpdateFunc func(dt float64)

// Update calls f.
func (f UpdateFunc) Update(dt float64) { f(dt) }

// Render does nothing.
func (UpdateFunc) Render(*Canvas, float64) {}

// Snapshotter is a game that can be rewound, and checked by replay.
type Snapshotter interface {
	// Save appends to buf all state that Update reads or writes, except the parameters. Equal states must
	// give equal bytes.
	Save(buf []byte) []byte
	// Restore takes bytes from Save. It must not keep the slice.
	Restore(state []byte) error
}

// InputHandler is a game that takes input through the loop, so that input is
// recorded and replayed. Keys are 1 when pressed and 0 when released.
type InputHandler interface {
	Input(name string, value float64)
}

// FrameStarter is a game that wants to know when a frame starts.
type FrameStarter interface {
	// StartFrame is called before the frame's updates. ideal is the game time, in seconds, that a perfect
	// loop would show in this frame.
	StartFrame(ideal float64)
}

// Tunable is a game with parameters, which sliders and presets can change.
type Tunable interface {
	// Params must give the same Value pointers each time: the loop writes through them.
	Params() []Param
}

// EventKind says what an Event did. The numbers are part of the file format.
type EventKind uint8

// The kinds of Event.
const (
	EventFrame   EventKind = 1 // Value is the ideal game time, in seconds
	EventUpdate  EventKind = 2 // Value is dt
	EventInput   EventKind = 3 // Name and Value are the input's
	EventParam   EventKind = 4 // Name and Value are the parameter's
	EventSetting EventKind = 5 // Name is "key=value"; the game is not told
)

// Event is one call that the game received, such as an update or an input. The same events, delivered in
// order to a deterministic game, give the same state.
type Event struct {
	Kind  EventKind `json:"kind"`
	Sum   uint32    `json:"sum,omitempty"` // after an update: the state's checksum, or 0
	Value float64   `json:"value,omitempty"`
	Name  string    `json:"name,omitempty"`
}

// Port delivers events to a game. The loop and the replay both use it, so they call the game in the same way.
//
// Deprecated: Port is plumbing for loopscope's own packages. It goes on working,
// but a game needs only [Loop].
type Port struct {
	game    Game
	starter FrameStarter
	input   InputHandler
	saver   Snapshotter
	params  []Param
	probe   *Probe
	scratch []byte
}

// NewPort wraps a game, and detects which optional interfaces the game implements.
//
// Deprecated: see [Port].
func NewPort(g Game) *Port {
	p := inspect(g)
	p.game = g
	return p
}

// inspect detects which optional interfaces a game implements. The game need not be a Game, so it also
// works for Ebitengine's.
func inspect(g any) *Port {
	p := new(Port)
	p.starter, _ = g.(FrameStarter)
	p.input, _ = g.(InputHandler)
	p.saver, _ = g.(Snapshotter)
	if t, ok := g.(Tunable); ok {
		p.params = slices.DeleteFunc(slices.Clone(t.Params()), func(p Param) bool { return p.Value == nil })
	}
	if probed, ok := g.(interface{ probe() *Probe }); ok {
		p.probe = probed.probe()
	}
	if p.probe == nil {
		p.probe = new(Probe)
	}
	return p
}

// Deliver calls the game's method for the event. It does nothing if the game lacks that method.
func (p *Port) Deliver(e Event) {
	switch e.Kind {
	case EventUpdate:
		p.game.Update(e.Value)
	case EventFrame:
		if p.starter != nil {
			p.starter.StartFrame(e.Value)
		}
	case EventInput:
		if p.input != nil {
			p.input.Input(e.Name, e.Value)
		}
	case EventParam:
		if i := slices.IndexFunc(p.params, func(p Param) bool { return p.Name == e.Name }); i >= 0 {
			*p.params[i].Value = e.Value
		}
	case EventSetting:
	}
}

func (p *Port) paramIsAlready(e Event) bool {
	return slices.ContainsFunc(p.params, func(param Param) bool { return param.Name == e.Name && *param.Value == e.Value })
}

// castagnoli is the CRC that processors have an instruction for.
var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Checksum returns the CRC-32C of the game's state, with 0 changed to 1. It
// returns 0 for a game that is not a Snapshotter.
func (p *Port) Checksum() uint32 {
	if p.saver == nil {
		return 0
	}
	p.scratch = p.saver.Save(p.scratch[:0])
	return max(crc32.Checksum(p.scratch, castagnoli), 1)
}

// Params returns copies of the game's parameters, with their present values.
func (p *Port) Params() []Param {
	params := slices.Clone(p.params)
	for i := range params {
		params[i].Value = new(*params[i].Value)
	}
	return params
}

// SetParams applies the parameters in a patch. If one is invalid, it applies none. Use it before the game
// runs. After that, send the loop a Set command, so that the change is recorded.
func (p *Port) SetParams(patch Patch) error {
	events, err := paramEvents(patch, p.params)
	for _, e := range events {
		p.Deliver(e)
	}
	return err
}
