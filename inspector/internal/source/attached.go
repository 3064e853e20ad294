package source

import (
	"cmp"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/process"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/remote"
)

// Attached is a game in another process. Its history outlives it, and a game
// that connects later carries on in the same lane.
type Attached struct {
	// Connections counts games so far. Own is how the last one was set at first.
	Connections int
	Own         loopcore.Status
	Connected   bool
	Refusal     string

	lane    Lane
	inbox   *inbox
	server  *remote.Server
	command []string
	output  io.Writer
	process *process.Process
	sent    loopcore.Patch
	stirred time.Time // when it last sent a frame, or was not expected to
}

// inbox is what the server's goroutines leave for Poll.
type inbox struct {
	queue   loopcore.Queue
	observe func(game string, r *loopcore.Report)
	fresh   bool // no frame has come over this connection

	mu sync.Mutex
	heard
}

type heard struct {
	connections int
	connected   bool
	name        string
	own, status loopcore.Status
	refusal     string
}

func (b *inbox) change(f func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f()
}

func (b *inbox) handler() remote.Handler {
	return remote.Handler{
		Connected: func(name string, s loopcore.Status) {
			b.fresh = true
			b.change(func() { b.heard = heard{b.connections + 1, true, cmp.Or(name, "a game"), s, s, ""} })
		},
		Status:       func(s loopcore.Status) { b.change(func() { b.status = s }) },
		Disconnected: func() { b.change(func() { b.connected = false }) },
		Refused:      func(reason string) { b.change(func() { b.refusal = reason }) },
		Frame:        b.frame,
	}
}

func (b *inbox) frame(r *loopcore.Report) {
	if r.Flags &^= loopcore.Rewound; b.fresh {
		r.Flags, b.fresh = r.Flags|loopcore.Restarted, false
	}
	b.queue.Push(r)
	b.observe(b.name, r)
}

// Attach listens for a game, and starts one if there is a command. Observe gets
// each frame on the server's goroutine.
func Attach(command []string, output io.Writer, observe func(game string, r *loopcore.Report)) (*Attached, error) {
	s := &Attached{command: command, output: output, inbox: &inbox{observe: observe}}
	s.inbox.status = loopcore.Status{Settings: loopcore.Defaults(), OwnLoop: true}
	var err error
	if s.server, err = remote.Listen(s.inbox.handler()); err != nil {
		return nil, err
	}
	if err := s.Restart(); err != nil {
		s.server.Close()
		return nil, err
	}
	s.Poll()
	return s, nil
}

// Variable is the line that makes a game connect.
func (s *Attached) Variable() string { return remote.AddrVariable + "=" + s.server.Addr() }

// Process returns nil if there is no command.
func (s *Attached) Process() *process.Process { return s.process }

// Restart ends the game that we started, if any, and starts it again.
func (s *Attached) Restart() error {
	if len(s.command) == 0 {
		return nil
	}
	if s.process != nil {
		s.process.End()
	}
	started, err := process.Start(s.command, s.Variable(), s.output)
	if err != nil {
		return fmt.Errorf("cannot start the game: %w", err)
	}
	s.process = started
	return nil
}

// Lanes implements Source.
func (s *Attached) Lanes() []*Lane { return []*Lane{&s.lane} }

// Poll implements Source.
func (s *Attached) Poll() {
	var h heard
	s.inbox.change(func() { h = s.inbox.heard })
	_, before := s.lane.History.Bounds()
	s.inbox.queue.Drain(s.lane.add)
	if _, end := s.lane.History.Bounds(); end != before || !h.connected || h.status.Paused || h.connections != s.Connections {
		s.stirred = time.Now()
	}
	if h.connections != s.Connections {
		s.sent = lanes.Own(h.own)
	}
	s.Connections, s.Own, s.Connected, s.Refusal = h.connections, h.own, h.connected, h.refusal

	lane := &s.lane
	lane.Title, lane.Status = cmp.Or(h.name, "a game"), h.status
	if at, ok := lane.Now(); ok {
		f := lane.History.Frame(at)
		if lane.Status.Frame.Flags = f.Flags; !h.status.Paused {
			lane.Status.Frame = *f
		}
		lane.Status.Account.Held, lane.Status.Account.Step = max(f.Held.Seconds(), f.Alpha*f.Step), f.Step
	}
	if lane.Hung = time.Since(s.stirred); lane.Hung < hungAfter+2*lane.Status.Frame.Interval {
		lane.Hung = 0
	}
	lane.About = "The game draws in its own window."
	if !h.connected {
		lane.Status.Reason = ""
		lane.About = s.Describe() + ". To connect a game that calls remote.Attach, start it with:\n\n" + s.Variable()
	}
	if h.refusal != "" {
		lane.About += "\n\nA game was refused: " + h.refusal
	}
}

// Can implements Source.
func (s *Attached) Can() Abilities {
	const elsewhere = "the game runs in another process"
	can := Abilities{Lines: elsewhere, Rewind: "an attached game cannot rewind; record it, and open the recording", Lanes: elsewhere, Playback: elsewhere}
	switch {
	case !s.Connected:
		const absent = "no game is connected"
		can.Settings, can.Stepping = absent, absent
	case s.lane.Status.OwnLoop:
		can.Settings = "the game keeps its own timestep"
	}
	if s.process == nil {
		can.Restart = "loopscope did not start this game"
	}
	return can
}

// Describe implements Source.
func (s *Attached) Describe() string {
	switch {
	case s.Connected:
		return "Attached, live"
	case s.process != nil && s.process.Exit() != nil:
		return "The game ended: " + s.process.Exit().String()
	case s.Connections > 0:
		return "The game has gone"
	}
	return "Waiting for a game"
}

// Send implements Source.
func (s *Attached) Send(_ int, c loopcore.Command) {
	if c.Op != loopcore.Input { // it has a window of its own for that
		s.server.Send(c)
	}
}

// Configure implements Source.
func (s *Attached) Configure(specs []lanes.Spec, chosen loopcore.Patch) {
	want := specs[0].Patch()
	patch := changes(s.sent, want, chosen)
	for _, key := range []string{"clock", "scene", "refresh", "jitter"} { // it has its own
		delete(patch, key)
	}
	if s.sent = want; len(patch) > 0 && !s.lane.Status.OwnLoop {
		s.server.Send(loopcore.Command{Op: loopcore.Set, Patch: patch})
	}
}

// Visit implements Source.
func (s *Attached) Visit(int, int64) {}

// SetView implements Source.
func (s *Attached) SetView(View) {}

// Close ends a game that we started, and lets any other go.
func (s *Attached) Close() {
	if s.process != nil {
		s.process.End()
	}
	s.server.Close()
}
