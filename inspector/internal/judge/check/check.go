// Package check plays one game on several modelled displays, and says whether it runs
// the same on all of them. It knows the game only as a probe.Player. Start at
// comparisons.go, which has the ways in which two runs are compared. A page's state is
// watched as well, in state.go, and package lines judges that.
package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

// Options is what to play.
type Options struct {
	Displays []float64
	// With a nil Script, a game that stands still is given each of the Attempts, until it moves.
	Script   probe.Script
	Attempts []Attempt
	// Start is 0 for the usual.
	Start, Duration time.Duration
	// PacesItself is set for a game that chooses when to draw, as a desktop game does. A page is called at each refresh.
	PacesItself bool
	// WatchesState is set for a game whose variables the player can watch, which is a page. That player is used by two goroutines.
	WatchesState bool
	// WantsPicture costs one more short run.
	WantsPicture bool
	// WantsPatch costs another whole check for each patch that is tried.
	WantsPatch bool
	// Progress, if set, hears of each run before it is played.
	Progress func(done, total int, doing string)
}

const (
	// DefaultDuration leaves a second and a half to judge, after things have settled.
	DefaultDuration = 2 * time.Second
	// LeastDuration leaves enough frames of a 30 Hz display for a fit.
	LeastDuration = time.Second
	// AfterInput is how long a game plays on after its last input, by default.
	AfterInput = 500 * time.Millisecond
	// warmUp is more than the 120 frames in which Phaser, for one, clamps its dt.
	warmUp = 3 * time.Second
	// mostTries is how often a run is played, if it does not begin as the reference did.
	// A busy machine seldom spoils the same run twice.
	mostTries = 3
)

// checker holds what the runs of one game share.
type checker struct {
	player  probe.Player
	options Options
	done    int

	script probe.Script
	start  time.Duration
	patch  []code.Edit // The game is played with these edits.
	// reference is that of the latest search for what moves.
	reference *reference
	// isStill is set for a game that plays to the end, and draws nothing that can be given a speed.
	isStill bool
	// These are what the probe said of the runs that decide the verdict.
	unseen, hints []string
}

// comparedRuns is a reference, and each display as compared with it.
type comparedRuns struct {
	reference *reference
	runs      []run
	displays  []Display // The reference's is among them.
	survey    survey
}

// Run gives a verdict, which is Unknown if the game does not allow another. An
// error is ours, and not the game's.
func Run(ctx context.Context, player probe.Player, o Options) (Result, error) {
	o.Displays = append(slices.Clone(o.Displays), probe.ReferenceRate)
	slices.Sort(o.Displays)
	o.Displays = slices.Compact(o.Displays)
	c := &checker{player: player, options: o}
	r := newResult()
	first, err := c.findMotion(ctx, &r)
	report, err := c.judge(ctx, &r, first, err)
	r.Played = probe.Plan{Script: c.script, Start: c.start, Watch: o.Duration}
	r.Stretches = []Stretch{{StartS: r.StartS, DurationS: r.DurationS, Verdict: r.Verdict}}
	if err == nil && o.WantsPatch && len(r.Lines) > 0 {
		r.Patch, err = c.provePatch(ctx, r, report)
	}
	return r, err
}

// judge goes on from the search for what moves, which may have given an error. It judges what is drawn and the state side by side.
func (c *checker) judge(ctx context.Context, r *Result, first *reference, err error) (lines.Report, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	r.StartS = c.start.Seconds()
	r.DurationS = c.options.Duration.Seconds()
	awaitState := func() (watched, error) { return watched{}, nil }
	if c.options.WatchesState && (err == nil || c.isStill) && c.canShowFault() {
		awaitState = c.startWatching(ctx, first)
	}
	if err == nil {
		err = c.judgeDrawing(ctx, r, first)
	}
	undecided, isUndecided := errors.AsType[probe.Undecided](err)
	if err != nil && !isUndecided {
		stop()
		_, _ = awaitState() // Its runs must not outlast the check.
		return lines.Report{}, err
	}
	state, err := awaitState()
	if err != nil {
		return lines.Report{}, err
	}
	if isUndecided {
		r.Verdict = Unknown
	}
	report := r.addState(state)
	if err := c.findLeap(ctx, r, first, state); err != nil {
		return report, err
	}
	for i, f := range r.Findings {
		r.Findings[i].Title = findings.TitleOf(f.ID)
	}
	if r.Verdict == Unknown {
		// What did not run is the likeliest cause of whatever else went wrong, so it comes first.
		r.Reason = strings.Join(slices.Concat(c.unseen, []string{readable.Sentence(undecided.Reason)}, c.hints), " ")
		r.Summary = r.Reason
		return report, nil
	}
	r.Warnings = slices.Concat(c.unseen, r.Warnings, c.hints)
	if c.options.Script == nil && len(c.script) == 0 && r.Verdict == Same {
		r.Warnings = append(r.Warnings, "No key was pressed, so a player that moves only on input was not judged.")
	}
	return report, nil
}

func (c *checker) judgeDrawing(ctx context.Context, r *Result, first *reference) error {
	o, err := c.compareAll(ctx, first)
	if err != nil {
		return err
	}
	r.StartS = c.start.Seconds()
	r.DurationS = o.watchedSeconds()
	r.Displays = o.displays
	if r.Verdict, err = verdictOf(o.displays); err != nil {
		return err
	}
	stall, err := c.tryStall(ctx, o)
	if err != nil {
		return err
	}
	if err := c.whyNoPass(o, stall); err != nil && r.Verdict == Same {
		return err
	}
	r.Stall = stall
	r.Summary = summarise(r.Verdict, o.displays)
	r.Warnings = o.warnings(r.Verdict)
	if r.Findings, err = c.diagnose(ctx, o); err != nil {
		return err
	}
	if c.options.WantsPicture {
		r.Picture, err = c.takePicture(ctx, o.reference)
	}
	return err
}

// compareAll plays every display, and plays again where that leaves a doubt which another look can settle.
func (c *checker) compareAll(ctx context.Context, ref *reference) (comparedRuns, error) {
	o, err := c.playDisplays(ctx, ref)
	if err == nil && c.options.Start == 0 && c.start < warmUp && offOnlyWhenSlower(o.displays) {
		o, err = c.judgeWhenWarm(ctx)
	}
	if err != nil {
		return o, err
	}
	o.survey = o.reference.survey(o.furthestRun())
	if slices.ContainsFunc(o.displays, Display.isOff) {
		return o, nil
	}
	return c.lookCloser(ctx, o)
}

// whyNoPass is for a game in which nothing was seen to be wrong. Judging nothing is no pass.
func (c *checker) whyNoPass(o comparedRuns, stall *Stall) error {
	if stall.breaksGame {
		return probe.Undecided{Reason: stall.Text}
	}
	if len(c.unseen) > 0 {
		return probe.Undecided{Reason: "all else keeps its speed, but the game cannot pass while a part of it is not judged"}
	}
	if r, ok := o.endsEarly(); ok {
		return probe.Undecided{Reason: fmt.Sprintf("at %g Hz it ends after %.1f s, sooner than at 60 Hz. Look for something that counts frames", r.rate, r.end())}
	}
	if !c.canShowFault() {
		return probe.Undecided{Reason: "rates so near 60 Hz cannot show a fault; add one such as 144 to --displays"}
	}
	return nil
}

// canShowFault is false if every rate is within twice the tolerance of the reference's, which changes a speed too little to be sure of.
func (c *checker) canShowFault() bool {
	return wrongness(furthestRate(c.options.Displays)/probe.ReferenceRate) > wrongness(1+2*tolerance)
}

// takePicture shows the scene as the watch begins. It returns nil if the game allows no picture.
func (c *checker) takePicture(ctx context.Context, ref *reference) ([]byte, error) {
	plan := probe.Plan{Refresh: probe.ReferenceRate, Watch: probe.Lead, Follow: ref.followed(), WantsPicture: true}
	trace, err := c.play(ctx, "a picture", plan)
	if _, isUndecided := errors.AsType[probe.Undecided](err); isUndecided {
		return nil, nil
	}
	return trace.Picture, err
}

// judgeWhenWarm plays everything again from a later start. An engine that clamps
// its dt while it warms up is slow on a slow display only until then.
func (c *checker) judgeWhenWarm(ctx context.Context) (comparedRuns, error) {
	c.start = warmUp
	ref, err := c.playReference(ctx, nil)
	if err != nil {
		return comparedRuns{}, err
	}
	if !ref.hasMotion() {
		return comparedRuns{}, probe.Undecided{Reason: fmt.Sprintf(
			"it is slower on a slow display in its first seconds, which may be its engine warming up, and stands still after %v", warmUp)}
	}
	return c.playDisplays(ctx, ref)
}

// play fills in what all runs share.
func (c *checker) play(ctx context.Context, doing string, plan probe.Plan) (probe.Trace, error) {
	// The reference, its control, the other displays and the stall are always played.
	total := max(len(c.options.Displays)+2, c.done+1)
	if c.options.Progress != nil {
		c.options.Progress(c.done, total, doing)
	}
	c.done++
	plan.Script = c.script
	plan.Start = c.start
	plan.Patch = c.patch
	trace, err := c.player.Play(ctx, plan)
	if err == nil && trace.Untimed != nil {
		err = probe.Undecided{Reason: trace.Untimed.Error()}
	}
	return trace, err
}

// keepNotes keeps what the probe says of a run that decides the verdict.
func (c *checker) keepNotes(trace probe.Trace) {
	c.unseen = withNew(c.unseen, trace.Unseen)
	c.hints = withNew(c.hints, trace.Hints)
}

func withNew(known, sentences []string) []string {
	for _, sentence := range sentences {
		if !slices.Contains(known, sentence) {
			known = append(known, sentence)
		}
	}
	return known
}

func (c *checker) playDisplays(ctx context.Context, ref *reference) (comparedRuns, error) {
	o := comparedRuns{reference: ref}
	for _, rate := range c.options.Displays {
		if rate == probe.ReferenceRate {
			continue
		}
		played, err := c.playDisplay(ctx, ref, rate, 0)
		c.keepNotes(played.Trace)
		if err != nil {
			return o, err
		}
		o.runs = append(o.runs, played)
	}
	others, err := c.judgeWithRetrials(ctx, ref, o.runs)
	if err != nil {
		return o, err
	}
	place := slices.Index(c.options.Displays, probe.ReferenceRate)
	o.displays = slices.Insert(slices.Clone(others), place, ref.display(others))
	return o, nil
}

// playDisplay follows the reference's subjects on one display, behind a cap unless that is 0.
func (c *checker) playDisplay(ctx context.Context, ref *reference, rate, limit float64) (run, error) {
	duration := c.options.Duration
	plan := probe.Plan{Refresh: rate, Cap: limit, Search: duration, Watch: max(duration, timeToSettle(rate)), Follow: ref.followed()}
	if rate == furthestRate(c.options.Displays) && limit == 0 {
		plan.SnapshotsAt = snapshotTimes(duration)
	}
	played := run{rate: rate, duration: duration.Seconds()}
	for range mostTries {
		var err error
		played.Trace, err = c.play(ctx, fmt.Sprintf("%g Hz", rate), plan)
		if undecided, ok := errors.AsType[probe.Undecided](err); ok {
			undecided.Reason = fmt.Sprintf("at %g Hz %s", rate, undecided.Reason)
			return played, undecided
		}
		if err != nil {
			return played, err
		}
		played = ref.withTrails(played)
		if !ref.isRepeatable() || ref.beginsAs(played) {
			break
		}
	}
	return played, nil
}
