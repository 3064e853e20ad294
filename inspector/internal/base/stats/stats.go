// Package stats computes a report's figures, such as frame rate and percentiles, from frames. It uses bounded memory.
package stats

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/loopcore"
)

// Measure is a figure that may be unknown. An unknown Measure is NaN, and is written as null in JSON.
type Measure float64

// MeasureIf returns value if known is true, and otherwise an unknown Measure.
func MeasureIf(known bool, value float64) Measure {
	if !known {
		return Measure(math.NaN())
	}
	return Measure(value)
}

// Thousandths rounds to three decimals, because further digits are only noise.
func Thousandths(v float64) float64 { return math.Round(v*1000) / 1000 }

// Known reports whether there is a value.
func (m Measure) Known() bool { return !math.IsNaN(float64(m)) }

// Text formats the value, or says that it is unknown.
func (m Measure) Text(format string) string {
	if !m.Known() {
		return "unknown"
	}
	return fmt.Sprintf(format, float64(m))
}

// MarshalJSON implements json.Marshaler.
func (m Measure) MarshalJSON() ([]byte, error) { return Number(m).MarshalJSON() }

// Number is a value that a game reported, such as a watch. It is null in JSON if it is infinite or NaN.
type Number float64

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(n)) || math.IsInf(float64(n), 0) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// Spread describes a set of times, in ms.
type Spread struct {
	Min  float64 `json:"min"`
	Mean float64 `json:"mean"`
	P50  float64 `json:"p50"`
	P95  float64 `json:"p95"`
	P99  float64 `json:"p99"`
	Max  float64 `json:"max"`
}

// Figures are the statistics of a run. All but LoopFigures need only frame times. docs/figures.md defines each one.
type Figures struct {
	Frames    int64   `json:"frames"`
	DurationS Measure `json:"duration_s"`
	FPS       Measure `json:"fps"`
	FrameMS   *Spread `json:"frame_ms"` // It is nil if unknown.
	Low1FPS   Measure `json:"low_1_fps"`
	Low01FPS  Measure `json:"low_01_fps"`
	Missed    int64   `json:"missed_frames,omitempty"`
	// Runs is how many runs the figures cover, if that is more than one.
	Runs int `json:"runs,omitempty"`
	// SlowMotionS is how many seconds an attached game ran with the slow factor above 1. A probe slows a game
	// down by spacing its frames out, so those frames are longer.
	SlowMotionS float64 `json:"slow_motion_s,omitempty"`

	*LoopFigures // It is nil for a capture.
}

// LoopFigures are the statistics that need data from the game loop, which a capture does not have.
type LoopFigures struct {
	Updates         Measure           `json:"updates"`
	GameS           Measure           `json:"game_s"`
	DroppedS        Measure           `json:"dropped_s"`
	UPS             Measure           `json:"ups"`
	UpdateMS        *Spread           `json:"update_ms"`         // It is nil if unknown.
	UpdatesPerFrame map[int32]int64   `json:"updates_per_frame"` // It is nil if unknown.
	JudderMS        Measure           `json:"judder_ms"`
	LatencyMS       Measure           `json:"latency_ms"`
	Latency         *LatencyStages    `json:"latency"` // It is nil if unknown.
	TearsPerS       float64           `json:"tears_per_s,omitempty"`
	Scene           map[string]Number `json:"scene"`
	Memory          *MemoryFigures    `json:"memory,omitempty"` // It is nil if unknown.

	// OfUnseenDrawing sets both of these fields, or neither.
	JudderAssumed     bool     `json:"judder_assumed,omitempty"`
	UnblendedJudderMS *float64 `json:"judder_unblended_ms,omitempty"`
	unblended         unblendedTally
}

// Speed is game time over real time.
func (f Figures) Speed() Measure { return Measure(ratio(float64(f.GameS), float64(f.DurationS))) }

// HasUpdates reports whether the frames have update counts.
func (f Figures) HasUpdates() bool { return f.LoopFigures != nil && f.Updates.Known() }

// HasJudder reports whether the frames say what game time they showed, so that judder is known.
func (f Figures) HasJudder() bool { return f.LoopFigures != nil && f.JudderMS.Known() }

// HasLatency reports whether the frames say which update they showed, so that latency is known.
func (f Figures) HasLatency() bool { return f.LoopFigures != nil && f.Latency != nil }

// Known says which kinds of data the frames have had. Our own loop reports all of them. A game with its own loop may
// leave a field out, and the field is then 0 in every frame.
type Known struct {
	Times, Updates, UpdateTime, Work, GameTime, Judder bool
}

// HasJudder reports whether a frame's judder is valid. It is not if judder is measured from the game's drawing, and
// nothing in the frame moved steadily enough to measure.
func HasJudder(r *loopcore.Report) bool {
	moves, fromDrawing := motion.MovesIn(r)
	return !fromDrawing || moves > 0
}

func (k *Known) note(r *loopcore.Report) {
	f := &r.Frame
	if f.Flags&(loopcore.OwnLoop|loopcore.Captured) == 0 {
		*k = everything
		return
	}
	k.Times = k.Times || f.Interval > 0
	k.Updates = k.Updates || f.Tick > 0 || f.Updates > 0
	k.UpdateTime = k.UpdateTime || f.Update > 0
	k.Work = k.Work || f.Work() > 0
	k.GameTime = k.GameTime || f.Game != 0
	k.Judder = k.Judder || (f.Shown != 0 || f.Judder != 0) && HasJudder(r)
}

var everything = Known{Times: true, Updates: true, UpdateTime: true, Work: true, GameTime: true, Judder: true}

// Frames with fewer than arrayedUpdates updates are counted in an array, which is faster than a map.
const arrayedUpdates = 8

// Collector takes frames one at a time. The zero value is ready.
type Collector struct {
	intervals, updateTimes sample

	known    Known
	captured bool
	runs     int
	// awaitsFirstDraw is set if the previous frame came from a page that was still loading.
	awaitsFirstDraw bool
	slowMotion      time.Duration

	frames, updates, missed int64
	game, dropped           time.Duration
	work                    time.Duration
	lastGame                time.Duration
	// untimedUpdates counts the updates of a run's first frame, if it has no interval. They are left out of the update
	// rate.
	untimedUpdates int64

	judderSum     float64
	judderFrames  int64
	framesByUsual [arrayedUpdates]int64
	framesByRare  map[int32]int64
	watches       []loopcore.Watch
	memory        memoryTally
	unblended     unblendedTally
	latency       LatencyTally
}

// QuickToRead returns a Collector that is fast enough to be asked for its figures several times a second. The figures
// are exact for the first quickUpTo frames, and within 0.1% after that.
func QuickToRead() *Collector {
	return &Collector{intervals: sample{exactLimit: quickUpTo}, updateTimes: sample{exactLimit: quickUpTo}}
}

// Known returns the kinds of data that the frames so far have had. Before the first frame, all count as known.
func (c *Collector) Known() Known {
	if c.frames == 0 {
		return everything
	}
	return c.known
}

// Add counts a frame.
func (c *Collector) Add(r *loopcore.Report) {
	if motion.IsLoading(r) {
		c.awaitsFirstDraw = true
		return
	}
	c.known.note(r)
	isFirst := c.frames == 0
	c.frames++
	if r.Flags&loopcore.Captured != 0 {
		c.captured = true
		c.intervals.add(r.Interval)
		return
	}
	startsRun := r.Flags&loopcore.Restarted != 0
	// The interval before a page's first drawing is loading time, not a frame time.
	isFirstDraw := c.awaitsFirstDraw
	c.awaitsFirstDraw = false
	if startsRun || isFirst || isFirstDraw {
		c.runs++
	}
	if r.Flags&loopcore.OwnLoop != 0 && r.Slow > 1 {
		c.slowMotion += r.Interval
	}
	if isFirstDraw || startsRun && r.Interval == 0 && r.Flags&loopcore.OwnLoop != 0 {
		c.untimedUpdates += int64(r.Updates)
	} else {
		c.intervals.add(r.Interval)
		c.game += c.gameTimeIn(&r.Frame, isFirst)
	}
	c.lastGame = r.Game
	c.updateTimes.add(r.Update)
	c.work += r.Work()
	c.updates += int64(r.Updates)
	c.missed += r.Missed
	c.dropped += r.Dropped
	if r.Index > 1 && HasJudder(r) {
		c.judderSum += float64(r.Judder.Abs())
		c.judderFrames++
	}
	c.countUpdates(r.Updates)
	c.memory.add(r)
	c.latency.Add(r)
	c.unblended.add(&r.Frame)
	c.watches = append(c.watches[:0], r.Watches...)
}

// gameTimeIn returns how far one frame advanced the game time.
func (c *Collector) gameTimeIn(f *loopcore.Frame, isFirst bool) time.Duration {
	followsLast := !isFirst && f.Missed == 0 && f.Flags&(loopcore.Rewound|loopcore.Restarted) == 0
	switch {
	case f.Flags&loopcore.Restarted != 0 && f.Index == 1:
		return f.Game
	case followsLast:
		return f.Game - c.lastGame
	}
	return time.Duration(float64(f.Updates) * f.Step * 1e9)
}

func (c *Collector) countUpdates(updates int32) {
	if updates >= 0 && updates < arrayedUpdates {
		c.framesByUsual[updates]++
		return
	}
	if c.framesByRare == nil {
		c.framesByRare = map[int32]int64{}
	}
	c.framesByRare[updates]++
}

// WorkMS is the mean time that a frame spent updating and rendering.
func (c *Collector) WorkMS() Measure {
	return MeasureIf(c.known.Work, ratio(float64(c.work)/1e6, float64(c.frames)))
}

// Figures sums up the frames so far.
func (c *Collector) Figures() Figures {
	known := c.Known()
	seconds := c.intervals.sum / 1e9
	f := Figures{
		Frames:    c.frames,
		Missed:    c.missed,
		DurationS: MeasureIf(known.Times, seconds),
		FPS:       MeasureIf(known.Times, ratio(float64(c.intervals.count), seconds)),
		Low1FPS:   MeasureIf(known.Times, c.intervals.low(100)),
		Low01FPS:  MeasureIf(known.Times, c.intervals.low(1000)),
	}
	f.SlowMotionS = c.slowMotion.Seconds()
	if known.Times {
		f.FrameMS = new(c.intervals.spread())
	}
	if c.runs > 1 {
		f.Runs = c.runs
	}
	if !c.captured {
		f.LoopFigures = c.loopFigures(known, seconds)
	}
	return f
}

func (c *Collector) loopFigures(known Known, seconds float64) *LoopFigures {
	f := &LoopFigures{
		Updates:   MeasureIf(known.Updates, float64(c.updates)),
		UPS:       MeasureIf(known.Updates && known.Times, ratio(float64(c.updates-c.untimedUpdates), seconds)),
		GameS:     MeasureIf(known.GameTime, c.game.Seconds()),
		DroppedS:  MeasureIf(known.GameTime || c.dropped > 0, c.dropped.Seconds()),
		JudderMS:  MeasureIf(known.Judder && known.Times, ratio(c.judderSum/1e6, float64(c.judderFrames))),
		Scene:     map[string]Number{},
		Memory:    c.memory.figures(),
		TearsPerS: ratio(float64(c.latency.tears), seconds),
		unblended: c.unblended,
	}
	f.LatencyMS, f.Latency = c.latency.Latency()
	if known.UpdateTime {
		f.UpdateMS = new(c.updateTimes.spread())
	}
	if known.Updates {
		f.UpdatesPerFrame = map[int32]int64{}
		maps.Copy(f.UpdatesPerFrame, c.framesByRare)
		for updates, frames := range c.framesByUsual {
			if frames > 0 {
				f.UpdatesPerFrame[int32(updates)] = frames
			}
		}
	}
	for _, w := range c.watches {
		f.Scene[w.Name] = Number(w.Value)
	}
	return f
}
