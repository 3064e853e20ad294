package loopcore

import (
	"fmt"
	"math"
	"time"
)

// Breakpoints say when a loop pauses itself. A zero field is off.
type Breakpoints struct {
	Slower    time.Duration `json:"slower_ns,omitempty"`  // a frame takes longer than this
	Updates   int           `json:"updates,omitempty"`    // a frame runs more updates than this
	Tick      int64         `json:"tick,omitempty"`       // this update has run
	Watch     string        `json:"watch,omitempty"`      // this watch crosses Level, either way
	Level     float64       `json:"level,omitempty"`      //
	NotFinite bool          `json:"not_finite,omitempty"` // any watch stops being finite
}

// breaker holds the pause, and the breakpoints that can cause it.
type breaker struct {
	paused  bool
	tripped bool // a breakpoint was hit in this stretch of running
	reason  string

	armed    bool
	points   Breakpoints
	before   []Watch
	slowWork bool // the last frame's work tripped; this one's interval is the same stall
}

func (b *breaker) arm(points Breakpoints, watches []Watch) {
	b.points, b.armed = points, points != Breakpoints{}
	b.before = append(b.before[:0], watches...)
}

func (b *breaker) trip(format string, args ...any) {
	b.paused, b.tripped, b.reason = true, true, "Breakpoint: "+fmt.Sprintf(format, args...)
}

func (b *breaker) checkTick(tick int64) {
	if tick == b.points.Tick {
		b.trip("reached tick %d", tick)
	}
}

func (b *breaker) checkFrame(f *Frame, watches []Watch) {
	if !b.armed {
		return
	}
	b.checkWatches(watches)
	if most := b.points.Updates; most > 0 && int(f.Updates) > most {
		b.trip("frame %d ran %d updates", f.Index, f.Updates)
	}
	took := f.Work()
	if !b.slowWork {
		took = max(took, f.Interval)
	}
	if b.points.Slower > 0 && took > b.points.Slower {
		b.trip("frame %d took %.1f ms", f.Index, took.Seconds()*1000)
	}
	b.slowWork = f.Work() > b.points.Slower
}

// checkWatches relies on a watch keeping its place in the list.
func (b *breaker) checkWatches(watches []Watch) {
	finite := func(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
	for i, w := range watches {
		known := i < len(b.before)
		if b.points.NotFinite && !finite(w.Value) && (!known || finite(b.before[i].Value)) {
			b.trip("%s became %v", quote(w.Name), w.Value)
		}
		if !known || w.Name != b.points.Watch {
			continue
		}
		if was, level := b.before[i].Value, b.points.Level; was < level && w.Value >= level || was > level && w.Value <= level {
			b.trip("%s crossed %g, at %.6g", quote(w.Name), level, w.Value)
		}
	}
	b.before = append(b.before[:0], watches...)
}
