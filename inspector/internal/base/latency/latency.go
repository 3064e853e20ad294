// Package latency computes input latency from a run's frames. The run and compare commands, the window and the
// tuner all use it, so they give the same figure. docs/latency.md defines the stages.
//
// A frame reads the input when it starts, and the next update applies it. The input becomes visible in the first
// frame that draws that update in full. With interpolation, that is about one step later.
//
// For example, take 60 Hz steps with interpolation, 4 ms of drawing, and a 60 Hz display with a queue of 2. The
// stages are 8.3 (read), 0 (step), 16.7 (blend), 4 (work), 12.7 (queue) and 16.7 ms (display).
package latency

import (
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
)

// Stage is one part of an input's wait.
type Stage int

// The stages, in their order.
const (
	Read    Stage = iota // The input waits for a frame to start.
	Step                 // The input waits for a frame that runs an update.
	Blend                // The input waits for a frame that draws that update in full.
	Work                 // That frame updates and draws.
	Queue                // The frame waits behind earlier frames.
	Display              // The frame waits for the display's next refresh.
	Stages               // This is the number of stages.
)

// String names the stage for a reader.
func (s Stage) String() string {
	return [Stages]string{"waiting to be read", "the step", "blending", "the frame's work", "the queue", "the display"}[s]
}

// IsDisplays reports whether the stage is known only with a modelled display.
func (s Stage) IsDisplays() bool { return s >= Queue }

// Split has the time in each stage, in ms.
type Split [Stages]float64

// Total is the latency.
func (s Split) Total() (ms float64) {
	for _, stage := range s {
		ms += stage
	}
	return ms
}

const (
	// rounding allows for game times that are rounded to whole nanoseconds.
	rounding = time.Microsecond
	// maxWaiting limits memory use if a game never draws what it has updated. A normal game has two entries waiting.
	maxWaiting = 64
)

// firstUpdateEnd is the game time after a frame's first update. The frame must have one.
func firstUpdateEnd(before, f *loopcore.Frame) time.Duration {
	return before.Game + (f.Game-before.Game)/time.Duration(f.Updates)
}

func shows(f *loopcore.Frame, gameTime time.Duration) bool { return f.Shown+rounding >= gameTime }

// fillFromBlend sets the Blend, Work, Queue and Display stages. The input's update ran at updatedAt, f is the
// first frame that shows it, and before is the frame before f.
func (s *Split) fillFromBlend(updatedAt time.Duration, before, f *loopcore.Frame) {
	s[Blend] = readable.MS(f.Display - updatedAt)
	s[Work] = readable.MS(f.Work())
	if f.OnScreen == 0 {
		return
	}
	workEnd := f.Display + f.Work()
	// The frame reaches the front of the queue when the previous frame is displayed. The min is for a change of
	// settings, which empties the queue.
	firstInQueue := max(workEnd, min(before.OnScreen, f.OnScreen))
	s[Queue] = readable.MS(firstInQueue - workEnd)
	s[Display] = readable.MS(max(f.OnScreen-firstInQueue, 0))
}

// Inputs stands for every input that could have arrived between two frames that ran updates.
type Inputs struct {
	// The inputs arrived after the frame with the index After, and were first shown in the frame with the index ShownIn.
	After, ShownIn int64
	// SpanMS is the length of the period in which the inputs arrived. Wait is their mean latency.
	SpanMS float64
	Wait   Split

	updatedAt, gameTime time.Duration
}

// Meter measures latency, assuming that an input is equally likely to arrive at any moment. The zero value is ready.
type Meter struct {
	last      loopcore.Frame
	lastTaken loopcore.Frame // This was the last frame that updated.
	// unread is the wait to be read, integrated over all arrival times since lastTaken. Its unit is ms².
	unread  float64
	waiting []Inputs
}

// Add takes the next frame. It calls shown for each group of inputs that becomes visible in this frame.
func (m *Meter) Add(f *loopcore.Frame, shown func(*Inputs)) {
	if f.Index == 1 && f.Flags&loopcore.OwnLoop == 0 {
		m.startAfter(&loopcore.Frame{}) // Our own loop's clock starts at 0.
	} else if !Follows(&m.last, f) {
		m.startAfter(f)
		return
	}
	gap := readable.MS(f.Display - m.last.Display)
	m.unread += gap * gap / 2
	if f.Updates > 0 {
		m.take(f)
	}
	for len(m.waiting) > 0 && shows(f, m.waiting[0].gameTime) {
		in := &m.waiting[0]
		in.ShownIn = f.Index
		in.Wait.fillFromBlend(in.updatedAt, &m.last, f)
		shown(in)
		m.waiting = slices.Delete(m.waiting, 0, 1)
	}
	m.last = *f
}

// Follows reports whether f is the very next frame after before, with no restart in between.
func Follows(before, f *loopcore.Frame) bool {
	return before.Index > 0 && f.Index == before.Index+1 && f.Display >= before.Display && f.Flags&loopcore.Restarted == 0
}

func (m *Meter) startAfter(f *loopcore.Frame) {
	*m = Meter{last: *f, lastTaken: *f, waiting: m.waiting[:0]}
}

// take queues the inputs that arrived since the last frame that updated. The first update of f applies them.
func (m *Meter) take(f *loopcore.Frame) {
	in := Inputs{After: m.lastTaken.Index, SpanMS: readable.MS(f.Display - m.lastTaken.Display), updatedAt: f.Display, gameTime: firstUpdateEnd(&m.last, f)}
	if in.SpanMS > 0 && len(m.waiting) < maxWaiting {
		in.Wait[Read] = m.unread / in.SpanMS
		// On average an input comes halfway through the span.
		in.Wait[Step] = max(in.SpanMS/2-in.Wait[Read], 0)
		m.waiting = append(m.waiting, in)
	}
	m.lastTaken = *f
	m.unread = 0
}

// Mean accumulates the mean latency. The zero value is ready.
type Mean struct {
	spanMS float64
	areas  Split
}

// Add includes a group of inputs, weighted by the length of the period in which they arrived.
func (m *Mean) Add(in *Inputs) {
	m.spanMS += in.SpanMS
	for stage, wait := range in.Wait {
		m.areas[stage] += wait * in.SpanMS
	}
}

// Split returns the mean time in each stage. ok is false if no input has been shown.
func (m *Mean) Split() (s Split, ok bool) {
	if m.spanMS == 0 {
		return s, false
	}
	for stage, area := range m.areas {
		s[stage] = area / m.spanMS
	}
	return s, true
}

// Follow returns the latency of a single input that arrives at the time at. The frames must be consecutive. ok
// is false if the input arrives before the first frame starts, or if no frame shows it.
func Follow(frames []loopcore.Frame, at time.Duration) (s Split, ok bool) {
	next := func(from int, holds func(*loopcore.Frame) bool) int {
		for from < len(frames) && !holds(&frames[from]) {
			from++
		}
		return from
	}
	read := next(0, func(f *loopcore.Frame) bool { return f.Display >= at })
	updated := next(read, func(f *loopcore.Frame) bool { return f.Updates > 0 })
	if read == 0 || updated == len(frames) {
		return s, false
	}
	gameTime := firstUpdateEnd(&frames[updated-1], &frames[updated])
	shown := next(updated, func(f *loopcore.Frame) bool { return shows(f, gameTime) })
	if shown == len(frames) {
		return s, false
	}
	s[Read] = readable.MS(frames[read].Display - at)
	s[Step] = readable.MS(frames[updated].Display - frames[read].Display)
	s.fillFromBlend(frames[updated].Display, &frames[shown-1], &frames[shown])
	return s, true
}
