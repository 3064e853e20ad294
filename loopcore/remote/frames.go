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

// heardFrame is a frame as a game sends it, with any field left out.
type heardFrame struct {
	Index   whole `json:"frame"`
	Tick    whole `json:"tick"`
	Updates whole `json:"updates"`
	Missed  whole `json:"missed"`
	Flags   whole `json:"flags"`

	Time     whole `json:"time_ns"`
	Interval whole `json:"interval_ns"`
	Display  whole `json:"display_ns"`
	Game     whole `json:"game_ns"`
	Shown    whole `json:"shown_ns"`
	Held     whole `json:"held_ns"`
	Dropped  whole `json:"dropped_ns"`
	Judder   whole `json:"judder_ns"`
	Update   whole `json:"update_ns"`
	Render   whole `json:"render_ns"`

	Allocated whole `json:"allocated_bytes"`
	Heap      whole `json:"heap_bytes"`
	Pause     whole `json:"gc_pause_ns"`

	Alpha float64  `json:"alpha"`
	FPS   float64  `json:"fps"`
	Step  *float64 `json:"step_s"`
	Slow  *float64 `json:"slow"`

	Watches list[wireWatch]  `json:"watches"`
	Zones   list[heardZone]  `json:"zones"`
	Events  list[heardEvent] `json:"events"`
	State   string           `json:"state"`
}

type heardZone struct {
	Name   string `json:"name"`
	Start  whole  `json:"start_ns"`
	Length whole  `json:"length_ns"`
	Depth  whole  `json:"depth"`
}

type heardEvent struct {
	Kind  whole   `json:"kind"`
	Sum   whole   `json:"sum"`
	Value float64 `json:"value"`
	Name  string  `json:"name"`
}

// knownFlags leaves out those of a later release.
const knownFlags = loopcore.Captured - 1

// frameDecoder works out what a game leaves out of a frame, from the rest and
// from the frame before. What cannot be worked out stays 0 in every frame, which
// the figures show as unknown.
type frameDecoder struct {
	ownLoop    bool
	step, slow float64 // These are from the game's status, or 0.

	last        loopcore.Frame
	summedSteps float64 // This is last.Game in seconds, before rounding.
	// recent holds the last frames by their numbers, for a rewind to go on from.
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
	var heard heardFrame
	if err := unmarshal(data, &heard); err != nil {
		return nil, err
	}
	r, err := heard.report()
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
	d.fillIndex(f, &heard)
	if err := d.fillTimes(f, &heard); err != nil {
		return nil, err
	}
	counted := d.fillCounts(r, &heard)
	d.fillStep(f, &heard)
	d.fillGameTime(f, &heard, counted)
	d.remember(f)
	return r, r.Check()
}

// recentFrames is over a minute at 60 fps. After a longer rewind, what one frame leaves out is unknown.
const recentFrames = 1 << 12

func (d *frameDecoder) remember(f *loopcore.Frame) {
	d.last = *f
	if d.recent == nil {
		d.recent = map[int64]loopcore.Frame{}
	}
	d.recent[f.Index%recentFrames] = *f
}

// goBackBefore makes the frame before a rewound one the last.
func (d *frameDecoder) goBackBefore(f *loopcore.Frame) {
	before := d.recent[(f.Index-1)%recentFrames]
	if before.Index != f.Index-1 {
		before = loopcore.Frame{}
	} else if f.Time > d.last.Time {
		// The game went back, but its clock did not.
		before.Time, before.Display = d.last.Time, d.last.Display
	}
	d.last = before
	d.summedSteps = before.Game.Seconds()
}

// report holds the fields as they were given.
func (h *heardFrame) report() (*loopcore.Report, error) {
	r := &loopcore.Report{Frame: loopcore.Frame{
		Index: h.Index.value, Tick: h.Tick.value, Updates: h.Updates.int32(), Missed: h.Missed.value,
		Flags: loopcore.Flags(h.Flags.value) & knownFlags, Alpha: h.Alpha, FPS: h.FPS,
		Time: h.Time.nanoseconds(), Interval: h.Interval.nanoseconds(), Display: h.Display.nanoseconds(),
		Game: h.Game.nanoseconds(), Shown: h.Shown.nanoseconds(), Held: h.Held.nanoseconds(),
		Dropped: h.Dropped.nanoseconds(), Judder: h.Judder.nanoseconds(),
		Update: h.Update.nanoseconds(), Render: h.Render.nanoseconds(),
	}}
	// With one of the three left out, its 0 would pass for a measurement.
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
			continue // It is of a later release.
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

// longestDetailName, in bytes, is as much of a name as a recording keeps. The
// history's budget leaves names out, so they must be small.
const longestDetailName = 1 << 10

// shortened cuts the name of a zone, a watch or an event.
func shortened(name string) string {
	if len(name) <= longestDetailName {
		return name
	}
	// The copy lets go of the rest.
	return strings.Clone(strings.ToValidUTF8(name[:longestDetailName], ""))
}

// hasLast reports whether there is a frame of this run before the present one.
func (d *frameDecoder) hasLast() bool { return d.last.Index > 0 }

func (d *frameDecoder) fillIndex(f *loopcore.Frame, heard *heardFrame) {
	if !heard.Index.given {
		f.Index = d.last.Index + 1 + f.Missed
	}
	if !heard.Missed.given && d.hasLast() {
		f.Missed = max(f.Index-d.last.Index-1, 0)
	}
	if f.Missed > 0 {
		f.Flags |= loopcore.Gap
	}
}

// share is this frame's part of something that has grown since the last frame
// heard. Those that were missed in between are taken to be alike.
func share(growth int64, f *loopcore.Frame) int64 { return growth / max(f.Missed+1, 1) }

func (d *frameDecoder) fillTimes(f *loopcore.Frame, heard *heardFrame) error {
	if !heard.Time.given {
		f.Time = d.last.Time + f.Interval*time.Duration(f.Missed+1)
		if heard.Display.given {
			f.Time = f.Display
		}
	}
	if !heard.Display.given {
		f.Display = f.Time
	}
	if !heard.Interval.given && d.hasLast() {
		if f.Time < d.last.Time {
			return errors.New("time_ns goes back; a new run needs flag 16")
		}
		f.Interval = time.Duration(share(int64(f.Time-d.last.Time), f))
	}
	return nil
}

// fillCounts reports whether the frame's updates are known.
func (d *frameDecoder) fillCounts(r *loopcore.Report, heard *heardFrame) (counted bool) {
	f := &r.Frame
	hasBase := d.hasLast() || heard.Index.value == 1
	switch {
	case heard.Updates.given:
	case heard.Tick.given:
		if hasBase {
			f.Updates = whole{value: max(share(f.Tick-d.last.Tick, f), 0)}.int32()
		}
	case heard.Game.given && heard.Step != nil && *heard.Step > 0:
		if hasBase {
			steps := math.Round(time.Duration(share(int64(f.Game-d.last.Game), f)).Seconds() / *heard.Step)
			f.Updates = int32(min(max(steps, 0), math.MaxInt32))
		}
	default:
		for _, e := range r.Events {
			if e.Kind == loopcore.EventUpdate {
				f.Updates++
			}
		}
	}
	if !heard.Tick.given {
		f.Tick = d.last.Tick + int64(f.Updates)*(f.Missed+1)
	}
	return heard.Updates.given || heard.Tick.given || f.Tick > 0
}

// sameStep, in seconds, is far more than rounding game time to whole nanoseconds
// can change a step by.
const sameStep = 1e-8

func (d *frameDecoder) fillStep(f *loopcore.Frame, heard *heardFrame) {
	f.Step = d.last.Step
	updates := f.Tick - d.last.Tick
	switch {
	case heard.Step != nil:
		f.Step = *heard.Step
	case heard.Game.given && d.hasLast() && updates > 0:
		step := (f.Game - d.last.Game).Seconds() / float64(updates)
		if math.Abs(step-f.Step) > sameStep {
			f.Step = step
		}
	case d.step > 0:
		f.Step = d.step
	}

	f.Slow = 1
	if heard.Slow != nil {
		f.Slow = *heard.Slow
	} else if d.slow > 0 {
		f.Slow = d.slow
	}
}

func (d *frameDecoder) fillGameTime(f *loopcore.Frame, heard *heardFrame, counted bool) {
	if !d.hasLast() {
		d.summedSteps = 0
		if !heard.Index.given {
			// We number this frame 1, so the game's earlier updates must not count as its own.
			d.last.Tick = f.Tick - int64(f.Updates)
		}
	}
	if heard.Game.given {
		d.summedSteps = f.Game.Seconds()
	} else {
		d.summedSteps += float64(f.Tick-d.last.Tick) * f.Step
		f.Game = time.Duration(math.Round(d.summedSteps * 1e9))
	}

	if !heard.Shown.given {
		f.Shown = f.Game
		if f.Flags&loopcore.Blended != 0 && (counted || heard.Game.given) {
			f.Shown = judder.Shown(f.Game, f.Alpha, f.Step)
		}
	}

	gameTimeKnown := heard.Game.given || heard.Shown.given || counted && f.Step > 0
	followsLast := d.hasLast() && f.Index == d.last.Index+1
	realTimeKnown := f.Display > 0
	if !heard.Judder.given && gameTimeKnown && followsLast && realTimeKnown {
		f.Judder = judder.Of(f.Shown-d.last.Shown, f.Slow, f.Display-d.last.Display)
	}
}
