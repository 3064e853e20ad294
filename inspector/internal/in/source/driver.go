package source

import (
	"context"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	// playbackTick is how often modelled lanes catch up with real time.
	playbackTick = 4 * time.Millisecond
	// longestPlaybackStep is the most real time that is played at once. So lanes that cannot keep up play slowly, and stay in
	// step with each other.
	longestPlaybackStep = 100 * time.Millisecond
)

// order is a task for the driver's goroutine. Its context is cancelled if an urgent order is queued after it.
type order func(context.Context, *driver)

// driver is the goroutine that runs the lanes of a Local. No other goroutine calls the games.
type driver struct {
	orders  *loopcore.Mailbox[order]
	runners []*runner
	view    View
	paused  bool
	inputs  map[string]float64 // This is the current state of the user's keys.

	playhead time.Duration // The modelled clock has been played up to here.
	lastPlay time.Time
}

// runner is the driver's state for one lane.
type runner struct {
	*handoff
	back   *loopcore.Canvas // The game draws here while the window shows the previous canvas.
	trail  lanes.Trail
	screen lanes.Screen
	// edits has every setting that the user has changed in this run. A rewind undoes the changes, and they are applied
	// again when the lane continues.
	edits loopcore.Patch
}

func (d *driver) add(h *handoff) {
	r := &runner{handoff: h, back: new(loopcore.Canvas)}
	d.runners = append(d.runners, r)
	d.prepare(r)
	h.loop.Observe(func(report *loopcore.Report) {
		h.queue.Push(report)
		r.trail.Note(r.back)
		r.trail.AddGhosts(r.back)
		r.screen.Present(&report.Frame, r.back)
		d.publish(r, report.Display)
	})
}

func (d *driver) prepare(r *runner) {
	r.back.Width, r.back.Height = d.view.Width, d.view.Height
	r.loop.DrawTo(r.back)
}

// publish hands the canvas that was just drawn, and the status, to the window.
func (d *driver) publish(r *runner, now time.Duration) {
	status := r.loop.Status()
	bands := d.bandsAt(r, now, status.Settings)
	r.mu.Lock()
	r.status = status
	r.bands = bands
	r.canvasIsNew = true
	r.canvas, r.back = r.back, r.canvas
	r.mu.Unlock()
	d.prepare(r)
}

// bandsAt returns what a modelled display shows at the time now. While paused it returns nothing, and the window shows
// the newest drawing instead.
func (d *driver) bandsAt(r *runner, now time.Duration, settings loopcore.Settings) []lanes.Band {
	if d.paused {
		r.screen = lanes.Screen{}
	}
	return r.screen.At(now, settings)
}

// scanOut updates the window's bands between two frames, because a display refreshes even when there is no new frame.
func (d *driver) scanOut(r *runner, now time.Duration) {
	bands := d.bandsAt(r, now, r.loop.Status().Settings)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.bands = bands
}

// guard calls f. If the game panics, guard pauses the lanes and saves the stack trace for the window.
func (d *driver) guard(r *runner, f func()) {
	defer func() {
		if cause := recover(); cause != nil {
			d.paused = true
			r.setPanic(describePanic(cause))
		}
	}()
	f()
}

func describePanic(cause any) string { return fmt.Sprintf("panic: %v\n\n%s", cause, debug.Stack()) }

func (r *runner) setPanic(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.panic = text
}

func (d *driver) do(ctx context.Context, r *runner, c loopcore.Command) {
	d.guard(r, func() { _ = r.loop.Do(ctx, c) }) // If the loop refuses the command, its status says why.
}

func (d *driver) doAll(ctx context.Context, c loopcore.Command) {
	for _, r := range d.runners {
		d.do(ctx, r, c)
	}
}

func (d *driver) run(ctx context.Context) {
	timer := time.NewTimer(playbackTick)
	defer timer.Stop()
	for ctx.Err() == nil {
		untilMail := d.obeyOrders(ctx)
		lead := d.runners[0]
		switch {
		case d.paused:
			<-untilMail.Done()
			d.lastPlay = time.Time{}
			continue
		case lead.loop.Status().Settings.Clock == loopcore.Live:
			d.catchUp(untilMail, loopcore.Forever)
			d.playhead = lead.loop.Status().Frame.Display
			d.lastPlay = time.Time{}
		default:
			d.play(untilMail, d.sinceLastPlay())
			timer.Reset(playbackTick)
			select {
			case <-timer.C:
			case <-untilMail.Done():
			}
		}
		if d.paused {
			d.show(ctx)
		}
	}
}

// runOnce does one iteration of run, for a caller that supplies the elapsed time itself.
func (d *driver) runOnce(ctx context.Context, elapsed time.Duration) {
	untilMail := d.obeyOrders(ctx)
	if d.paused {
		return
	}
	d.play(untilMail, elapsed)
	if d.paused {
		d.show(ctx)
	}
}

func (d *driver) obeyOrders(ctx context.Context) (untilMail context.Context) {
	hasObeyed := false
	untilMail = d.orders.Deliver(ctx, func(untilUrgent context.Context, o order) {
		o(untilUrgent, d)
		hasObeyed = true
	})
	if hasObeyed {
		d.show(ctx)
	}
	return untilMail
}

// show redraws and publishes every lane, so that the window sees a change even
// when no frame follows.
func (d *driver) show(ctx context.Context) {
	for _, r := range d.runners {
		d.guard(r, r.loop.Redraw)
	}
	if d.paused {
		d.doAll(ctx, loopcore.Command{Op: loopcore.Pause})
	}
	for _, r := range d.runners {
		r.trail.AddGhosts(r.back)
		d.publish(r, d.playhead)
	}
}

func (d *driver) sinceLastPlay() (elapsed time.Duration) {
	now := time.Now()
	if !d.lastPlay.IsZero() {
		elapsed = now.Sub(d.lastPlay)
	}
	d.lastPlay = now
	return elapsed
}

func (d *driver) play(ctx context.Context, elapsed time.Duration) {
	d.playhead += time.Duration(float64(min(elapsed, longestPlaybackStep)) * d.view.Speed)
	isOver := d.view.Until > 0 && d.playhead >= d.view.Until
	if isOver {
		d.playhead = d.view.Until
	}
	d.catchUp(ctx, d.playhead)
	for _, r := range d.runners {
		d.scanOut(r, d.playhead)
	}
	d.paused = d.paused || isOver && ctx.Err() == nil
}

// catchUp runs every lane up to time t. If a lane hits a breakpoint, the lanes after it stop at that time too. When all
// lanes reach the end of a file of frame times, the driver pauses.
func (d *driver) catchUp(ctx context.Context, t time.Duration) {
	ended := 0
	for _, r := range d.runners {
		d.guard(r, func() {
			if !r.loop.RunUntil(ctx, t) {
				ended++
			}
		})
		if s := r.loop.Status(); s.Paused && !d.paused {
			d.paused = true
			t = s.Frame.Display
		}
	}
	d.paused = d.paused || ended == len(d.runners)
}

func (d *driver) setView(v View) {
	resized := v.Width != d.view.Width || v.Height != d.view.Height
	d.view = v
	for _, r := range d.runners {
		if resized {
			r.trail = lanes.Trail{}
		}
		d.prepare(r)
	}
}

// configure gives each lane its patch.
func (d *driver) configure(ctx context.Context, patches []loopcore.Patch) {
	for i, r := range d.runners {
		r.edits = r.edits.With(patches[i])
		// Changing a rewound lane would discard its later frames. So the change waits until the lane continues, and the
		// user can still look at those frames.
		if !r.loop.Status().Rewound {
			d.do(ctx, r, loopcore.Command{Op: loopcore.Set, Patch: patches[i]})
		}
	}
}

func (d *driver) obey(ctx context.Context, lane int, c loopcore.Command) {
	switch c.Op {
	case loopcore.Input:
		d.inputs[c.Name] = c.Value
		if !d.runners[0].loop.Status().Rewound {
			d.doAll(ctx, c)
		}
	case loopcore.Break:
		d.doAll(ctx, c)
	case loopcore.Pause:
		d.paused = true
		d.doAll(ctx, c)
	case loopcore.Resume:
		d.prepareToContinue(ctx)
		d.paused = false
		d.doAll(ctx, c)
	default:
		d.move(ctx, d.runners[lane], c)
	}
}

// move steps or seeks one lane, and brings the others to the same time.
func (d *driver) move(ctx context.Context, lead *runner, c loopcore.Command) {
	d.paused = true
	d.doAll(ctx, loopcore.Command{Op: loopcore.Pause})
	back := c.Op == loopcore.StepBack || c.Op == loopcore.Seek
	if !back {
		d.prepareToContinue(ctx)
	}
	d.do(ctx, lead, c)
	d.playhead = lead.loop.Status().Frame.Display
	for _, r := range d.runners {
		switch {
		case back:
			r.trail = lanes.Trail{}
			if r != lead {
				d.do(ctx, r, loopcore.Command{Op: loopcore.Seek, Time: d.playhead})
			}
		case r != lead:
			d.guard(r, func() { r.loop.RunUntil(ctx, d.playhead) })
		}
	}
}

// prepareToContinue prepares rewound lanes to continue, by applying the user's current settings and keys.
func (d *driver) prepareToContinue(ctx context.Context) {
	for _, r := range d.runners {
		r.setPanic("")
		if !r.loop.Status().Rewound {
			continue
		}
		d.do(ctx, r, loopcore.Command{Op: loopcore.Set, Patch: r.edits})
		for _, name := range slices.Sorted(maps.Keys(d.inputs)) {
			d.do(ctx, r, loopcore.Command{Op: loopcore.Input, Name: name, Value: d.inputs[name]})
		}
	}
}
