// Package check plays one game on several modelled displays, and says whether it runs
// the same on all of them. It knows the game only as a probe.Player. Start at Run. A play
// is cut into stretches, in stretches.go. In each, drawing.go compares what is drawn, in the
// ways that comparisons.go has, and state.go watches a page's state for package lines.
package check

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/explore"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

// Options is what to play.
type Options struct {
	Displays []float64
	// With a nil Script, a page is explored. Any other game that stands still is given each of the Attempts, until it moves.
	Script   probe.Script
	Attempts []Attempt
	// Refreshes has the times of a recorded play's frames.
	Refreshes []time.Duration
	// Start is 0 for the usual.
	Start, Duration time.Duration
	// With an Until, the play is judged throughout from From to then, and Start is not used.
	From, Until time.Duration
	// PacesItself is set for a game that chooses when to draw, as a desktop game does. A page is called at each refresh.
	PacesItself bool
	// WatchesState is set for a game whose variables the player can watch, which is a page. That player plays several runs at once.
	WatchesState bool
	// WantsPicture costs one more short run.
	WantsPicture bool
	// WantsPatch costs another whole check for each patch that is tried.
	WantsPatch bool
	// Patch, if set, is the only one that is tried. It was made for another play, so it need cure nothing in this one.
	Patch *lines.Patch
	// Accepts costs another whole check, if such a line is faulty.
	Accepts []lines.Accept
	// BeforePatch, if set, gets the result as soon as only its patch is still to come. The patch waits until it returns.
	BeforePatch func(Result)
	// Progress, if set, hears of each run before it is played. It is called by one goroutine at a time.
	Progress func(done, total int, doing string)
}

const (
	// DefaultDuration leaves a second and a half to judge, after things have settled.
	DefaultDuration = 2 * time.Second
	// LeastDuration leaves enough frames of a 30 Hz display for a fit.
	LeastDuration = time.Second
	// AfterInput is how long a game plays on after its last input, by default.
	AfterInput = 500 * time.Millisecond
)

// newGroup plays runs at once, if the player allows that.
func (o Options) newGroup() *errgroup.Group {
	group := &errgroup.Group{}
	if !o.WatchesState {
		group.SetLimit(1)
	}
	return group
}

// course is one play of a game, and the stretches of it that are to be judged.
type course struct {
	player   probe.Player
	options  Options
	progress *progress

	// script is nil until the attempts have found one.
	script probe.Script
	// explored is nil unless the script was found by exploring.
	explored *explore.Found
	// survey tells what runs when at 60 Hz. It is nil for a short play, and for a game that is no page.
	survey    *probe.Activity
	stretches []stretch   // The liveliest comes first.
	patch     []code.Edit // The game is played with these edits.
}

// Run gives a verdict, which is Unknown if the game does not allow another. An
// error is ours, and not the game's.
func Run(ctx context.Context, player probe.Player, o Options) (Result, error) {
	o.Displays = append(slices.Clone(o.Displays), probe.ReferenceRate)
	slices.Sort(o.Displays)
	o.Displays = slices.Compact(o.Displays)
	c := &course{player: player, options: o, progress: &progress{tell: o.Progress}, script: o.Script}
	trace, err := c.plan(ctx)
	if undecided, ok := errors.AsType[probe.Undecided](err); ok {
		r := newResult()
		r.giveUp(undecided, trace.Unseen, trace.Hints)
		return r, nil
	}
	if err != nil {
		return Result{}, err
	}
	ctx, stop := context.WithCancel(ctx)
	camera := c.startCamera(ctx)
	defer camera.wait()
	defer stop()
	whole, err := c.judgeAccepting(ctx)
	if err != nil {
		return Result{}, err
	}
	r := whole.Result
	r.addAccepted(whole, o.Accepts)
	if err := c.tellCoverage(ctx, &r, whole); err != nil {
		return r, err
	}
	if r.Picture, err = camera.pictureOf(ctx, r.Played); err != nil {
		return r, err
	}
	if o.Patch != nil {
		r.Patch, err = c.tryPatch(ctx, whole, *o.Patch)
	} else if o.WantsPatch && len(whole.Lines) > 0 {
		if o.BeforePatch != nil {
			o.BeforePatch(r)
		}
		r.Patch, err = c.provePatch(ctx, whole)
	}
	return r, err
}

// progress counts the runs of a check. It is safe for concurrent use.
type progress struct {
	tell func(done, total int, doing string)

	mu          sync.Mutex
	done, total int
}

// expect adds runs that are sure to be played.
func (p *progress) expect(runs int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.total = max(p.total, p.done) + runs
}

// restart is for when the length of the rest has become known.
func (p *progress) restart() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done = 0
	p.total = 0
}

func (p *progress) begin(doing string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tell != nil {
		p.tell(p.done, max(p.total, p.done+1), doing)
	}
	p.done++
}

// inBackground starts some work, and returns a function that waits for its result.
func inBackground[T any](work func() (T, error)) func() (T, error) {
	await := sync.OnceValues(work)
	go await() //nolint:errcheck // Whoever waits gets the error.
	return await
}
