package loopcore

import (
	"fmt"
	"math"
	"time"
)

// Breakpoints say when a loop pauses itself. A zero field is off.
type Breakpoints struct {
	Slower    time.Duration `json:"slower_ns,omitempty"`  // A frame takes longer than this.
	Updates   int           `json:"updates,omitempty"`    // A frame runs more updates than this.
	Tick      int64         `json:"tick,omitempty"`       // This update has run.
	Watch     string        `json:"watch,omitempty"`      // This watch crosses Level, either way.
	Level     float64       `json:"level,omitempty"`      // It goes with Watch.
	NotFinite bool          `json:"not_finite,omitempty"` // Any watch stops being finite.
}

// breaker holds the pause, and the breakpoints that can cause it.
type breaker struct {
	paused  bool
	tripped bool   // A breakpoint was hit in this stretch of running.
	reason  string // It describes the breakpoint, for as long as the loop stands there.
	guest   guest

	armed       bool
	points      Breakpoints
	lastWatches []Watch
	// lastWorkWasSlow is set if the last frame's work hit the breakpoint. This
	// frame's long interval is then the same stall, and must not hit it again.
	lastWorkWasSlow bool
}

func (b *breaker) arm(points Breakpoints, watches []Watch) {
	b.points = points
	b.armed = points != Breakpoints{}
	b.lastWatches = append(b.lastWatches[:0], watches...)
}

func (b *breaker) trip(format string, args ...any) {
	if !b.paused {
		b.guest.holding = b.guest.armed
	}
	b.paused = true
	b.tripped = true
	b.reason = "Breakpoint: " + fmt.Sprintf(format, args...)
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
	if !b.lastWorkWasSlow {
		took = max(took, f.Interval)
	}
	if b.points.Slower > 0 && took > b.points.Slower {
		// A frame's interval is the time that the frame before it took.
		slow := f.Index
		if took > f.Work() {
			slow = max(f.Index-1, 1)
		}
		b.trip("frame %d took %.1f ms", slow, took.Seconds()*1000)
	}
	b.lastWorkWasSlow = f.Work() > b.points.Slower
}

// checkWatches relies on a watch keeping its place in the list.
func (b *breaker) checkWatches(watches []Watch) {
	for i, w := range watches {
		isNew := i >= len(b.lastWatches)
		wasFinite := isNew || finite(b.lastWatches[i].Value)
		if b.points.NotFinite && wasFinite && !finite(w.Value) {
			b.trip("%s became %v", quote(w.Name), w.Value)
		}
		if !isNew && w.Name == b.points.Watch && crosses(b.lastWatches[i].Value, w.Value, b.points.Level) {
			b.trip("%s crossed %g, at %.6g", quote(w.Name), b.points.Level, w.Value)
		}
	}
	b.lastWatches = append(b.lastWatches[:0], watches...)
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

func crosses(from, to, level float64) bool {
	upwards := from < level && to >= level
	downwards := from > level && to <= level
	return upwards || downwards
}
