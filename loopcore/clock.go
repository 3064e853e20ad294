package loopcore

import (
	"context"
	"time"
)

// clock is a loop's source of time. It decides when the next frame can start, and on the live clock waits
// until then. It also measures each frame's work, or models it from the settings.
type clock struct {
	playlist  *playlist       // It is nil unless the frame times come from PlayFrames.
	engine    intervalTracker // The intervals between calls of Loop.Frame.
	stopwatch stopwatch
	waiter    waiter

	measuring bool          // This frame's work is measured in real time, not modelled.
	workSoFar time.Duration // How long the frame had worked when the loop was interrupted.
	costSpent time.Duration // How much of an artificial cost was spent when the loop was interrupted.
}

func (c *clock) live(s *Settings) bool { return s.Clock == Live && c.playlist == nil }

// hosted reports whether an engine decides the frame times, by calling Loop.Frame.
func (c *clock) hosted() bool { return c.engine.count > 0 }

// next plans the next chance to draw. It returns false when a playlist has run out.
func (c *clock) next(s *state, paused bool) (chance, bool) {
	live := c.live(&s.settings)
	switch {
	case c.playlist != nil:
		return c.playlist.next(s)
	case paused && (live || c.hosted()):
		return s.stepped(), true
	}
	planned := s.scheduled()
	planned.live = live
	if !live {
		planned.read += noise(s.settings.Seed, planned.number, s.settings.Jitter)
	}
	return planned, true
}

// await waits until the planned time, if the clock is live, and then writes the actual time into planned.
// It returns false if the context ended first.
func (c *clock) await(ctx context.Context, planned *chance, refreshRate float64, probe *Probe) bool {
	if !planned.live || planned.forced {
		c.stopwatch.set(max(planned.read, planned.display))
		if planned.live || probe.tracing {
			probe.start = monotonic()
		}
		return true
	}
	now, reached := c.waiter.until(ctx, planned.display+c.stopwatch.offset)
	if !reached {
		return false
	}
	probe.start = now
	planned.read = c.stopwatch.at(now)
	planned.display = planned.read
	if refreshRate > 0 {
		planned.number = firstRefreshFrom(planned.read+1, refreshRate) - 1
		planned.display = timeOfNth(planned.number, refreshRate)
	}
	return true
}

// engineChance returns a chance to draw at the current time, for a call of Loop.Frame.
func (c *clock) engineChance(last chance, probe *Probe) chance {
	c.stopwatch.start()
	probe.start = monotonic()
	t := c.stopwatch.at(probe.start)
	c.engine.note(t - last.read)
	return chance{read: t, display: t, number: last.number + 1, slack: max(c.engine.usual()/2, 1), live: true}
}

// spend applies an artificial cost, such as update_cost. On the live clock it really waits. On the
// modelled clock it adds the cost to total. It returns false if the context ended first.
func (c *clock) spend(ctx context.Context, cost time.Duration, total *time.Duration) bool {
	if !c.measuring {
		*total += cost
		return true
	}
	if cost > c.costSpent {
		began := monotonic()
		now, reached := c.waiter.until(ctx, began+cost-c.costSpent)
		if !reached {
			c.costSpent += now - began
			return false
		}
	}
	c.costSpent = 0
	return true
}

// endUpdates notes how long the frame's updates took.
func (c *clock) endUpdates(f *Frame, probe *Probe) {
	if c.measuring && f.Updates > 0 {
		f.Update = monotonic() - probe.start
	}
}

// endWork notes how long the frame's drawing took, and returns when it ended.
func (c *clock) endWork(f *Frame, probe *Probe) time.Duration {
	if !c.measuring {
		return f.Display + f.Work()
	}
	now := monotonic()
	f.Render = now - probe.start - f.Update
	return c.stopwatch.at(now)
}

// suspendWork is called when the loop stops in the middle of a frame, and resumeWork when it continues.
// The time between the two calls does not count as the frame's work.
func (c *clock) suspendWork(probe *Probe) { c.workSoFar = monotonic() - probe.start }
func (c *clock) resumeWork(probe *Probe)  { probe.start = monotonic() - c.workSoFar }

// rewindTo sets the clock to the time that a rewind went back to.
func (c *clock) rewindTo(s *state) {
	c.measuring = s.chance.live
	c.workSoFar = s.frame.Work()
	c.costSpent = 0
	c.stopwatch.set(max(s.chance.read, s.chance.display))
}

// stopwatch measures real time, without the time spent paused.
type stopwatch struct {
	running bool
	offset  time.Duration // While running, the reading is monotonic() minus offset.
	reading time.Duration // The reading while stopped.
}

// at converts a time from monotonic() to a stopwatch reading.
func (w *stopwatch) at(now time.Duration) time.Duration {
	if w.running {
		return now - w.offset
	}
	return w.reading
}

func (w *stopwatch) start() {
	if !w.running {
		w.running = true
		w.offset = monotonic() - w.reading
	}
}

func (w *stopwatch) stop() {
	if w.running {
		w.set(w.at(monotonic()))
	}
}

// set stops the stopwatch at a reading.
func (w *stopwatch) set(reading time.Duration) {
	w.running = false
	w.reading = reading
}

// intervalTracker tracks the typical frame interval of a main loop that we do not run. It is the median of the last
// five intervals, so one stall or one very short frame does not change it.
type intervalTracker struct {
	// Each interval is stored minus assumedInterval, so that the zero value gives assumedInterval.
	recent [5]time.Duration
	count  int
}

const assumedInterval = time.Second / browserRate

func (p *intervalTracker) note(interval time.Duration) {
	p.recent[p.count%len(p.recent)] = interval - assumedInterval
	p.count++
}

// usual returns the median interval. It avoids a sort, because it runs in every frame.
func (p *intervalTracker) usual() time.Duration {
	r := &p.recent
	// The least and the greatest of any four cannot be the median of five, so
	// it is the median of the other two and the fifth.
	a := max(min(r[0], r[1]), min(r[2], r[3]))
	b := min(max(r[0], r[1]), max(r[2], r[3]))
	median := max(min(a, b), min(max(a, b), r[4]))
	return assumedInterval + median
}
