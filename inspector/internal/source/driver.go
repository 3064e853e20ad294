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
	// playbackReach bounds one catching up, so that lanes which cannot keep up
	// play slowly and stay together.
	playbackReach = 100 * time.Millisecond
)

// driver is the goroutine behind Local. Only it touches the games.
type driver struct {
	mail    *loopcore.Mailbox[order]
	runners []*runner
	view    View
	paused  bool
	inputs  map[string]float64 // as the user now holds them

	playhead time.Duration // on the modelled clock
	played   time.Time
}

// runner is the driver's side of one lane.
type runner struct {
	*link
	back  *loopcore.Canvas
	trail lanes.Trail
	spec  lanes.Spec
	// edited is the parameters that the user has set in this run.
	edited loopcore.Patch
}

func (d *driver) add(k *link, spec lanes.Spec) {
	r := &runner{link: k, back: new(loopcore.Canvas), spec: spec}
	d.runners = append(d.runners, r)
	d.prepare(r)
	k.loop.Observe(func(report *loopcore.Report) {
		k.queue.Push(report)
		r.trail.Note(r.back)
		d.publish(r)
	})
}

func (d *driver) prepare(r *runner) {
	r.back.Width, r.back.Height = d.view.Width, d.view.Height
	r.loop.DrawTo(r.back)
}

// publish hands the canvas that was just drawn, and the status, to the window.
func (d *driver) publish(r *runner) {
	r.trail.Haunt(r.back)
	status := r.loop.Status()
	r.mu.Lock()
	r.status, r.fresh = status, true
	r.canvas, r.back = r.back, r.canvas
	r.mu.Unlock()
	d.prepare(r)
}

// guard turns a panic in a game into a pause with a stack to show.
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
	d.guard(r, func() { _ = r.loop.Do(ctx, c) }) // a refusal is in the status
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
		orders, untilMail, untilUrgent := d.mail.Take(ctx)
		for _, o := range orders {
			d.obey(untilUrgent, o)
		}
		if len(orders) > 0 {
			d.show(ctx)
		}
		lead := d.runners[0]
		switch {
		case d.paused:
			<-untilMail.Done()
			d.played = time.Time{}
			continue
		case lead.loop.Status().Settings.Clock == loopcore.Live:
			d.catchUp(untilMail, loopcore.Forever)
			d.playhead, d.played = lead.loop.Status().Frame.Display, time.Time{}
		default:
			d.play(untilMail)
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
		d.publish(r)
	}
}

func (d *driver) play(ctx context.Context) {
	now := time.Now()
	if !d.played.IsZero() {
		d.playhead += time.Duration(float64(min(now.Sub(d.played), playbackReach)) * d.view.Speed)
	}
	d.played = now
	d.catchUp(ctx, d.playhead)
}

// catchUp runs the lanes to a time. A breakpoint in one stops the later ones
// there too, and the end of the file pauses them all.
func (d *driver) catchUp(ctx context.Context, t time.Duration) {
	ended := 0
	for _, r := range d.runners {
		d.guard(r, func() {
			if !r.loop.RunUntil(ctx, t) {
				ended++
			}
		})
		if s := r.loop.Status(); s.Paused && !d.paused {
			d.paused, t = true, s.Frame.Display
		}
	}
	d.paused = d.paused || ended == len(d.runners)
}

func (d *driver) obey(ctx context.Context, o order) {
	switch c := o.command; {
	case o.view != nil:
		for _, r := range d.runners {
			if o.view.Width != d.view.Width || o.view.Height != d.view.Height {
				r.trail = lanes.Trail{}
			}
			r.back.Width, r.back.Height = o.view.Width, o.view.Height
		}
		d.view = *o.view
	case o.specs != nil:
		for i, r := range d.runners {
			// In the past, a change would cut off the future. It waits until
			// the lane goes on, and the user can still look around.
			params := changes(r.spec.Params, o.specs[i].Params, o.chosen)
			if r.spec, r.edited = o.specs[i], r.edited.With(params); !r.loop.Status().Rewound {
				d.do(ctx, r, loopcore.Command{Op: loopcore.Set, Patch: r.spec.Settings.Patch().With(params)})
			}
		}
	case c.Op == loopcore.Input:
		d.inputs[c.Name] = c.Value
		if !d.runners[0].loop.Status().Rewound {
			d.doAll(ctx, c)
		}
	case c.Op == loopcore.Break:
		d.doAll(ctx, c)
	case c.Op == loopcore.Pause:
		d.paused = true
		d.doAll(ctx, c)
	case c.Op == loopcore.Resume:
		d.leavePast(ctx)
		d.paused = false
		d.doAll(ctx, c)
	default:
		d.move(ctx, d.runners[o.lane], c)
	}
}

// move steps or seeks one lane, and brings the others to the same time.
func (d *driver) move(ctx context.Context, lead *runner, c loopcore.Command) {
	d.paused = true
	d.doAll(ctx, loopcore.Command{Op: loopcore.Pause})
	back := c.Op == loopcore.StepBack || c.Op == loopcore.Seek
	if !back {
		d.leavePast(ctx)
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

// leavePast gives rewound lanes the settings and the keys of the present.
func (d *driver) leavePast(ctx context.Context) {
	for _, r := range d.runners {
		r.setPanic("")
		if !r.loop.Status().Rewound {
			continue
		}
		d.do(ctx, r, loopcore.Command{Op: loopcore.Set, Patch: r.spec.Settings.Patch().With(r.edited)})
		for _, name := range slices.Sorted(maps.Keys(d.inputs)) {
			d.do(ctx, r, loopcore.Command{Op: loopcore.Input, Name: name, Value: d.inputs[name]})
		}
	}
}
