// Package check plays one game on several modelled displays, and says whether it
// runs the same on all of them. docs/browser.md gives the method.
package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
)

// Verdict is the answer for one game.
type Verdict string

// The verdicts.
const (
	Same    Verdict = "same"
	Partly  Verdict = "partly" // Some motion keeps its speed, and some does not.
	Differs Verdict = "differs"
	Unknown Verdict = "unknown"
)

// Result is what is said of one game. Its JSON is a promise to users.
type Result struct {
	Game    string  `json:"game"`
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason,omitempty"` // This says why the verdict is unknown.
	Summary string  `json:"summary"`

	// TriedInput is the script that we chose, if the game stood still without one.
	TriedInput string  `json:"tried_input,omitempty"`
	StartS     float64 `json:"start_s"`
	DurationS  float64 `json:"duration_s"`

	Displays []Display          `json:"displays"`
	Findings []findings.Finding `json:"findings"`
	Stall    *Stall             `json:"stall,omitempty"`
	Warnings []string           `json:"warnings,omitempty"`

	// Stages is set only for the homework.
	Stages []Stage `json:"stages,omitempty"`

	// Picture is a JPEG of the scene that was judged, or nil.
	Picture []byte `json:"-"`
}

// Display is how the game ran on one display.
type Display struct {
	Refresh   float64       `json:"refresh"`
	FPS       float64       `json:"fps"`
	Speed     stats.Measure `json:"speed"` // It is that of the largest group.
	MovesPerS stats.Measure `json:"moves_per_s"`
	JudderMS  stats.Measure `json:"judder_ms"`
	Groups    []Group       `json:"groups"` // The largest comes first.

	speeds       map[int]float64 // Each series that was fitted has one, by its place among the subjects.
	fittedShare  float64         // This share of the paths that moved could be fitted.
	unfittedPace float64         // The others go about so many times as fast as in the reference.
	strays       map[int]stray
	addedCalls   map[string]int
}

// Group is the drawn numbers that have one speed.
type Group struct {
	Speed     float64       `json:"speed"`
	Count     int           `json:"count"`
	Where     string        `json:"where"`
	Name      string        `json:"name,omitempty"`
	MovesPerS stats.Measure `json:"moves_per_s"`
	JudderMS  stats.Measure `json:"judder_ms"`

	members       []int
	wholeMoves    bool // Each of its moves is a whole number of pixels.
	fallsByFrames bool
}

// Options is what to play.
type Options struct {
	Displays []float64
	// Script is nil if the usual inputs are to be tried on a game that stands still.
	Script probe.Script
	// Start is 0 for the usual.
	Start, Duration time.Duration
	Width, Height   int
	// IsProgram is set for a desktop game, which has no buttons to find and no browser to blame.
	IsProgram bool
	// WantsPicture costs one more short run.
	WantsPicture bool
	// Progress, if set, hears of each run before it is played.
	Progress func(done, total int, doing string)
}

const (
	// DefaultDuration leaves a second and a half to judge, after things have settled.
	DefaultDuration = 2 * time.Second
	// LeastDuration leaves enough frames of a 30 Hz display for a fit.
	LeastDuration = time.Second
	// afterInput is how long a game plays on after its last input, by default.
	afterInput = 500 * time.Millisecond
	// warmUp is more than the 120 frames in which Phaser, for one, clamps its dt.
	warmUp = 3 * time.Second
)

// checker holds what the runs of one game share.
type checker struct {
	player  probe.Player
	options Options
	done    int

	script   probe.Script
	start    time.Duration
	subjects []subject
	hints    []string
}

// Run gives a verdict, which is Unknown if the game does not allow another. An
// error is ours, and not the game's.
func Run(ctx context.Context, player probe.Player, o Options) (Result, error) {
	o.Displays = append(slices.Clone(o.Displays), probe.ReferenceRate)
	slices.Sort(o.Displays)
	o.Displays = slices.Compact(o.Displays)
	c := &checker{player: player, options: o}
	r := Result{DurationS: o.Duration.Seconds(), Displays: []Display{}, Findings: []findings.Finding{}}
	err := c.judge(ctx, &r)
	if undecided, ok := errors.AsType[probe.Undecided](err); ok {
		r.Verdict = Unknown
		r.Reason = strings.Join(append([]string{readable.Sentence(undecided.Reason)}, c.hints...), " ")
		r.Summary = r.Reason
		return r, nil
	}
	r.Warnings = append(r.Warnings, c.hints...)
	if o.Script == nil && r.TriedInput == "" && r.Verdict == Same {
		r.Warnings = append(r.Warnings, "No key was pressed, so a player that moves only on input was not judged.")
	}
	return r, err
}

// Unplayable is the result for a game that could not be opened.
func Unplayable(game string, why error) Result {
	return Result{Game: game, Verdict: Unknown, Reason: why.Error(), Summary: why.Error(), Displays: []Display{}, Findings: []findings.Finding{}}
}

func (c *checker) judge(ctx context.Context, r *Result) error {
	reference, err := c.findMotion(ctx, r)
	if err != nil {
		return err
	}
	r.StartS = c.start.Seconds()
	displays, err := c.playDisplays(ctx, reference)
	if err != nil {
		return err
	}
	if c.options.Start == 0 && c.start < warmUp && offOnlyWhenSlower(displays) {
		if displays, err = c.judgeWhenWarm(ctx); err != nil {
			return err
		}
		r.StartS = c.start.Seconds()
	}
	r.Displays = displays
	if r.Verdict, err = verdictOf(displays); err != nil {
		return err
	}
	r.Summary = summarise(r.Verdict, displays)
	if warning, ok := crowding(displays); ok && r.Verdict == Same {
		r.Warnings = append(r.Warnings, warning)
	}
	if r.Findings, err = c.diagnose(ctx, displays); err != nil {
		return err
	}
	for i, f := range r.Findings {
		r.Findings[i].Title = findings.TitleOf(f.ID)
	}
	r.Stall, err = c.tryStall(ctx, referenceIn(displays).FPS)
	if err == nil && c.options.WantsPicture {
		r.Picture, err = c.takePicture(ctx)
	}
	return err
}

// takePicture shows the scene as the watch begins. It returns nil if the game allows no picture.
func (c *checker) takePicture(ctx context.Context) ([]byte, error) {
	plan := probe.Plan{Refresh: probe.ReferenceRate, Watch: probe.Lead, Follow: c.followed(), WantsPicture: true}
	trace, err := c.play(ctx, "a picture", plan)
	if _, isUndecided := errors.AsType[probe.Undecided](err); isUndecided {
		return nil, nil
	}
	return trace.Picture, err
}

// judgeWhenWarm plays everything again from a later start. An engine that clamps
// its dt while it warms up is slow on a slow display only until then.
func (c *checker) judgeWhenWarm(ctx context.Context) ([]Display, error) {
	c.start = warmUp
	reference, err := c.playReference(ctx)
	if err != nil {
		return nil, err
	}
	if len(c.subjects) == 0 {
		return nil, probe.Undecided{Reason: fmt.Sprintf(
			"it is slower on a slow display in its first seconds, which may be its engine warming up, and stands still after %v", warmUp)}
	}
	return c.playDisplays(ctx, reference)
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
	trace, err := c.player.Play(ctx, plan)
	if err == nil && trace.Untimed != nil {
		err = probe.Undecided{Reason: trace.Untimed.Error()}
	}
	return trace, err
}

func (c *checker) playDisplays(ctx context.Context, reference probe.Trace) ([]Display, error) {
	var displays []Display
	for _, rate := range c.options.Displays {
		if rate == probe.ReferenceRate {
			continue
		}
		trace, err := c.playDisplay(ctx, rate, 0)
		if err != nil {
			return nil, err
		}
		displays = append(displays, c.judgeDisplay(rate, trace))
	}
	place := slices.Index(c.options.Displays, probe.ReferenceRate)
	return slices.Insert(displays, place, c.judgeReference(reference, displays)), nil
}

func (c *checker) playDisplay(ctx context.Context, rate, limit float64) (probe.Trace, error) {
	plan := probe.Plan{Refresh: rate, Cap: limit, Watch: c.options.Duration, Follow: c.followed()}
	trace, err := c.play(ctx, fmt.Sprintf("%g Hz", rate), plan)
	if undecided, ok := errors.AsType[probe.Undecided](err); ok {
		undecided.Reason = fmt.Sprintf("at %g Hz %s", rate, undecided.Reason)
		return trace, undecided
	}
	return trace, err
}
