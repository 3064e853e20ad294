package output

import (
	"bufio"
	"encoding/json"
	"io"
	"math"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/plain"
	"github.com/loopscope/loopscope/loopcore"
)

// Trace writes Chrome's trace JSON, which Perfetto opens: frames, their updates
// and rendering, and zones as tracks, and watches as counters.
type Trace struct {
	out    *bufio.Writer
	offset time.Duration // of this run, as each starts at zero
	end    time.Duration
}

type traceEvent struct {
	Name     string         `json:"name"`
	Phase    string         `json:"ph"`
	Time     float64        `json:"ts"` // µs
	Duration *float64       `json:"dur,omitempty"`
	Process  int            `json:"pid"`
	Track    int            `json:"tid"`
	Args     map[string]any `json:"args,omitempty"`
}

// The tracks. Zones have their own, as they are measured even when the work
// around them is modelled.
const (
	frameTrack = iota + 1
	workTrack
	zoneTrack
)

// NewTrace starts a trace. Close ends it.
func NewTrace(w io.Writer, title string) *Trace {
	t := &Trace{out: bufio.NewWriterSize(w, 64<<10)}
	t.write(`{"displayTimeUnit":"ms","traceEvents":[`, traceEvent{Name: "process_name", Phase: "M", Args: map[string]any{"name": title}})
	for i, name := range []string{"frames", "updates and rendering", "zones"} {
		t.write(",", traceEvent{Name: "thread_name", Phase: "M", Track: frameTrack + i, Args: map[string]any{"name": name}})
	}
	return t
}

func (t *Trace) write(before string, e traceEvent) {
	e.Process = 1
	data, _ := json.Marshal(e) // its numbers are finite
	_, _ = t.out.WriteString(before + "\n")
	_, _ = t.out.Write(plain.JSON(data)) // Close reports the error
}

func micros(d time.Duration) float64 { return float64(d) / 1e3 }

func (t *Trace) slice(name string, track int, at, length time.Duration, args map[string]any) {
	t.write(",", traceEvent{Name: name, Phase: "X", Time: micros(t.offset + at), Duration: new(micros(length)), Track: track, Args: args})
}

func (t *Trace) counter(name string, at time.Duration, value float64) {
	if !math.IsNaN(value) && !math.IsInf(value, 0) {
		t.write(",", traceEvent{Name: name, Phase: "C", Time: micros(t.offset + at), Args: map[string]any{"value": value}})
	}
}

// Add writes a frame.
func (t *Trace) Add(r *loopcore.Report) {
	if r.Flags&loopcore.Restarted != 0 {
		t.offset = t.end
	}
	t.end = t.offset + r.Display + r.Work()
	t.counter("frame_ms", r.Display, plain.MS(r.Interval))
	if r.Flags&loopcore.Captured != 0 {
		t.slice("frame", frameTrack, r.Display-r.Interval, r.Interval, map[string]any{"frame": r.Index})
		return
	}
	t.slice("frame", frameTrack, r.Display, r.Work(), map[string]any{
		"frame": r.Index, "updates": r.Updates, "alpha": r.Alpha, "dropped_ms": plain.MS(r.Dropped), "judder_ms": plain.MS(r.Judder),
	})
	// Only their total was timed, so the updates share it equally.
	updates := time.Duration(min(r.Updates, 1000))
	for i := range updates {
		t.slice("update", workTrack, r.Display+i*(r.Update/updates), r.Update/updates, map[string]any{"tick": r.Tick - int64(updates-1-i)})
	}
	t.slice("render", workTrack, r.Display+r.Update, r.Render, nil)
	for _, z := range r.Zones {
		t.slice(z.Name, zoneTrack, r.Display+z.Start, z.Length, nil)
	}
	for _, w := range r.Watches {
		t.counter(w.Name, r.Display, w.Value)
	}
}

// Close ends the JSON, and returns the first error since the start.
func (t *Trace) Close() error {
	_, _ = t.out.WriteString("\n]}\n")
	return t.out.Flush()
}
