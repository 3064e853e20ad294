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

// An outcome is how far a number goes one way: a jump's top, or where a bullet stops.
//
// Things that collide end up elsewhere after any small change, and that is no fault of a
// step. So an outcome counts only if the finest rates agree on it, and if the others leave it in
// one of the two ways that a step can cause. An integrator's error grows steadily with the step.
// A bullet that passes a wall, or a spring that blows up, is far off at some of the coarse rates, and not at all at the rest.

const (
	// settledRuns is how many of the finest rates must agree.
	settledRuns = 3
	// steadyTau is the rank correlation from which an error grows steadily. Chance gives it to one number in 100,000, at 16 rates.
	steadyTau = 0.75
	// farOff is how many times as large as any other a break's errors are.
	farOff = 3
	// mostFalseBreaks lets chance order one number's failures as a break in one game of a hundred.
	mostFalseBreaks = 0.01
	// leastTold is the error from which an outcome that holds at every rate is still worth a sentence.
	leastTold = 0.01
	// mostOfKind is how many steady errors are told, and how many breaks. More would bury the answer.
	mostOfKind = 2
)

// Outcome is one that depends on the step. Its JSON is a promise to users.
type Outcome struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// FromHz is the lowest rate from which it holds at every higher one.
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
	// Percent is how much further the number goes than at the finest rate, as a share of its whole way there.
	Percent float64 `json:"change_percent"`
	Holds   bool    `json:"holds"`

	// excess is the part of the change that one step's move does not explain, as a share.
	excess float64
}

// comparison is what the channels show together.
type comparison struct {
	outcomes []Outcome
	// unsettled counts the channels that change by chance.
	unsettled int
	// doubtful is the largest of their changes that looks like a break. It is nil if none does.
	doubtful *Outcome
}

func (c *comparison) doubt(o Outcome) {
	if c.doubtful == nil || o.worst > c.doubtful.worst {
		c.doubtful = &o
	}
}

// chance is what it does to some numbers, as the finest rates show.
type chance struct {
	count   int // So many outcomes differ there.
	largest float64
}

// chancesByName goes by the line that draws, as what one line draws is likely of one kind.
func chancesByName(channels []channel, tolerance float64) map[string]chance {
	chances := map[string]chance{}
	for _, c := range channels {
		for side := range sides {
			points := c.points(side, tolerance)
			if len(points) < leastRuns || isSettled(points) {
				continue
			}
			seen := chances[c.name]
			seen.count++
			for _, p := range points[len(points)-settledRuns:] {
				seen.largest = max(seen.largest, math.Abs(p.excess))
			}
			chances[c.name] = seen
		}
	}
	return chances
}

func compareOutcomes(channels []channel, tolerance float64) (found comparison) {
	chances := chancesByName(channels, tolerance)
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
			case isBreak && broken.isBeyond(chances[c.name]):
				outcomes = append(outcomes, c.brokenOutcome(side, points, tolerance))
			case isBreak:
				isUnsettled = true
				found.doubt(c.outcome(side, points, tolerance))
			default:
				isUnsettled = isUnsettled || slices.ContainsFunc(points, fails)
			}
		}
		if isUnsettled {
			found.unsettled++
		}
	}
	found.outcomes = mostTelling(outcomes)
	return found
}

// highestFailure is 0 if the outcome holds at every rate.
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

// mostTelling keeps those of each kind that need the highest rates, and one for each thing.
func mostTelling(outcomes []Outcome) []Outcome {
	// Among equals, a watch or a text stays before what is drawn, as its name says more.
	slices.SortStableFunc(outcomes, byNeed)
	holdsAtAll := func(o Outcome) bool { return o.highestFailure() == 0 }
	if len(outcomes) > 0 && !holdsAtAll(outcomes[0]) {
		outcomes = slices.DeleteFunc(outcomes, holdsAtAll)
	}
	told := []Outcome{}
	countOfKind := map[bool]int{}
	for _, o := range outcomes {
		same := slices.IndexFunc(told, func(other Outcome) bool {
			return other.isBreak == o.isBreak && (other.of.name == o.of.name || other.movesAs(o))
		})
		switch {
		case same < 0 && countOfKind[o.isBreak] < mostOfKind:
			countOfKind[o.isBreak]++
			told = append(told, o)
		case same >= 0 && told[same].of.name == o.of.name && told[same].FromHz == o.FromHz && told[same].worst < o.worst:
			told[same] = o
		}
	}
	return told
}

// movesAs reports whether two outcomes are likely of one thing, as a watch and what is drawn from it are.
func (o Outcome) movesAs(other Outcome) bool {
	const samePercent = 0.5 // Rounding to pixels makes less.
	return slices.EqualFunc(o.Points, other.Points, func(a, b Point) bool { return math.Abs(a.Percent-b.Percent) < samePercent })
}

func fails(p Point) bool { return !p.Holds }

func (c channel) reference() path { return c.paths[len(c.paths)-1] }

// scale is the number's whole way at the finest rate. If it stays still there, it is its longest way at any.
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
	// A thing that turns at speed is seen up to a step and a frame from where it turns.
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
	return len(points) >= leastRuns && !slices.ContainsFunc(points[len(points)-settledRuns:], fails)
}

func growsSteadily(points []Point, tolerance float64) bool {
	var rates, changes []float64
	for i, p := range points {
		if i > 0 && math.Abs(p.excess) > math.Abs(points[i-1].excess)+tolerance {
			return false // An integrator does not do so much worse with a finer step.
		}
		rates = append(rates, p.Hz)
		changes = append(changes, p.Percent)
	}
	return math.Abs(points[0].excess) >= leastTold && math.Abs(stat.Kendall(rates, changes, nil)) >= steadyTau
}

// withoutStrayFailures is for an error that grows steadily. Past the first rate that holds, what just fails is noise.
func withoutStrayFailures(points []Point) []Point {
	for i := 1; i < len(points); i++ {
		points[i].Holds = points[i].Holds || points[i-1].Holds
	}
	return points
}

// breakdown is a run of failures at the coarse rates.
type breakdown struct {
	size float64 // This is the median failure.
	// odds is the chance that as many failures, put anywhere, would all be at such coarse rates.
	odds float64
}

// isBeyond reports whether it is far larger than chance makes them, or better ordered.
func (b breakdown) isBeyond(c chance) bool {
	return b.size > farOff*c.largest || b.odds*float64(c.count) < mostFalseBreaks
}

func breakIn(points []Point) (breakdown, bool) {
	var failures []float64
	var noise float64
	coarse := 0 // So many rates are no finer than the last that fails.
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
	first := 0 // It holds from this point on.
	o := Outcome{Points: points, of: c, side: side}
	for i, p := range points {
		o.worst = max(o.worst, math.Abs(p.Percent))
		if !p.Holds {
			first = i + 1
		}
	}
	o.FromHz = points[first].Hz
	end := c.reference().ends[side]
	// A jump slows down towards its top, where a bounce turns at full speed.
	isPeak := end.comesBack && end.speed < c.reference().usualSpeed/farOff
	o.Name = "the distance reached by " + c.name
	if isPeak {
		o.Name = "the peak of " + c.name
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
	const blownUp = 1e5 // A thousand times as far is off any screen.
	less, more := "shorter", "longer"
	if isPeak {
		less, more = "lower", "higher"
	}
	switch {
	case !c.isVisible(c.reference()):
		return "changes, although it stays still at " + readable.Hertz(c.reference().hz)
	case percent >= blownUp:
		return "is over a thousand times as large, so the simulation has blown up"
	case percent >= 100:
		return fmt.Sprintf("is %s times as large, as when an object passes through a wall", readable.Number(math.Round(10*(1+percent/100))/10))
	case percent > 0:
		return "is " + percentText(percent) + " " + more
	}
	return "is " + percentText(-percent) + " " + less
}

// percentText has a decimal near the usual tolerance, so that what holds and what fails read apart.
func percentText(percent float64) string {
	if percent < 2*DefaultTolerance {
		return readable.Rounded(percent, 1) + "%"
	}
	return readable.Rounded(percent, 0) + "%"
}
