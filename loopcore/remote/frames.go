package remote

import (
	"encoding/base64"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/internal/judder"
)

// receivedFrame is a frame as a game sends it. Any field may be missing.
type receivedFrame struct {
	Index   optionalInt `json:"frame"`
	Tick    optionalInt `json:"tick"`
	Updates optionalInt `json:"updates"`
	Missed  optionalInt `json:"missed"`
	Flags   optionalInt `json:"flags"`

	Time     optionalInt `json:"time_ns"`
	Interval optionalInt `json:"interval_ns"`
	Display  optionalInt `json:"display_ns"`
	Game     optionalInt `json:"game_ns"`
	Shown    optionalInt `json:"shown_ns"`
	Held     optionalInt `json:"held_ns"`
	Dropped  optionalInt `json:"dropped_ns"`
	Judder   optionalInt `json:"judder_ns"`
	Update   optionalInt `json:"update_ns"`
	Render   optionalInt `json:"render_ns"`

	Allocated optionalInt `json:"allocated_bytes"`
	Heap      optionalInt `json:"heap_bytes"`
	Pause     optionalInt `json:"gc_pause_ns"`

	Alpha float64  `json:"alpha"`
	FPS   float64  `json:"fps"`
	Step  *float64 `json:"step_s"`
	Slow  *float64 `json:"slow"`

	Watches list[wireWatch]     `json:"watches"`
	Zones   list[receivedZone]  `json:"zones"`
	Events  list[receivedEvent] `json:"events"`
	State   string              `json:"state"`
}

type receivedZone struct {
	Name   string      `json:"name"`
	Start  optionalInt `json:"start_ns"`
	Length optionalInt `json:"length_ns"`
	Depth  optionalInt `json:"depth"`
}

type receivedEvent struct {
	Kind  optionalInt `json:"kind"`
	Sum   optionalInt `json:"sum"`
	Value float64     `json:"value"`
	Name  string      `json:"name"`
}

// knownFlags masks out any flags that a later release may add.
const knownFlags = loopcore.Captured - 1

// frameDecoder fills in the fields that a game omits from a frame. It computes them from the other fields
// and from the previous frame. A field that cannot be computed stays 0 in every frame. The inspector shows
// such a field as unknown, and bases no finding on it.
type frameDecoder struct {
	ownLoop    bool
	step, slow float64 // These are from the game's status, or 0.

	last        loopcore.Frame
	summedSteps float64 // This is last.Game in seconds, before rounding.
	// recent holds the latest frames, by Index modulo recentFrames. After a rewind, decoding continues from one of them.
	recent map[int64]loopcore.Frame
}

func (d *frameDecoder) configure(s *loopcore.Status, keys []string) {
	d.ownLoop = s.OwnLoop
	if slices.Contains(keys, "step") {
		d.step = s.Settings.Step.Seconds()
	}
	if slices.Contains(keys, "slow") {
		d.slow = s.Settings.Slow
	}
}

func (d *frameDecoder) decode(data []byte) (*loopcore.Report, error) {
	var received receivedFrame
	if err := unmarshal(data, &received); err != nil {
		return nil, err
	}
	r, err := received.report()
	if err != nil {
		return nil, err
	}
	f := &r.Frame
	if d.ownLoop {
		f.Flags |= loopcore.OwnLoop
	}
	if f.Flags&loopcore.Restarted != 0 {
		d.last = loopcore.Frame{}
		d.recent = nil
	} else if f.Flags&loopcore.Rewound != 0 {
		d.goBackBefore(f)
	}
	d.fillIndex(f, &received)
	if err := d.fillTimes(f, &received); err != nil {
		return nil, err
	}
	counted := d.fillCounts(r, &received)
	d.fillStep(f, &received)
	d.fillGameTime(f, &received, counted)
	d.remember(f)
	return r, r.Check()
}

// recentFrames is over a minute at 60 fps. After a longer rewind, the omitted fields of the first new frame are unknown.
const recentFrames = 1 << 12

func (d *frameDecoder) remember(f *loopcore.Frame) {
	d.last = *f
	if d.recent == nil {
		d.recent = map[int64]loopcore.Frame{}
	}
	d.recent[f.Index%recentFrames] = *f
}

// goBackBefore handles a frame with the Rewound flag. It sets d.last to the frame whose number comes just before f.
func (d *frameDecoder) goBackBefore(f *loopcore.Frame) {
	before := d.recent[(f.Index-1)%recentFrames]
	if before.Index != f.Index-1 {
		before = loopcore.Frame{}
	} else if f.Time > d.last.Time {
		// The game rewound its state, but its clock kept running.
		before.Time, before.Display = d.last.Time, d.last.Display
	}
	d.last = before
	d.summedSteps = before.Game.Seconds()
}

// report converts the fields that the game sent, without filling in the missing fields.
func (h *receivedFrame) report() (*loopcore.Report, error) {
	r := &loopcore.Report{Frame: loopcore.Frame{
		Index: h.Index.value, Tick: h.Tick.value, Updates: h.Updates.int32(), Missed: h.Missed.value,
		Flags: loopcore.Flags(h.Flags.value) & knownFlags, Alpha: h.Alpha, FPS: h.FPS,
		Time: h.Time.nanoseconds(), Interval: h.Interval.nanoseconds(), Display: h.Display.nanoseconds(),
		Game: h.Game.nanoseconds(), Shown: h.Shown.nanoseconds(), Held: h.Held.nanoseconds(),
		Dropped: h.Dropped.nanoseconds(), Judder: h.Judder.nanoseconds(),
		Update: h.Update.nanoseconds(), Render: h.Render.nanoseconds(),
	}}
	// Memory needs all three fields, because a missing field would look like a measured 0.
	if h.Allocated.given && h.Heap.given && h.Pause.given {
		r.Memory = loopcore.Memory{Allocated: h.Allocated.value, Heap: h.Heap.value, Pause: h.Pause.nanoseconds()}
	}
	for _, w := range h.Watches {
		r.Watches = append(r.Watches, loopcore.Watch{Name: shortened(w.Name), Value: float64(w.Value)})
	}
	for _, z := range h.Zones {
		r.Zones = append(r.Zones, loopcore.Zone{Name: shortened(z.Name), Start: z.Start.nanoseconds(), Length: z.Length.nanoseconds(), Depth: int(z.Depth.int32())})
	}
	for _, e := range h.Events {
		if e.Kind.value > int64(loopcore.EventSetting) {
			continue // Skip the unknown kind, which comes from a later release.
		}
		kind := loopcore.EventKind(max(e.Kind.value, 0))
		r.Events = append(r.Events, loopcore.Event{Kind: kind, Sum: uint32(e.Sum.value), Value: e.Value, Name: shortened(e.Name)})
	}
	var err error
	if r.State, err = base64.StdEncoding.DecodeString(h.State); err != nil {
		return nil, errors.New("state must be base64")
	}
	return r, nil
}

// longestDetailName limits the name of a zone, watch or event, in bytes. A recording has the same limit.
// Names must be small, because a History does not count them in its memory budget.
const longestDetailName = 1 << 10

// shortened cuts the name of a zone, a watch or an event.
func shortened(name string) string {
	if len(name) <= longestDetailName {
		return name
	}
	// Clone the prefix, so that the long string can be freed.
	return strings.Clone(strings.ToValidUTF8(name[:longestDetailName], ""))
}

// hasLast reports whether there is a frame of this run before the present one.
func (d *frameDecoder) hasLast() bool { return d.last.Index > 0 }

func (d *frameDecoder) fillIndex(f *loopcore.Frame, received *receivedFrame) {
	if !received.Index.given {
		f.Index = d.last.Index + 1 + f.Missed
	}
	if !received.Missed.given && d.hasLast() {
		f.Missed = max(f.Index-d.last.Index-1, 0)
	}
	if f.Missed > 0 {
		f.Flags |= loopcore.Gap
	}
}

// perFrame returns this frame's part of a total's growth since the last frame received. If frames were missed
// in between, the growth is divided equally among them and this frame.
func perFrame(growth int64, f *loopcore.Frame) int64 { return growth / max(f.Missed+1, 1) }

// fillTimes computes time_ns and interval_ns from each other, and display_ns from time_ns. The first
// frame's interval stays unknown unless the game sent it.
func (d *frameDecoder) fillTimes(f *loopcore.Frame, received *receivedFrame) error {
	if !received.Time.given {
		f.Time = d.last.Time + f.Interval*time.Duration(f.Missed+1)
		if received.Display.given {
			f.Time = f.Display
		}
	}
	if !received.Display.given {
		f.Display = f.Time
	}
	if !received.Interval.given && d.hasLast() {
		if f.Time < d.last.Time {
			return errors.New("time_ns goes back; a new run needs flag 16")
		}
		f.Interval = time.Duration(perFrame(int64(f.Time-d.last.Time), f))
	}
	return nil
}

// fillCounts fills in Updates and Tick. Updates comes from tick, or else from game_ns and step_s, or else
// from the events. It reports whether the number of updates is known.
func (d *frameDecoder) fillCounts(r *loopcore.Report, received *receivedFrame) (counted bool) {
	f := &r.Frame
	hasBase := d.hasLast() || received.Index.value == 1
	switch {
	case received.Updates.given:
	case received.Tick.given:
		if hasBase {
			f.Updates = optionalInt{value: max(perFrame(f.Tick-d.last.Tick, f), 0)}.int32()
		}
	case received.Game.given && received.Step != nil && *received.Step > 0:
		if hasBase {
			steps := math.Round(time.Duration(perFrame(int64(f.Game-d.last.Game), f)).Seconds() / *received.Step)
			f.Updates = int32(min(max(steps, 0), math.MaxInt32))
		}
	default:
		for _, e := range r.Events {
			if e.Kind == loopcore.EventUpdate {
				f.Updates++
			}
		}
	}
	if !received.Tick.given {
		f.Tick = d.last.Tick + int64(f.Updates)*(f.Missed+1)
	}
	return received.Updates.given || received.Tick.given || f.Tick > 0
}

// Two steps that differ by less than sameStep seconds count as equal. Rounding game time to whole
// nanoseconds changes a step by far less.
const sameStep = 1e-8

func (d *frameDecoder) fillStep(f *loopcore.Frame, received *receivedFrame) {
	f.Step = d.last.Step
	updates := f.Tick - d.last.Tick
	switch {
	case received.Step != nil:
		f.Step = *received.Step
	case received.Game.given && d.hasLast() && updates > 0:
		step := (f.Game - d.last.Game).Seconds() / float64(updates)
		if math.Abs(step-f.Step) > sameStep {
			f.Step = step
		}
	case d.step > 0:
		f.Step = d.step
	}

	f.Slow = 1
	if received.Slow != nil {
		f.Slow = *received.Slow
	} else if d.slow > 0 {
		f.Slow = d.slow
	}
}

// fillGameTime fills in Game, Shown and Judder. Game is the sum of the steps. Shown equals Game, minus (1
// - alpha) steps if the frame has the Blended flag. Judder comes from Shown and Display.
func (d *frameDecoder) fillGameTime(f *loopcore.Frame, received *receivedFrame, counted bool) {
	if !d.hasLast() {
		d.summedSteps = 0
		if !received.Index.given {
			// The game may have run updates before it connected. Do not count them as part of this first frame.
			d.last.Tick = f.Tick - int64(f.Updates)
		}
	}
	if received.Game.given {
		d.summedSteps = f.Game.Seconds()
	} else {
		d.summedSteps += float64(f.Tick-d.last.Tick) * f.Step
		f.Game = time.Duration(math.Round(d.summedSteps * 1e9))
	}

	if !received.Shown.given {
		f.Shown = f.Game
		if f.Flags&loopcore.Blended != 0 && (counted || received.Game.given) {
			f.Shown = judder.Shown(f.Game, f.Alpha, f.Step)
		}
	}

	gameTimeKnown := received.Game.given || received.Shown.given || counted && f.Step > 0
	followsLast := d.hasLast() && f.Index == d.last.Index+1
	realTimeKnown := f.Display > 0
	if !received.Judder.given && gameTimeKnown && followsLast && realTimeKnown {
		f.Judder = judder.Of(f.Shown-d.last.Shown, f.Slow, f.Display-d.last.Display)
	}
}
