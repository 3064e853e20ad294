package loopcore

import (
	"context"
	"time"
)

// clock is a loop's source of time. It hands out chances to draw, waits for
// them if they are live, and times or models each frame's work.
type clock struct {
	playlist  *playlist // It is nil unless the chances come from a file.
	engine    pulse     // It follows the calls of Loop.Frame.
	stopwatch stopwatch
	waiter    waiter

	measuring bool          // This frame's work is timed, and not modelled.
	workSoFar time.Duration // A stop came after this much of the frame's work.
	costSpent time.Duration // A stop came after this much of a phase's cost.
}

func (c *clock) live(s *Settings) bool { return s.Clock == Live && c.playlist == nil }

// hosted reports whether an engine calls Frame, and so keeps the time.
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

// await waits for a live chance, and puts the real time in it. It returns false
// if the context ended first.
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
		planned.number = refreshFrom(planned.read+1, refreshRate) - 1
		planned.display = nth(planned.number, refreshRate)
	}
	return true
}

// engineChance makes a chance of an engine's call, which is now.
func (c *clock) engineChance(last chance, probe *Probe) chance {
	c.stopwatch.start()
	probe.start = monotonic()
	t := c.stopwatch.at(probe.start)
	c.engine.note(t - last.read)
	return chance{read: t, display: t, number: last.number + 1, slack: max(c.engine.usual()/2, 1), live: true}
}

// spend waits out a cost if the work is timed, and otherwise adds it to total.
// It returns false if the context ended first.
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

// suspendWork and resumeWork enclose a stop in the middle of a frame, so that
// the stop is not counted as the frame's work.
func (c *clock) suspendWork(probe *Probe) { c.workSoFar = monotonic() - probe.start }
func (c *clock) resumeWork(probe *Probe)  { probe.start = monotonic() - c.workSoFar }

// setBack stands the clock where a rewind has left the loop.
func (c *clock) setBack(s *state) {
	c.measuring = s.chance.live
	c.workSoFar = s.frame.Work()
	c.costSpent = 0
	c.stopwatch.set(max(s.chance.read, s.chance.display))
}

// stopwatch is the live clock, less the time for which it was stopped.
type stopwatch struct {
	running bool
	offset  time.Duration // While it runs, this is monotonic less the reading.
	reading time.Duration // While it is stopped, it stands here.
}

// at returns the reading at a time from monotonic.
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

// pulse follows the usual interval between the frames of a main loop that is
// not ours. It is a median, so a stall or a hurried start does not move it.
type pulse struct {
	// Each is stored less assumedInterval, so that the zero value is ready.
	recent [5]time.Duration
	count  int
}

const assumedInterval = time.Second / browserRate

func (p *pulse) note(interval time.Duration) {
	p.recent[p.count%len(p.recent)] = interval - assumedInterval
	p.count++
}

// usual finds the median without a sort, as it runs in every frame.
func (p *pulse) usual() time.Duration {
	r := &p.recent
	// The least and the greatest of any four cannot be the median of five, so
	// it is the median of the other two and the fifth.
	a := max(min(r[0], r[1]), min(r[2], r[3]))
	b := min(max(r[0], r[1]), max(r[2], r[3]))
	median := max(min(a, b), min(max(a, b), r[4]))
	return assumedInterval + median
}
