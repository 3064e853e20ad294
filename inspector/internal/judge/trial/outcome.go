package trial

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
)

// An outcome is the furthest value that a number reaches in one direction, such as the top of a jump or where a
// bullet stops. It "holds" at a rate if it is within the tolerance of its value at the highest rate.
//
// Colliding objects end up in different places after any small change. That is chance, and not a fault of the
// step. So an outcome counts only if the highest rates agree on it, and the lower rates differ in one of two
// ways:
//
//   - Steady error. An integrator's error grows steadily as the step gets longer.
//   - A break. A bullet passes through a wall, or a spring blows up. The outcome is far off at some low rates,
//     and correct at all the others.

const (
	// settledRuns is how many of the highest rates must agree on an outcome.
	settledRuns = 3
	// An error grows steadily if its rank correlation with the rate (Kendall's tau) is at least steadyTau. With
	// 16 rates, one random number in 100,000 reaches this by chance.
	steadyTau = 0.75
	// In a break, every failing rate's error is over farOff times the largest error at a passing rate.
	farOff = 3
	// maxFalseBreakOdds is the accepted risk of mistaking random failures for a break: one game in a hundred.
	maxFalseBreakOdds = 0.01
	// An outcome that holds at every rate is still reported if its error reaches minReportedError.
	minReportedError = 0.01
	// At most maxPerKind steady errors are reported, and as many breaks. More would bury the answer.
	maxPerKind = 2
)

// Outcome is an outcome that changes with the update rate. Users depend on its JSON, so keep that stable.
type Outcome struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// The outcome holds at FromHz and at every higher rate.
	FromHz float64 `json:"from_hz"`
	Points []Point `json:"by_rate"`

	of      channel
	side    int
	worst   float64
	isBreak bool
}

// Point is an outcome at one rate.
type Point struct {
	Hz float64 `json:"rate_hz"`
	// Percent is how much further the number goes than at the reference rate, as a percentage of its range there.
	Percent float64 `json:"change_percent"`
	Holds   bool    `json:"holds"`

	// excess is the change beyond what the number moves in one step and one frame, as a fraction of its range.
	excess float64
}

// comparison is the result of comparing all channels across the rates.
type comparison struct {
	outcomes []Outcome
	// unsettled counts the channels that differ between rates only by chance.
	unsettled int
	// doubtful is the largest change in an unsettled channel that looks like a break. It is nil if there is none.
	doubtful *Outcome
}

func (c *comparison) noteDoubtful(o Outcome) {
	if c.doubtful == nil || o.worst > c.doubtful.worst {
		c.doubtful = &o
	}
}

// randomSpread says how much some outcomes vary by chance. It is measured at the highest rates, which should agree.
type randomSpread struct {
	count   int // This many outcomes differ among the highest rates.
	largest float64
}

// randomSpreadByName groups the channels by name, which includes the source line that draws them. Objects that
// are drawn by the same line probably behave alike.
func randomSpreadByName(channels []channel, tolerance float64) map[string]randomSpread {
	spreads := map[string]randomSpread{}
	for _, c := range channels {
		for side := range sides {
			points := c.points(side, tolerance)
			if len(points) < minRuns || isSettled(points) {
				continue
			}
			seen := spreads[c.name]
			seen.count++
			for _, p := range points[len(points)-settledRuns:] {
				seen.largest = max(seen.largest, math.Abs(p.excess))
			}
			spreads[c.name] = seen
		}
	}
	return spreads
}

func compareOutcomes(channels []channel, tolerance float64) (found comparison) {
	spreads := randomSpreadByName(channels, tolerance)
	var outcomes []Outcome
	for _, c := range channels {
		isUnsettled := false
		for side := range sides {
			points := c.points(side, tolerance)
			broken, isBreak := breakIn(points)
			switch {
			case !isSettled(points):
				isUnsettled = isUnsettled || slices.ContainsFunc(points, fails)
			case growsSteadily(points, tolerance):
				outcomes = append(outcomes, c.outcome(side, withoutStrayFailures(points), tolerance))
			case isBreak && broken.isBeyond(spreads[c.name]):
				outcomes = append(outcomes, c.brokenOutcome(side, points, tolerance))
			case isBreak:
				isUnsettled = true
				found.noteDoubtful(c.outcome(side, points, tolerance))
			default:
				isUnsettled = isUnsettled || slices.ContainsFunc(points, fails)
			}
		}
		if isUnsettled {
			found.unsettled++
		}
	}
	found.outcomes = outcomesToReport(outcomes)
	return found
}

// highestFailure returns the highest rate at which the outcome fails, or 0 if it holds at every rate.
func (o Outcome) highestFailure() (hz float64) {
	for _, p := range o.Points {
		if !p.Holds {
			hz = p.Hz
		}
	}
	return hz
}

// byNeed puts first the outcome that needs the highest rate.
func byNeed(a, b Outcome) int { return cmp.Compare(b.FromHz, a.FromHz) }

// outcomesToReport picks the steady errors and the breaks that need the highest rates. It keeps at most one of
// each kind for an object.
func outcomesToReport(outcomes []Outcome) []Outcome {
	// The sort is stable, so in a tie a watch or a text stays ahead of a drawn number. Its name is more useful
	// to the user.
	slices.SortStableFunc(outcomes, byNeed)
	holdsAtAll := func(o Outcome) bool { return o.highestFailure() == 0 }
	if len(outcomes) > 0 && !holdsAtAll(outcomes[0]) {
		outcomes = slices.DeleteFunc(outcomes, holdsAtAll)
	}
	reported := []Outcome{}
	countOfKind := map[bool]int{}
	for _, o := range outcomes {
		same := slices.IndexFunc(reported, func(other Outcome) bool {
			return other.isBreak == o.isBreak && (other.of.name == o.of.name || other.movesAs(o))
		})
		switch {
		case same < 0 && countOfKind[o.isBreak] < maxPerKind:
			countOfKind[o.isBreak]++
			reported = append(reported, o)
		case same >= 0 && reported[same].of.name == o.of.name && reported[same].FromHz == o.FromHz && reported[same].worst < o.worst:
			reported[same] = o
		}
	}
	return reported
}

// movesAs reports whether two outcomes change alike at every rate. They then probably belong to the same object,
// such as a watch and the sprite that is drawn from it.
func (o Outcome) movesAs(other Outcome) bool {
	const samePercent = 0.5 // Rounding to whole pixels causes a smaller difference than this.
	return slices.EqualFunc(o.Points, other.Points, func(a, b Point) bool { return math.Abs(a.Percent-b.Percent) < samePercent })
}

func fails(p Point) bool { return !p.Holds }

func (c channel) reference() path { return c.paths[len(c.paths)-1] }

// scale returns the number's range at the reference rate. If the number does not move there, it returns the
// largest range at any rate.
func (c channel) scale() float64 {
	if c.isVisible(c.reference()) {
		return c.reference().width()
	}
	return slices.MaxFunc(c.paths, func(a, b path) int { return cmp.Compare(a.width(), b.width()) }).width()
}

func (c channel) points(side int, tolerance float64) (points []Point) {
	for _, p := range c.paths {
		if p.isKnown && c.reference().isKnown {
			points = append(points, c.pointOf(p, side, tolerance))
		}
	}
	return points
}

func (c channel) pointOf(p path, side int, tolerance float64) Point {
	reference, scale := c.reference().ends[side], c.scale()
	change := p.ends[side].reach - reference.reach
	// The true turning point can fall between two samples. Allow for the distance moved in one step and one frame.
	unseen := reference.speed * (1/p.hz + 1.0/displayHz)
	excess := math.Copysign(max(math.Abs(change)-unseen, 0), change) / scale
	return Point{Hz: p.hz, Percent: stats.Thousandths(100 * change / scale), Holds: math.Abs(excess) <= tolerance, excess: excess}
}

func (c channel) brokenOutcome(side int, points []Point, tolerance float64) Outcome {
	o := c.outcome(side, points, tolerance)
	o.isBreak = true
	return o
}

func isSettled(points []Point) bool {
	return len(points) >= minRuns && !slices.ContainsFunc(points[len(points)-settledRuns:], fails)
}

func growsSteadily(points []Point, tolerance float64) bool {
	var rates, changes []float64
	for i, p := range points {
		if i > 0 && math.Abs(p.excess) > math.Abs(points[i-1].excess)+tolerance {
			return false // An integrator's error would not grow this much with a shorter step.
		}
		rates = append(rates, p.Hz)
		changes = append(changes, p.Percent)
	}
	return math.Abs(points[0].excess) >= minReportedError && math.Abs(stat.Kendall(rates, changes, nil)) >= steadyTau
}

// withoutStrayFailures marks every rate above the first passing rate as passing. Use it only for a steady error,
// where a later narrow failure is noise.
func withoutStrayFailures(points []Point) []Point {
	for i := 1; i < len(points); i++ {
		points[i].Holds = points[i].Holds || points[i-1].Holds
	}
	return points
}

// breakdown describes the failures of an outcome that may be a break.
type breakdown struct {
	size float64 // This is the median error at the failing rates.
	// odds is the probability that the same number of failures, at random rates, would all land on rates this low.
	odds float64
}

// isBeyond reports whether chance cannot explain the failures. Either they are far larger than the random
// spread, or they are too neatly grouped at the low rates.
func (b breakdown) isBeyond(c randomSpread) bool {
	return b.size > farOff*c.largest || b.odds*float64(c.count) < maxFalseBreakOdds
}

func breakIn(points []Point) (breakdown, bool) {
	var failures []float64
	var noise float64
	coarse := 0 // This counts the rates up to and including the highest that fails.
	for i, p := range points {
		if p.Holds {
			noise = max(noise, math.Abs(p.excess))
		} else {
			failures = append(failures, p.excess)
			coarse = i + 1
		}
	}
	if len(failures) == 0 {
		return breakdown{}, false
	}
	isAllOver := slices.Min(failures) > farOff*noise
	isAllUnder := slices.Max(failures) < -farOff*noise
	if !isAllOver && !isAllUnder {
		return breakdown{}, false
	}
	count := float64(len(failures))
	odds := combin.GeneralizedBinomial(float64(coarse), count) / combin.GeneralizedBinomial(float64(len(points)), count)
	return breakdown{size: math.Abs(quantile.Median(failures)), odds: odds}, true
}

func (c channel) outcome(side int, points []Point, tolerance float64) Outcome {
	first := 0 // The outcome holds from this index on.
	o := Outcome{Points: points, of: c, side: side}
	for i, p := range points {
		o.worst = max(o.worst, math.Abs(p.Percent))
		if !p.Holds {
			first = i + 1
		}
	}
	o.FromHz = points[first].Hz
	end := c.reference().ends[side]
	// A jump slows down near its peak, but a bounce turns at full speed.
	isPeak := end.comesBack && end.speed < c.reference().usualSpeed/farOff
	o.Name = "the distance reached by " + c.name
	if isPeak {
		o.Name = "the peak of " + c.name
	} else if c.isText {
		o.Name = c.name
	}

	var largest float64
	for _, p := range points[first:] {
		largest = max(largest, math.Abs(p.Percent))
	}
	reference := "its value at " + readable.Hertz(c.reference().hz)
	holds := "is within " + percentText(max(largest, 1)) + " of " + reference
	if largest > 200*tolerance {
		holds = "is within about one update's movement of " + reference
	}
	if first == 0 {
		o.Text = fmt.Sprintf("At every rate, %s %s.", o.Name, holds)
		return o
	}
	failed := points[first-1]
	o.Text = fmt.Sprintf("At %s and above, %s %s. At %s it %s.", readable.Hertz(o.FromHz), o.Name, holds, readable.Hertz(failed.Hz), c.describeChange(failed.Percent, isPeak))
	return o
}

func (c channel) describeChange(percent float64, isPeak bool) string {
	const blownUp = 1e5 // The unit is percent. A thousand times as far is off any screen.
	less, more := "shorter", "longer"
	if isPeak || c.isText {
		less, more = "lower", "higher"
	}
	switch {
	case !c.isVisible(c.reference()):
		return "changes, although it stays still at " + readable.Hertz(c.reference().hz)
	case percent >= blownUp:
		return "is over a thousand times as large, so the simulation has blown up"
	case percent >= 100:
		return fmt.Sprintf("is %s times as large", readable.Number(math.Round(10*(1+percent/100))/10))
	case percent > 0:
		return "is " + percentText(percent) + " " + more
	}
	return "is " + percentText(-percent) + " " + less
}

// percentText formats a percentage. Near the default tolerance it adds a decimal, so that a passing 4.8% and a
// failing 5.3% do not both print as 5%.
func percentText(percent float64) string {
	if percent < 2*DefaultTolerance {
		return readable.Rounded(percent, 1) + "%"
	}
	return readable.Rounded(percent, 0) + "%"
}
