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
	Collected                   // a garbage collection ended after the previous frame's work
	Rewound                     // after a rewind: it replaces all frames of this run from its Index on
	Restarted                   // the first frame of a run
	Gap                         // frames before it, or some of its events, were lost
	Blended                     // it was interpolated or extrapolated
	OwnLoop                     // the game keeps its own timestep
	Captured                    // from another tool: only the times are known
)

// Frame is the record of one drawn frame. Real times leave out paused time.
type Frame struct {
	Index int64 `json:"frame"` // from 1
	Tick  int64 `json:"tick"`  // updates so far, this frame's included

	Time     time.Duration `json:"time_ns"`     // the clock time that the loop read, with any timer noise
	Interval time.Duration `json:"interval_ns"` // the delta time: Time minus the previous frame's Time
	Display  time.Duration `json:"display_ns"`  // the frame's true time, without timer noise

	Game  time.Duration `json:"game_ns"`  // game time simulated so far
	Shown time.Duration `json:"shown_ns"` // the game time that was drawn
	Held  time.Duration `json:"held_ns"`  // the accumulator: game time not simulated yet

	Dropped time.Duration `json:"dropped_ns"` // real time that the loop discarded, as when it clamps a long frame
	// Judder is the error in this frame's motion: the change in Shown, times Slow, minus the change in
	// Display. It is 0 when the game moved exactly as far as real time did.
	Judder time.Duration `json:"judder_ns"`

	Update time.Duration `json:"update_ns"` // spent in all its updates
	Render time.Duration `json:"render_ns"` // spent drawing, a hitch included
	// Idle is the wait between the end of this frame's work and the next frame. A History fills it in when
	// the next frame arrives.
	Idle time.Duration `json:"-"`

	Alpha float64 `json:"alpha"`
	FPS   float64 `json:"fps"`    // the frame cap at this frame
	Step  float64 `json:"step_s"` // the step at this frame, in seconds
	Slow  float64 `json:"slow"`   // the slow-motion factor at this frame

	Updates int32 `json:"updates"`
	Flags   Flags `json:"flags"`
	Missed  int64 `json:"missed,omitempty"` // frames lost just before this one

	// OnScreen is when the modelled display began to show the frame. It is set only when the settings have
	// a Refresh, and either a Queue or SyncOff. Judder is then measured against OnScreen instead of
	// Display.
	OnScreen time.Duration `json:"-"`
	// Tear is where the screen tore, from 0 at the top to 1 at the bottom. The screen above the tear shows
	// an earlier frame.
	Tear float64 `json:"-"`
}

// Work returns the time that the frame spent updating and drawing.
func (f *Frame) Work() time.Duration { return f.Update + f.Render }

// Span is how long the frame lasted: its work and the wait after it.
func (f *Frame) Span() time.Duration { return f.Update + f.Render + f.Idle }

// Report is a frame, with everything that happened since the previous frame. Its slices are reused, so an
// observer that keeps them must copy them.
type Report struct {
	Frame
	Watches []Watch

	// The rest is filled in only after [Loop.Trace].
	Zones  []Zone
	Events []Event
	// State is the game's snapshot from before Events. Only some frames have a snapshot. In such a frame,
	// Events starts with the value of every setting and parameter, so that a replay can start here.
	State []byte
	// Picture, on some frames of an attached game, is a small JPEG of the game
	// from just before the frame. It has at most MaxPicture bytes.
	Picture []byte
	// Stacks holds the stack traces sampled during this frame, in the JSON format of docs/recordings.md.
	// Only the late frames of an attached game have them. It has at most 256 KiB.
	Stacks []byte
	// Memory is unknown on the modelled clock.
	Memory Memory
}

// MaxPicture is the most bytes that a Report's picture has.
const MaxPicture = 64 << 10

// maxStacks is the most bytes that a Report's stacks have.
const maxStacks = 256 << 10

// largestDT limits an update's delta time, in seconds. No working game comes near it.
const largestDT = 1e6

// These limits are far above the values of any real run. They keep later arithmetic from overflowing.
const (
	century       = 100 * 365 * 24 * time.Hour
	largestFactor = 1e12
)

// Check validates a report that came from a file or from another process. The error uses the field names
// of the remote protocol.
func (r *Report) Check() error {
	if err := r.checkNumbers(); err != nil {
		return err
	}
	if err := r.Memory.check(); err != nil {
		return err
	}
	if len(r.Zones) > MaxZones || len(r.Watches) > MaxWatches {
		return fmt.Errorf("a frame has at most %d zones and %d watches", MaxZones, MaxWatches)
	}
	if len(r.Picture) > MaxPicture {
		return fmt.Errorf("a picture has at most %d bytes", MaxPicture)
	}
	if len(r.Stacks) > maxStacks {
		return fmt.Errorf("a frame's stacks have at most %d bytes", maxStacks)
	}
	for _, z := range r.Zones {
		if z.Depth < 0 || z.Depth > MaxZones {
			return errors.New("a zone's depth is out of range")
		}
		if z.Length < 0 || z.Length > century {
			return errors.New("a zone's length_ns is negative, or over a century")
		}
	}
	for _, e := range r.Events {
		if e.Kind < EventFrame || e.Kind > EventSetting {
			return errors.New("an event's kind is out of range")
		}
		if e.Kind == EventUpdate && !(math.Abs(e.Value) < largestDT) {
			return errors.New("an update event's value, its dt, is out of range")
		}
	}
	return nil
}

// These are the protocol's names for the fields that checkNumbers tests, in the same order.
var (
	realTimeNames = [...]string{"interval_ns", "time_ns", "display_ns", "update_ns", "render_ns"}
	factorNames   = [...]string{"alpha", "fps", "step_s", "slow"}
	countNames    = [...]string{"updates", "tick", "missed"}
)

func (f *Frame) checkNumbers() error {
	for i, d := range [...]time.Duration{f.Interval, f.Time, f.Display, f.Update, f.Render} {
		if d < 0 || d > century {
			return fmt.Errorf("%s is negative, or over a century", realTimeNames[i])
		}
	}
	for i, v := range [...]float64{f.Alpha, f.FPS, f.Step, f.Slow} {
		if !(math.Abs(v) < largestFactor) { // NaN fails this too.
			return fmt.Errorf("%s is out of range", factorNames[i])
		}
	}
	for i, n := range [...]int64{int64(f.Updates), f.Tick, f.Missed} {
		if n < 0 {
			return fmt.Errorf("%s is negative", countNames[i])
		}
	}
	if f.OnScreen < 0 || f.OnScreen > century || !(f.Tear >= 0 && f.Tear <= 1) {
		return errors.New("the time on screen, or the tear, is out of range")
	}
	if f.Index < 1 {
		return errors.New("frame counts from 1")
	}
	if f.Flags >= Captured {
		return fmt.Errorf("flags must stay under %d", Captured)
	}
	return nil
}
