package probe

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
)

// mostWrittenKeys is the most inputs that KeysAsText writes. A person can still read and edit a line of that length.
const mostWrittenKeys = 24

// KeysAsText formats a script in the syntax of --input, with times to the microsecond. It returns false if the script
// has mouse input, typed characters that need Shift, or more than mostWrittenKeys inputs.
func (s Script) KeysAsText() (text string, ok bool) {
	var steps []string
	for _, input := range s {
		action := map[Action]string{KeyDown: "down", KeyUp: "up"}[input.Action]
		if key, _ := LookupKey(input.Key.Code); action == "" || key != input.Key || len(s) > mostWrittenKeys {
			return "", false
		}
		steps = append(steps, fmt.Sprintf("%ss %s %s", readable.Rounded(input.At.Seconds(), 6), action, input.Key.Code))
	}
	return strings.Join(steps, "; "), true
}

// EachFrame is the reverse of Add: it turns the script back into frames. The frames hold only times and input, so they
// make a small recording.
func (r *Recorded) EachFrame(each func(*loopcore.Report)) {
	times := append([]time.Duration{0}, r.Refreshes...)
	for _, input := range r.Script {
		times = append(times, input.At)
	}
	slices.Sort(times)
	unwritten := r.Script
	var last time.Duration
	for i, at := range slices.Compact(times) {
		frame := &loopcore.Report{Frame: loopcore.Frame{Index: int64(i + 1), Time: at, Interval: at - last, Slow: 1}}
		if i == 0 && r.Width > 0 {
			frame.Events = []loopcore.Event{
				inputEvent("page_width", float64(r.Width)), inputEvent("page_height", float64(r.Height)), inputEvent("page_loaded", 1),
			}
		}
		for len(unwritten) > 0 && unwritten[0].At <= at {
			frame.Events = append(frame.Events, eventsOf(unwritten[0])...)
			unwritten = unwritten[1:]
		}
		each(frame)
		last = at
	}
}

func eventsOf(input Input) []loopcore.Event {
	var isDown float64
	if input.Action == KeyDown || input.Action == MouseDown {
		isDown = 1
	}
	switch input.Action {
	case MouseMove:
		return []loopcore.Event{inputEvent("mouse_x", input.X), inputEvent("mouse_y", input.Y)}
	case MouseDown, MouseUp:
		return []loopcore.Event{inputEvent(fmt.Sprint("mouse_", input.Button), isDown)}
	}
	return []loopcore.Event{inputEvent(input.Key.Code, isDown)}
}

func inputEvent(name string, value float64) loopcore.Event {
	return loopcore.Event{Kind: loopcore.EventInput, Name: name, Value: value}
}
