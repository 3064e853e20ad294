// Package stats sums frames up into the figures of a report, in bounded memory.
package stats

import (
	"encoding/json"
	"maps"
	"math"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// Spread describes a set of times, in ms.
type Spread struct {
	Min  float64 `json:"min"`
	Mean float64 `json:"mean"`
	P50  float64 `json:"p50"`
	P95  float64 `json:"p95"`
	P99  float64 `json:"p99"`
	Max  float64 `json:"max"`
}

// Figures is what any list of frame times can tell. docs/figures.md defines each.
type Figures struct {
	Frames    int64   `json:"frames"`
	DurationS float64 `json:"duration_s"`
	FPS       float64 `json:"fps"`
	FrameMS   Spread  `json:"frame_ms"`
	Low1FPS   float64 `json:"low_1_fps"`
	Low01FPS  float64 `json:"low_01_fps"`
	Missed    int64   `json:"missed_frames,omitempty"`

	*LoopFigures // nil for a capture
}

// LoopFigures is what only the loop knows.
type LoopFigures struct {
	Updates         int64             `json:"updates"`
	GameS           float64           `json:"game_s"`
	DroppedS        float64           `json:"dropped_s"`
	UPS             float64           `json:"ups"`
	UpdateMS        Spread            `json:"update_ms"`
	UpdatesPerFrame map[int32]int64   `json:"updates_per_frame"`
	JudderMS        float64           `json:"judder_ms"`
	Scene           map[string]Number `json:"scene"`
}

// Number is null in JSON when it is not finite.
type Number float64

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(n)) || math.IsInf(float64(n), 0) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// Speed is game time over real time.
func (f Figures) Speed() float64 { return ratio(f.GameS, f.DurationS) }

// Collector takes frames one at a time. The zero value is ready.
type Collector struct {
	intervals, updateTimes sample

	captured            bool
	updates, missed     int64
	game, dropped, last time.Duration
	judder              float64
	judders             int64
	few                 [8]int64 // frames by updates, for the usual counts
	many                map[int32]int64
	watches             []loopcore.Watch
}

// Approximate returns a Collector that is quick to read, and within 0.1%.
func Approximate() *Collector {
	return &Collector{intervals: sample{binned: true}, updateTimes: sample{binned: true}}
}

// Add counts a frame.
func (c *Collector) Add(r *loopcore.Report) {
	if r.Flags&loopcore.Captured != 0 {
		c.captured = true
		c.intervals.add(r.Interval)
		return
	}
	switch {
	case r.Flags&loopcore.Restarted != 0 && r.Index == 1:
		c.game += r.Game
	case c.intervals.count == 0 || r.Missed > 0 || r.Flags&(loopcore.Rewound|loopcore.Restarted) != 0:
		c.game += time.Duration(float64(r.Updates) * r.Step * 1e9)
	default:
		c.game += r.Game - c.last
	}
	c.last = r.Game
	c.intervals.add(r.Interval)
	c.updateTimes.add(r.Update)
	c.updates, c.missed, c.dropped = c.updates+int64(r.Updates), c.missed+r.Missed, c.dropped+r.Dropped
	if r.Index > 1 {
		c.judder, c.judders = c.judder+float64(r.Judder.Abs()), c.judders+1
	}
	if uint32(r.Updates) < uint32(len(c.few)) {
		c.few[r.Updates]++
	} else {
		if c.many == nil {
			c.many = map[int32]int64{}
		}
		c.many[r.Updates]++
	}
	c.watches = append(c.watches[:0], r.Watches...)
}

// Figures sums up the frames so far.
func (c *Collector) Figures() Figures {
	seconds := c.intervals.sum / 1e9
	f := Figures{
		Frames: c.intervals.count, DurationS: seconds, FPS: ratio(float64(c.intervals.count), seconds), Missed: c.missed,
		FrameMS: c.intervals.spread(), Low1FPS: c.intervals.low(100), Low01FPS: c.intervals.low(1000),
	}
	if c.captured {
		return f
	}
	f.LoopFigures = &LoopFigures{
		Updates: c.updates, GameS: c.game.Seconds(), DroppedS: c.dropped.Seconds(), UPS: ratio(float64(c.updates), seconds),
		UpdateMS: c.updateTimes.spread(), JudderMS: ratio(c.judder/1e6, float64(c.judders)),
		UpdatesPerFrame: map[int32]int64{}, Scene: map[string]Number{},
	}
	maps.Copy(f.UpdatesPerFrame, c.many)
	for updates, frames := range c.few {
		if frames > 0 {
			f.UpdatesPerFrame[int32(updates)] = frames
		}
	}
	for _, w := range c.watches {
		f.Scene[w.Name] = Number(w.Value)
	}
	return f
}
