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

// pauseState holds whether the loop is paused, and the breakpoints that can pause it.
type pauseState struct {
	paused        bool
	hitBreakpoint bool   // A breakpoint was hit since the loop last started running.
	reason        string // The description of the breakpoint, while the loop is paused at it.
	guest         guest

	armed       bool
	points      Breakpoints
	lastWatches []Watch
	// lastWorkWasSlow is set if the previous frame's work hit the slow-frame breakpoint. The same stall
	// makes this frame's interval long, and must not hit the breakpoint a second time.
	lastWorkWasSlow bool
}

func (b *pauseState) arm(points Breakpoints, watches []Watch) {
	b.points = points
	b.armed = points != Breakpoints{}
	b.lastWatches = append(b.lastWatches[:0], watches...)
}

func (b *pauseState) pauseAtBreakpoint(format string, args ...any) {
	if !b.paused {
		b.guest.ownsPause = b.guest.armed
	}
	b.paused = true
	b.hitBreakpoint = true
	b.reason = "Breakpoint: " + fmt.Sprintf(format, args...)
}

func (b *pauseState) checkTick(tick int64) {
	if tick == b.points.Tick {
		b.pauseAtBreakpoint("reached tick %d", tick)
	}
}

func (b *pauseState) checkFrame(f *Frame, watches []Watch) {
	if !b.armed {
		return
	}
	b.checkWatches(watches)
	if most := b.points.Updates; most > 0 && int(f.Updates) > most {
		b.pauseAtBreakpoint("frame %d ran %d updates", f.Index, f.Updates)
	}
	took := f.Work()
	if !b.lastWorkWasSlow {
		took = max(took, f.Interval)
	}
	if b.points.Slower > 0 && took > b.points.Slower {
		// A long interval means that the previous frame was slow, so name that frame.
		slow := f.Index
		if took > f.Work() {
			slow = max(f.Index-1, 1)
		}
		b.pauseAtBreakpoint("frame %d took %.1f ms", slow, took.Seconds()*1000)
	}
	b.lastWorkWasSlow = f.Work() > b.points.Slower
}

// checkWatches compares each watch with its previous value. It relies on each watch keeping its index in the list.
func (b *pauseState) checkWatches(watches []Watch) {
	for i, w := range watches {
		isNew := i >= len(b.lastWatches)
		wasFinite := isNew || finite(b.lastWatches[i].Value)
		if b.points.NotFinite && wasFinite && !finite(w.Value) {
			b.pauseAtBreakpoint("%s became %v", quote(w.Name), w.Value)
		}
		if !isNew && w.Name == b.points.Watch && crosses(b.lastWatches[i].Value, w.Value, b.points.Level) {
			b.pauseAtBreakpoint("%s crossed %g, at %.6g", quote(w.Name), b.points.Level, w.Value)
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
