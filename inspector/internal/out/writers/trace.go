package writers

import (
	"bufio"
	"encoding/json"
	"io"
	"math"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
	"github.com/loopscope/loopscope/loopcore"
)

// Trace writes Chrome's trace JSON, which Perfetto opens. Frames, updates and rendering, zones, and sampled stacks each get a
// track. Watches become counters.
type Trace struct {
	out    *bufio.Writer
	offset time.Duration // This is where the current run starts in the trace. Each run's own times start at zero.
	end    time.Duration

	// pending is the last frame. It is not written yet, because its length depends on when the next frame starts.
	pending    loopcore.Frame
	hasPending bool
	hasStacks  bool
}

type traceEvent struct {
	Name     string         `json:"name"`
	Phase    string         `json:"ph"`
	Time     float64        `json:"ts"` // Times are in µs.
	Duration *float64       `json:"dur,omitempty"`
	Process  int            `json:"pid"`
	Track    int            `json:"tid"`
	Args     map[string]any `json:"args,omitempty"`
}

// These are the trace's tracks. Zones need a track of their own: their times are always real, so they may not fit inside a
// modelled update.
const (
	frameTrack = iota + 1
	workTrack
	zoneTrack
	stackTrack
)

// mostUpdateSlices limits how many updates of one frame are written, to keep the file small.
const mostUpdateSlices = 1000

// NewTrace starts a trace. Close ends it.
func NewTrace(w io.Writer, title string) *Trace {
	t := &Trace{out: bufio.NewWriterSize(w, bufferSize)}
	t.write(`{"displayTimeUnit":"ms","traceEvents":[`, traceEvent{Name: "process_name", Phase: "M", Args: map[string]any{"name": title}})
	for i, name := range []string{"frames", "updates and rendering", "zones"} {
		t.write(",", traceEvent{Name: "thread_name", Phase: "M", Track: frameTrack + i, Args: map[string]any{"name": name}})
	}
	return t
}

func (t *Trace) write(before string, e traceEvent) {
	e.Process = 1
	data, _ := json.Marshal(e) // This cannot fail, as every number in the event is finite.
	_, _ = t.out.WriteString(before + "\n")
	_, _ = t.out.Write(readable.JSON(data)) // Close reports the error.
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
	offset := t.offset
	if r.Flags&loopcore.Restarted != 0 {
		offset = t.end
	}
	t.endPending(t.pendingLength(offset+r.Display, r.Missed))
	t.offset = offset
	t.end = t.offset + r.Display + r.Work()
	t.counter("frame_ms", r.Display, readable.MS(r.Interval))
	if r.Flags&loopcore.Captured != 0 {
		t.slice("frame", frameTrack, r.Display-r.Interval, r.Interval, map[string]any{"frame": r.Index})
		return
	}
	t.pending = r.Frame
	t.hasPending = true
	t.updateSlices(&r.Frame)
	t.slice("render", workTrack, r.Display+r.Update, r.Render, nil)
	for _, z := range r.Zones {
		t.slice(z.Name, zoneTrack, r.Display+z.Start, z.Length, nil)
	}
	t.stackSlices(r)
	for _, w := range r.Watches {
		t.counter(w.Name, r.Display, w.Value)
	}
}

// stackSlices writes a frame's sampled stacks. The track is created on first use, because most traces have no stacks.
func (t *Trace) stackSlices(r *loopcore.Report) {
	profile, _ := stacks.Decode(r.Stacks)
	for _, z := range profile.Zones() {
		if !t.hasStacks {
			t.hasStacks = true
			t.write(",", traceEvent{Name: "thread_name", Phase: "M", Track: stackTrack, Args: map[string]any{"name": "sampled stacks"}})
		}
		t.slice(z.Name, stackTrack, r.Display+z.Start, z.Length, nil)
	}
}

// updateSlices writes a frame's updates. They all get the same length, because only their total time was measured.
func (t *Trace) updateSlices(f *loopcore.Frame) {
	updates := int64(min(f.Updates, mostUpdateSlices))
	for i := range updates {
		length := f.Update / time.Duration(updates)
		start := f.Display + time.Duration(i)*length
		tick := f.Tick - (updates - 1 - i)
		t.slice("update", workTrack, start, length, map[string]any{"tick": tick})
	}
}

// ownLength estimates a frame's length when the start of the next frame is not known.
func ownLength(f *loopcore.Frame) time.Duration { return max(f.Interval, f.Work()) }

// pendingLength returns the length of the pending frame. nextStart is when the next frame starts in the trace, and missed is how
// many frames were lost between the two.
func (t *Trace) pendingLength(nextStart time.Duration, missed int64) time.Duration {
	untilNext := nextStart - (t.offset + t.pending.Display)
	switch {
	case untilNext <= 0: // The run was rewound, or the game sends no times.
		return ownLength(&t.pending)
	case missed > 0: // Lost frames must not look like a stall.
		return min(ownLength(&t.pending), untilNext)
	default:
		return untilNext
	}
}

// endPending writes the pending frame's slice, if there is one.
func (t *Trace) endPending(length time.Duration) {
	if !t.hasPending {
		return
	}
	t.hasPending = false
	f := &t.pending
	t.slice("frame", frameTrack, f.Display, length, map[string]any{
		"frame": f.Index, "updates": f.Updates, "alpha": f.Alpha, "dropped_ms": readable.MS(f.Dropped), "judder_ms": readable.MS(f.Judder),
	})
}

// Close ends the JSON, and returns the first error since the start.
func (t *Trace) Close() error {
	t.endPending(ownLength(&t.pending))
	_, _ = t.out.WriteString("\n]}\n")
	return t.out.Flush()
}
