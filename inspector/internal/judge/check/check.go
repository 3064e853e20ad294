// Package check plays one game on several modelled displays, and says whether it runs the same on all of them. It knows
// the game only as a probe.Player. Start at Run.
//
// # Words
//
//   - A run is one playback of the game. Its lead-in is played at 60 Hz, so that all runs reach the same scene. Then
//     the run switches to the display under test. That moment is "the change", and is time 0 in a trace. The time that
//     is judged after the change is "the watch".
//   - The reference is the run that stays at 60 Hz. The control is a second 60 Hz run, with different random numbers
//     after the change. Comparing the two shows which motion is random.
//   - A series is one drawn number, such as a sprite's x, with a value at each refresh. A row is one refresh. A subject
//     is a series that is compared across displays.
//   - A speed is relative to the reference, so 1 is correct. Motion that is "tied to frames" moves the same distance in
//     every frame, and so has a speed of 2.4 at 144 Hz.
//   - A game's state is its own variables. They can be watched only in a page.
//
// # How a verdict is reached
//
// If the user gives no input, package explore finds some. stretches.go cuts the play into stretches, and whole.go
// combines their results. In each stretch:
//
//  1. reference.go plays the reference and the control, and makes a subject of each number that moves. trails.go adds a
//     subject for each thing that changes its position in the draw order.
//  2. drawing.go plays each other display. The table in comparisons.go compares that run with the reference, and gives
//     each subject a speed.
//  3. display.go groups similar speeds, and keeps the groups that have enough evidence. verdict.go turns the groups
//     into a verdict. If a display looks wrong, retrial.go plays it again with no lead-in.
//  4. survey.go looks at the numbers that were too many to follow, and coverage.go warns of what is still not judged.
//  5. stall.go freezes one run for 5 s, to see whether the game resumes, leaps ahead or stays behind. diagnose.go names
//     the cause of each wrong speed.
//  6. For a page, state.go meanwhile plays runs in which the scripts have hooks. In package web, rewriter.go has
//     package code add the hooks as each script is served, and script/hooks.js records what they see. Package lines
//     then finds the suspect lines, and experiments.go finds which of them a player would notice.
//
// Afterwards, accepted.go judges the game again with its accepted lines fixed, and proof.go tests each patch.
//
// This package is tested on a fake Player, and the page's probe on single runs. A few whole checks, in packages cli and
// game, test the two together.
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
	// Script is the input. If it is nil, a page is explored. A program that stands still is given each of the Attempts
	// in turn, until it moves.
	Script   probe.Script
	Attempts []Attempt
	// Refreshes has the times of a recorded play's frames.
	Refreshes []time.Duration
	// Start is when the judged scene begins; 0 chooses the default. Duration is how long the scene is watched.
	Start, Duration time.Duration
	// If Until is set, the whole play from From to Until is judged, and Start is ignored.
	From, Until time.Duration
	// PacesItself is set for a game that chooses when to draw, as a desktop game does. A page is called at each refresh.
	PacesItself bool
	// WatchesState is set if the probe.Player can watch the game's variables, which is true only for a page. That
	// Player can also play several runs at once.
	WatchesState bool
	// WantsPicture costs one more short run.
	WantsPicture bool
	// WantsPatch costs another whole check for each patch that is tried.
	WantsPatch bool
	// Patch, if set, is the only patch to test. It was made for another play, so it passes here even if it fixes
	// nothing.
	Patch *lines.Patch
	// Accepts lists the lines that the user allows to stay faulty. If any of them is faulty, the whole check is
	// repeated.
	Accepts []lines.Accept
	// BeforePatch, if set, is called with the result before any patch is tested. Testing starts when it returns.
	BeforePatch func(Result)
	// Progress, if set, is called before each run is played, by one goroutine at a time.
	Progress func(done, total int, doing string)
}

const (
	// DefaultDuration leaves about 1.5 s to judge, after the settling time.
	DefaultDuration = 2 * time.Second
	// LeastDuration is the shortest watch in which a 30 Hz display draws enough frames to fit a speed.
	LeastDuration = time.Second
	// AfterInput is how long a game plays on after its last input, by default.
	AfterInput = 500 * time.Millisecond
)

// newGroup returns a group for playing runs. It plays them in parallel for a page, and one at a time for a program.
func (o Options) newGroup() *errgroup.Group {
	group := &errgroup.Group{}
	if !o.WatchesState {
		group.SetLimit(1)
	}
	return group
}

// playCheck is the check of one whole play: its input, and the stretches of it to judge.
type playCheck struct {
	player   probe.Player
	options  Options
	progress *progress

	// script is nil until one of Options.Attempts has made the game move.
	script probe.Script
	// explored is nil unless the script was found by exploring.
	explored *explore.Found
	// survey records which code ran at what time, at 60 Hz. It is nil for a short play, and for a program.
	survey    *probe.Activity
	stretches []stretch   // The stretch in which most code runs comes first.
	patch     []code.Edit // The game is played with these edits.
}

// Run checks a game. If the game cannot be judged, for example because it crashes, the verdict is Unknown and the error
// is nil. An error means that loopscope itself failed.
func Run(ctx context.Context, player probe.Player, o Options) (Result, error) {
	o.Displays = append(slices.Clone(o.Displays), probe.ReferenceRate)
	slices.Sort(o.Displays)
	o.Displays = slices.Compact(o.Displays)
	c := &playCheck{player: player, options: o, progress: &progress{tell: o.Progress}, script: o.Script}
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

// expect adds to the total a number of runs that will certainly be played.
func (p *progress) expect(runs int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.total = max(p.total, p.done) + runs
}

// restart resets the count. It is called after exploring, when the number of remaining runs is known.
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
