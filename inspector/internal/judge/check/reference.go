package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

const (
	// settling, in seconds, is left out after the change of display. Engines smooth their dt over some frames.
	settling = 0.35
	// leastAgreement, in seconds, is how long a series must be free of chance to be judged at all.
	leastAgreement = settling + 0.4
	// mostSubjects keeps the fitting to about a second for each display.
	mostSubjects = 300
	// afterStarting gives a game that a tried key has started the time for its opening.
	afterStarting = 2 * time.Second
	// atOnce is for a game that is lost within its opening if nobody plays it.
	atOnce = 50 * time.Millisecond
)

// subject is a series that moves, and that chance has no part in.
type subject struct {
	probe.Series
	reference motion.Reference
	atChange  float64
	path      path
	pace      float64
	// These are 0 for a series that has none.
	fall, reach float64
}

// path is the same for series that move together, as the corners of a sprite do.
// It is how far the series goes, and how far it ends from its start.
type path struct{ length, shift float64 }

func pathOf(s motion.Series) path {
	var p path
	for i := 1; i < len(s.Values); i++ {
		if move := s.Values[i] - s.Values[i-1]; !math.IsNaN(move) {
			p.length += math.Abs(move)
			p.shift += move
		}
	}
	// Rounding in 32-bit floats must not make one path look like many.
	const parts = 100
	return path{math.Round(p.length * parts), math.Round(math.Abs(p.shift) * parts)}
}

// attempt is an input to try, and how long the game then plays before it is watched.
type attempt struct {
	script string
	wait   time.Duration
}

// usualAttempts lists what starts most games, and then what moves most players.
func (c *checker) usualAttempts() []attempt {
	if c.options.IsProgram {
		return []attempt{
			{"", afterInput},
			{"0.5s down ArrowRight; 0.5s down KeyD", afterInput},
			{"0.5s press Space", afterStarting},
			{"0.5s press Enter", afterStarting},
			{"0.5s click window", afterStarting},
			{"0.5s press Digit1", afterStarting},
			{"0.5s press Space", atOnce},
			{"0.5s press Space; 1s press Enter; 1.5s click window; 3s down ArrowRight; 3s down KeyD", afterInput},
		}
	}
	middle := fmt.Sprintf("click %d,%d", c.options.Width/2, c.options.Height/2)
	return []attempt{
		{"", afterInput},
		{"0.5s press Space", afterStarting},
		{"0.5s press Enter", afterStarting},
		{"0.5s " + middle, afterStarting},
		{"0.5s click button, [id*=start i], [id*=play i]", afterStarting},
		{"0.5s down ArrowRight; 0.5s down KeyD", afterInput},
		{"0.5s press Digit1", afterStarting},
		{"0.5s press Space", atOnce},
		{"0.5s click canvas", atOnce},
		{"0.5s press Space; 1s press Enter; 1.5s " + middle + "; 3s down ArrowRight; 3s down KeyD", afterInput},
	}
}

// findMotion settles the script and the start, and plays the reference.
func (c *checker) findMotion(ctx context.Context, r *Result) (probe.Trace, error) {
	if c.options.Script != nil {
		c.script = c.options.Script
		c.start = cmp.Or(c.options.Start, c.script.End()+afterInput)
		r.StartS = c.start.Seconds()
		reference, err := c.playReference(ctx)
		if err == nil && len(c.subjects) == 0 {
			err = c.standsStill(reference, "with that input")
		}
		return reference, err
	}
	var liveliest probe.Trace
	for _, a := range c.usualAttempts() {
		c.script, _ = probe.ParseScript(a.script) // A test plays each of them.
		c.start = cmp.Or(c.options.Start, c.script.End()+a.wait)
		c.done = 0
		reference, err := c.playReference(ctx)
		if undecided, ok := errors.AsType[probe.Undecided](err); ok && undecided.InputMissed {
			continue
		}
		if err != nil || len(c.subjects) > 0 {
			r.TriedInput = a.script
			return reference, err
		}
		if len(reference.Series) >= len(liveliest.Series) {
			liveliest = reference
		}
	}
	return liveliest, c.standsStill(liveliest, "by itself, or after Space, Enter, 1, the right arrow, D or a click; give it --input, which for a page can be a recording of your own play, from attach --record")
}

func (c *checker) standsStill(reference probe.Trace, when string) error {
	movesBy := func(until float64) bool {
		return slices.ContainsFunc(reference.Series, func(s probe.Series) bool {
			return motion.Series{Times: reference.Times, Values: s.Values}.Between(settling, until).Moves()
		})
	}
	switch {
	case movesBy(c.options.Duration.Seconds()):
		return probe.Undecided{Reason: "all that moves does so by chance or in real time, so two runs cannot be compared"}
	case movesBy(math.Inf(1)):
		return probe.Undecided{Reason: fmt.Sprintf("things move too seldom to be judged in %v; give a longer --duration", c.options.Duration)}
	case slices.Contains(reference.Drawn, true) || c.options.IsProgram:
		return probe.Undecided{Reason: "nothing that it draws moves " + when}
	}
	return probe.Undecided{Reason: "it stands still, and draws nothing with canvas 2D, WebGL or styles " + when}
}

// playReference plays the reference display twice, the second time with other
// random numbers, and keeps as subjects the series in which the two agree.
func (c *checker) playReference(ctx context.Context) (probe.Trace, error) {
	// A game that is tied to frames gets this far on the fastest display, and one that leaps over the stall as far.
	fastest := slices.Max(c.options.Displays) / probe.ReferenceRate
	length := max(time.Duration(float64(c.options.Duration)*min(fastest, motion.Fastest)), stallLength+c.options.Duration) + probe.Lead
	plan := probe.Plan{Refresh: probe.ReferenceRate, Watch: length, Search: c.options.Duration}
	c.subjects = nil
	reference, err := c.play(ctx, "60 Hz", plan)
	c.hints = reference.Hints
	if err != nil {
		return reference, err
	}
	moving := slices.DeleteFunc(slices.Clone(reference.Series), func(s probe.Series) bool {
		return !c.watched(reference, s).Moves()
	})
	if len(moving) == 0 {
		return reference, nil
	}

	plan.Reseed = true
	for _, s := range moving {
		plan.Follow = append(plan.Follow, s.SeriesID)
	}
	control, err := c.play(ctx, "60 Hz again", plan)
	if err != nil || len(control.Series) != len(moving) {
		return reference, err
	}
	for i, s := range moving {
		until := agreement(reference, s, control, control.Series[i])
		values := motion.Series{Times: reference.Times, Values: s.Values}
		if until >= leastAgreement && values.Between(settling, min(until, c.options.Duration.Seconds())).Moves() {
			c.subjects = append(c.subjects, c.newSubject(reference, s, until))
		}
	}
	c.subjects = thinned(c.subjects)
	if len(c.subjects) > 0 {
		reference.Series = nil
		for _, s := range c.subjects {
			reference.Series = append(reference.Series, s.Series)
		}
	}
	return reference, nil
}

// newSubject takes a series that is free of chance until a time.
func (c *checker) newSubject(reference probe.Trace, s probe.Series, until float64) subject {
	watched := c.watched(reference, s)
	made := subject{
		Series:    s,
		reference: motion.NewReference(motion.Series{Times: reference.Times, Values: s.Values}, probe.ReferenceRate, until),
		atChange:  valueAtChange(reference, s),
		path:      pathOf(watched),
		pace:      watched.Pace(),
	}
	if fall, ok := c.drawnFrames(reference, s).Between(0, until).Fall(); ok {
		made.fall = fall
	}
	if reach, ok := watched.Reach(); ok && until >= c.options.Duration.Seconds() {
		made.reach = reach
	}
	return made
}

// watched returns the part of a series that is judged.
func (c *checker) watched(t probe.Trace, s probe.Series) motion.Series {
	return motion.Series{Times: t.Times, Values: s.Values}.Between(settling, c.options.Duration.Seconds())
}

// agreement returns the time up to which a series is the same in two runs.
func agreement(a probe.Trace, inA probe.Series, b probe.Trace, inB probe.Series) float64 {
	until := math.Inf(-1)
	for i := range min(len(a.Times), len(b.Times)) {
		// The first run has no value for a series until it has seen that move.
		if !math.IsNaN(inA.Values[i]) && inA.Values[i] != inB.Values[i] {
			break
		}
		until = a.Times[i]
	}
	return until
}

func valueAtChange(t probe.Trace, s probe.Series) float64 {
	if i, found := slices.BinarySearch(t.Times, 0); found {
		return s.Values[i]
	}
	return math.NaN()
}

// thinned keeps up to mostSubjects. Each line of the game gets an equal share,
// so that one player is not crowded out by a thousand particles.
func thinned(subjects []subject) []subject {
	if len(subjects) <= mostSubjects {
		return subjects
	}
	type line struct{ key, where string }
	var order []line
	byLine := map[line][]subject{}
	for _, s := range subjects {
		l := line{s.Key, s.Where}
		if byLine[l] == nil {
			order = append(order, l)
		}
		byLine[l] = append(byLine[l], s)
	}
	slices.SortStableFunc(order, func(a, b line) int { return len(byLine[a]) - len(byLine[b]) })
	var kept []subject
	for n, l := range order {
		all := byLine[l]
		share := min(len(all), (mostSubjects-len(kept))/(len(order)-n))
		for i := range share {
			kept = append(kept, all[len(all)-1-i*len(all)/share])
		}
	}
	return kept
}

func (c *checker) followed() []probe.SeriesID {
	var ids []probe.SeriesID
	for _, s := range c.subjects {
		ids = append(ids, s.SeriesID)
	}
	return ids
}
