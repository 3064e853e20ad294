package native

import (
	"fmt"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/loopcore"
)

// mostUnsentEvents limits the events that pile up while no frame is sent on. It is several seconds of a fast mouse.
const mostUnsentEvents = 1 << 14

// inputReader converts the X11 input that the probe logged in a live game into the same events as a page's probe sends.
type inputReader struct {
	control *control
	read    int64 // This counts the logged inputs that have been read.
	presses map[string]press
	unsent  []loopcore.Event
}

// press is the state of a key or a mouse button.
type press struct {
	isDown bool
	at     int64 // This is the X server's time of the last press, in ns.
}

// newInputReader skips the input logged up to the end of the process's first frame, because it may belong to an earlier
// process.
func newInputReader(c *control, first *frame) *inputReader {
	return &inputReader{control: c, read: first.NotedCount, presses: map[string]press{}}
}

// add reads the input that was logged up to the end of a frame.
func (r *inputReader) add(f *frame) {
	var notes []sharedInput
	for r.read = max(r.read, f.NotedCount-notedInputs); r.read < f.NotedCount; r.read++ {
		notes = append(notes, r.control.noted[r.read%notedInputs])
	}
	for i, note := range notes {
		// Skip the release of an auto-repeat, which X11 sends as a release and a press at the same time. Also skip a
		// mouse move that another move follows.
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
	// X11 reports the mouse wheel as buttons 4 and up.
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

// addPress adds a press or a release, unless it is a duplicate. A game reads an event twice if it uses an input method,
// or both core X11 and XInput.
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

// putBack returns events to the front of the queue, so that the next take returns them first.
func (r *inputReader) putBack(events []loopcore.Event) { r.unsent = slices.Concat(events, r.unsent) }
