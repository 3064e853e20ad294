package native

import (
	"fmt"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/loopcore"
)

// mostUnsentEvents bounds what piles up while no frame is passed on. It is several seconds of a fast mouse.
const mostUnsentEvents = 1 << 14

// inputReader turns the keys and the mouse that a live game has read into the events that a page gives.
type inputReader struct {
	control *control
	read    int64 // So many of the probe's notes have been read.
	presses map[string]press
	unsent  []loopcore.Event
}

// press is the last one of a key or a button.
type press struct {
	isDown bool
	at     int64 // This is X's time, in ns.
}

// newInputReader leaves out what came by the end of a process's first frame, which may be another's.
func newInputReader(c *control, first *frame) *inputReader {
	return &inputReader{control: c, read: first.NotedCount, presses: map[string]press{}}
}

// add reads the notes up to a frame's end.
func (r *inputReader) add(f *frame) {
	var notes []sharedInput
	for r.read = max(r.read, f.NotedCount-notedInputs); r.read < f.NotedCount; r.read++ {
		notes = append(notes, r.control.noted[r.read%notedInputs])
	}
	for i, note := range notes {
		// X repeats a held key as a release and a press at the same time. Of several moves, the last stands for all.
		if i+1 < len(notes) && (isRepeat(note, notes[i+1]) || note.is(probe.MouseMove) && notes[i+1].is(probe.MouseMove)) {
			continue
		}
		r.addNote(note)
	}
}

func (in sharedInput) is(action probe.Action) bool { return in.action == int32(action) }

func isRepeat(note, next sharedInput) bool {
	return note.is(probe.KeyUp) && next.is(probe.KeyDown) && note.code == next.code && next.at-note.at <= int64(time.Millisecond)
}

func (r *inputReader) addNote(note sharedInput) {
	// X's buttons from 4 on are the wheel's.
	const lastButton = 3
	switch {
	case note.is(probe.KeyDown), note.is(probe.KeyUp):
		if code, ok := keyCodes()[note.code]; ok {
			r.addPress(code, note.is(probe.KeyDown), note.at)
		}
	case note.is(probe.MouseMove):
		r.addPlace(note)
	case note.code >= 1 && note.code <= lastButton:
		r.addPlace(note)
		r.addPress(fmt.Sprint("mouse_", note.code-1), note.is(probe.MouseDown), note.at)
	}
}

func (r *inputReader) addPlace(note sharedInput) {
	r.addEvent("mouse_x", float64(note.x))
	r.addEvent("mouse_y", float64(note.y))
}

// addPress leaves out what a game reads twice, as it does with an input method, or from both X and XInput.
func (r *inputReader) addPress(name string, isDown bool, at int64) {
	last, isKnown := r.presses[name]
	if isDown == last.isDown || isDown && isKnown && at == last.at {
		return
	}
	if isDown {
		r.presses[name] = press{isDown: true, at: at}
		r.addEvent(name, 1)
	} else {
		r.presses[name] = press{at: last.at}
		r.addEvent(name, 0)
	}
}

func (r *inputReader) addEvent(name string, value float64) {
	if len(r.unsent) < mostUnsentEvents {
		r.unsent = append(r.unsent, loopcore.Event{Kind: loopcore.EventInput, Name: name, Value: value})
	}
}

// take returns the events since the last call.
func (r *inputReader) take() []loopcore.Event {
	events := r.unsent
	r.unsent = nil
	return events
}

// putBack has the next take return some events before the others.
func (r *inputReader) putBack(events []loopcore.Event) { r.unsent = slices.Concat(events, r.unsent) }
