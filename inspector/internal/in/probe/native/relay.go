package native

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

const (
	// A game that speaks the protocol itself may draw before it connects, as an
	// engine's splash screen does. So the first frames wait here, until there are
	// graceFrames of them and leastGrace has passed, or else for mostGrace.
	graceFrames = 10
	leastGrace  = 250 * time.Millisecond
	mostGrace   = 1500 * time.Millisecond
	// longestHold bounds the frames that are held for an inspector that gives no cue.
	longestHold = 5 * time.Second
	// partingWait is how long the inspector may take to read a run's last frames.
	partingWait = time.Second
	// namesEvery, in frames, names a series before it has moved for long enough to be shown.
	namesEvery = 10
)

// relay is one process's run. It speaks the protocol on that process's behalf.
type relay struct {
	pid      int64
	name     string
	started  time.Time
	steering *steering
	timeline *timeline

	// The first frames are held until the inspector's cue, which follows its first settings.
	held, unsent bytes.Buffer
	isCued       bool
	// Frames before this one did not have the user's settings, and are left out.
	firstKept    int64
	hasConnected bool
	conn         net.Conn // It is nil until then, and if that failed.
	commands     chan loopcore.Command
}

func newRelay(m *memory, first *frame, o LiveOptions) *relay {
	s := newSteering(m, isGoProgram(programOf(first.PID)))
	return &relay{
		pid: first.PID, name: cmp.Or(nameOf(first.PID), filepath.Base(o.Command[0])), started: time.Now(),
		steering: s, timeline: newTimeline(m, s, first.PID),
	}
}

// continuesWith is false for another process's frame, and for one of a program that has started itself again.
func (r *relay) continuesWith(f *frame) bool {
	return f.PID == r.pid && f.Index > r.timeline.last.Index
}

func (r *relay) isReady() bool {
	waited := time.Since(r.started)
	return waited >= mostGrace || waited >= leastGrace && r.timeline.last.Index >= graceFrames
}

func write(to *bytes.Buffer, messageType string, fields map[string]any) {
	fields["type"] = messageType
	_ = json.NewEncoder(to).Encode(fields) // They are plain data, and their numbers are finite.
}

func (r *relay) send(messageType string, fields map[string]any) {
	write(&r.unsent, messageType, fields)
}

func (r *relay) add(f *frame) {
	told := r.timeline.add(f)
	r.steering.afterFrame(f, told.frame.Watches)
	if r.firstKept > 0 && r.steering.isReadingOldFrames() {
		r.firstKept = f.Index + framesToTakeEffect + 1
	}
	if f.Index < r.firstKept && !f.has(frameStopped) {
		return
	}
	r.firstKept = 0
	to := &r.unsent
	if !r.isCued {
		to = &r.held
	}
	drawn := map[string]any{"samples": []any{told.sample}}
	if f.Index%namesEvery == 0 {
		drawn["names"] = r.timeline.tracker.seriesNames()
	}
	write(to, "drawn", drawn)
	write(to, "frames", map[string]any{"frames": []any{told.frame}})
	if told.picture != nil {
		write(to, "picture", map[string]any{"image": told.picture})
	}
}

// takeCue lets the held frames go. If the user has given settings, they would spoil the run's figures.
func (r *relay) takeCue() {
	r.isCued = true
	if r.steering.changes > 0 && !r.steering.paused {
		r.firstKept = r.timeline.last.Index + framesToTakeEffect + 1
	} else {
		r.unsent.Write(r.held.Bytes())
	}
	r.held = bytes.Buffer{}
}

func (r *relay) connect(address string) error {
	r.hasConnected = true
	parsed, err := url.Parse(address)
	if err != nil {
		return err
	}
	if r.conn, err = net.Dial("tcp", parsed.Host); err != nil {
		return err
	}
	r.send("hello", map[string]any{
		"version": 1, "token": strings.TrimPrefix(parsed.Path, "/"), "name": r.name,
		"can": []loopcore.Op{loopcore.Pause, loopcore.StepFrame, loopcore.Set, loopcore.Break}, "status": r.steering.status(),
	})
	// This holds what the inspector sends as a game arrives, between two polls.
	const mostCommands = 64
	r.commands = make(chan loopcore.Command, mostCommands)
	go hear(r.conn, r.commands)
	return nil
}

// hear closes the channel when the connection ends.
func hear(conn net.Conn, commands chan<- loopcore.Command) {
	defer close(commands)
	decoder := json.NewDecoder(conn)
	for {
		var message struct{ Command *loopcore.Command }
		if decoder.Decode(&message) != nil {
			return
		}
		if message.Command != nil {
			commands <- *message.Command
		}
	}
}

// exchange obeys the commands that have come, and sends what is waiting.
func (r *relay) exchange() {
	if !r.hasConnected {
		return
	}
	for len(r.commands) > 0 {
		command := <-r.commands
		r.steering.obey(command)
		if command.Op == loopcore.Input {
			r.takeCue()
		}
	}
	if !r.isCued && time.Since(r.started) > longestHold {
		r.takeCue()
	}
	if r.steering.takeNews() {
		r.send("status", map[string]any{"status": r.steering.status()})
	}
	r.flush()
}

func (r *relay) flush() {
	if r.conn != nil {
		_, _ = r.unsent.WriteTo(r.conn) // If another game has taken our place, live hears of that.
	}
	r.unsent.Reset()
}

// finish returns once the inspector has read the whole run.
func (r *relay) finish() {
	if r.conn == nil {
		return
	}
	defer func() { _ = r.conn.Close() }()
	_ = r.conn.SetDeadline(time.Now().Add(partingWait))
	r.unsent.Write(r.held.Bytes())
	r.send("bye", map[string]any{})
	r.flush()
	for command := range r.commands {
		_ = command // The game that it was for has gone.
	}
}

// abandon drops the frames of a run that the inspector has not heard of.
func (r *relay) abandon() {
	if r.hasConnected {
		r.finish()
	}
}
