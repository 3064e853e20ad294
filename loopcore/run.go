package loopcore

import (
	"context"
	"math"
	"time"
)

// Forever is a time that no loop reaches.
const Forever time.Duration = math.MaxInt64

// Run paces the loop and obeys Send, until the context ends or the frames of
// PlayFrames do. It stops between two updates, however long the frame. On the
// modelled clock it runs flat out.
func (l *Loop) Run(ctx context.Context) {
	defer l.watch.stop()
	for ctx.Err() == nil {
		untilMail := l.obey(ctx)
		if l.paused {
			<-untilMail.Done()
		} else if !l.RunUntil(untilMail, Forever) {
			return
		}
	}
}

// Frame is for an engine that owns the main loop, to call once for each of its
// frames. It obeys Send, runs the updates that are due and renders. It returns
// false, at once, if the loop is paused or the fps cap skips this frame.
func (l *Loop) Frame() (drawn bool) {
	before := l.drawings
	untilMail := l.obey(context.Background())
	if l.paused {
		return l.drawings != before
	}
	l.begin()
	defer l.end()
	if l.phase == PhaseMeasure {
		l.watch.start()
		now := monotonic()
		t := now - l.watch.offset
		l.engine.note(t - l.chance.read)
		l.probe.start = now
		l.offer(chance{read: t, display: t, number: l.chance.number + 1, slack: max(l.engine.usual()/2, 1), live: true})
	}
	for l.phase != PhaseMeasure && !l.paused {
		if untilMail.Err() != nil || !l.advance(untilMail) {
			l.end()
			untilMail = l.obey(context.Background())
			l.begin()
		}
	}
	if l.phase != PhaseMeasure {
		l.Redraw()
	}
	return l.drawings != before
}

// obey carries out what was sent, and returns a context that the next Send ends.
func (l *Loop) obey(ctx context.Context) context.Context {
	commands, untilMail, untilUrgent := l.mail.Take(ctx)
	for _, c := range commands {
		_ = l.Do(untilUrgent, c) // a refusal is in the status
	}
	return untilMail
}

// RunUntil runs the frames that are shown at or before t, unless the context
// ends or a breakpoint is hit first. If the loop is paused, they count as
// stepped. It returns false when the frames of PlayFrames have run out.
func (l *Loop) RunUntil(ctx context.Context, t time.Duration) (more bool) {
	return l.run(ctx, t, nil)
}

// run goes from phase to phase. It asks done, if given, after each.
func (l *Loop) run(ctx context.Context, limit time.Duration, done func() bool) (more bool) {
	l.begin()
	defer l.end()
	for !l.tripped && ctx.Err() == nil {
		if l.phase == PhaseMeasure {
			c, ok := l.next()
			if !ok {
				return false
			}
			if c.display > limit || !l.await(ctx, &c) {
				break
			}
			l.offer(c)
		} else if !l.advance(ctx) {
			break
		}
		if done != nil && done() {
			break
		}
	}
	if l.tripped && l.phase != PhaseMeasure {
		l.Redraw()
	}
	return true
}

// begin and end enclose a stretch of running, so that a stop in the middle of
// a frame is not counted as its work.
func (l *Loop) begin() {
	l.tripped = false
	l.open()
	if l.live() && !l.paused {
		l.watch.start()
	}
	if l.phase != PhaseMeasure {
		l.probe.start = monotonic() - l.worked
	}
}

func (l *Loop) end() {
	if l.phase != PhaseMeasure {
		l.worked = monotonic() - l.probe.start
	}
	if l.paused {
		l.watch.stop()
	}
	if l.tripped {
		l.announce(l.Status())
	}
}

// next returns the next chance to draw, as the clock in force plans it.
func (l *Loop) next() (chance, bool) {
	switch {
	case l.playlist != nil:
		return l.playlist.next(&l.state)
	case l.paused && (l.live() || l.hosted()):
		return l.stepped(), true
	}
	c := l.scheduled()
	if c.live = l.live(); !c.live {
		c.read += noise(l.settings.Seed, c.number, l.settings.Jitter)
	}
	return c, true
}

// await waits for a live chance, and puts the real time in it.
func (l *Loop) await(ctx context.Context, c *chance) bool {
	if !c.live || c.forced {
		l.watch.set(max(c.read, c.display))
		if c.live || l.tracing {
			l.probe.start = monotonic()
		}
		return true
	}
	now, ok := l.waiter.until(ctx, c.display+l.watch.offset)
	if !ok {
		return false
	}
	l.probe.start, c.read = now, now-l.watch.offset
	c.display = c.read
	if rate := l.refreshRate(); rate > 0 {
		c.number = refreshFrom(c.read+1, rate) - 1
		c.display = nth(c.number, rate)
	}
	return true
}
