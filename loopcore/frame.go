package loopcore

import (
	"errors"
	"fmt"
	"math"
	"time"
)

// Flags marks what was special about a frame. The numbers are part of the
// file format and the remote protocol.
type Flags uint32

// The flags of a Frame.
const (
	Stepped   Flags = 1 << iota // made by stepping while paused
	Changed                     // a setting or parameter changed since the last frame
	Collected                   // a garbage collection ended since the last frame
	Rewound                     // it replaces this run's frames from its Index on
	Restarted                   // the first frame of a run
	Gap                         // frames before it, or some of its events, were lost
	Blended                     // it was drawn between updates
	OwnLoop                     // the game keeps its own timestep
	Captured                    // from another tool: only the times are known
)

// Frame is the record of one drawn frame. Real times leave out paused time.
type Frame struct {
	Index int64 `json:"frame"` // from 1
	Tick  int64 `json:"tick"`  // updates so far, this frame's included

	Time     time.Duration `json:"time_ns"`     // as the loop read it
	Interval time.Duration `json:"interval_ns"` // Time, less the last frame's
	Display  time.Duration `json:"display_ns"`  // when it really was

	Game  time.Duration `json:"game_ns"`  // game time updated so far
	Shown time.Duration `json:"shown_ns"` // the game time that was drawn
	Held  time.Duration `json:"held_ns"`  // game time given, but not yet updated

	Dropped time.Duration `json:"dropped_ns"` // real time that the game never got
	// Judder is how much further Shown moved, times Slow, than Display did.
	Judder time.Duration `json:"judder_ns"`

	Update time.Duration `json:"update_ns"` // spent in all its updates
	Render time.Duration `json:"render_ns"` // spent drawing, a hitch included
	// Idle is the wait from the end of its work to the next frame. A History
	// fills it in when that frame arrives.
	Idle time.Duration `json:"-"`

	Alpha float64 `json:"alpha"`
	FPS   float64 `json:"fps"`    // the cap in force
	Step  float64 `json:"step_s"` // the step in force, in seconds
	Slow  float64 `json:"slow"`   // the slow factor in force

	Updates int32 `json:"updates"`
	Flags   Flags `json:"flags"`
	Missed  int64 `json:"missed,omitempty"` // frames lost just before this one
}

// Work is the time that the frame kept the processor.
func (f *Frame) Work() time.Duration { return f.Update + f.Render }

// Span is how long the frame lasted: its work and the wait after it.
func (f *Frame) Span() time.Duration { return f.Update + f.Render + f.Idle }

// Report is a frame and all that happened since the last one. Its slices are
// reused: an observer that keeps them must copy them.
type Report struct {
	Frame
	Watches []Watch

	// The rest is filled in only after [Loop.Trace].
	Zones  []Zone
	Events []Event
	// State, on some frames, is the game's snapshot from before Events. Those
	// then begin by restating every setting and parameter, so that a replay
	// can start here.
	State []byte
}

// largestDT, in seconds, is past any update that a working game makes.
const largestDT = 1e6

// Check says what is impossible about a report that came from outside.
func (r *Report) Check() error {
	const century = 100 * 365 * 24 * time.Hour
	for _, d := range [...]time.Duration{r.Time, r.Interval, r.Display, r.Update, r.Render} {
		if d < 0 || d > century {
			return errors.New("a real time is negative, or over a century")
		}
	}
	for _, v := range [...]float64{r.Alpha, r.FPS, r.Step, r.Slow} {
		if !(math.Abs(v) < 1e12) {
			return errors.New("alpha, fps, step or slow is out of range")
		}
	}
	if r.Index < 1 || r.Tick < 0 || r.Updates < 0 || r.Missed < 0 || r.Flags >= Captured {
		return errors.New("frame counts from 1, other counts from 0, and flags stay under 256")
	}
	if len(r.Zones) > MaxZones || len(r.Watches) > MaxWatches {
		return fmt.Errorf("a frame has at most %d zones and %d watches", MaxZones, MaxWatches)
	}
	for _, z := range r.Zones {
		if z.Depth < 0 || z.Depth > MaxZones || z.Length < 0 || z.Length > century {
			return errors.New("a zone's depth or length is out of range")
		}
	}
	for _, e := range r.Events {
		if e.Kind < EventFrame || e.Kind > EventSetting || e.Kind == EventUpdate && !(math.Abs(e.Value) < largestDT) {
			return errors.New("an event's kind or dt is out of range")
		}
	}
	return nil
}
