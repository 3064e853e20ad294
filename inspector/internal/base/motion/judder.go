// Package motion judges series of drawn numbers: how fast each moves against
// another run, how often it moves, and its judder. It knows no browser.
package motion

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
)

// Series is one drawn number in each frame. Times are in seconds, and rise. A
// value is NaN in a frame that did not draw it.
type Series struct {
	Times, Values []float64
}

const (
	// halfWindow, in seconds, is how far to each side of a frame its speed is
	// taken. It holds two steps of a 15 Hz game, and few things turn round in it.
	halfWindow = 0.15
	// LeastSide is how many frames a window has on each side, however slow they come.
	LeastSide = 3
	// leastMoves is two on each side, the fewest that give a speed.
	leastMoves = 4
	// steadyRatio is how much faster one half of a window may be than the other.
	// Steps alone make that 1.5, when three fall in one half and two in the other.
	steadyRatio = 1.6
)

// Measure is how one frame moved.
type Measure struct {
	// Judder is how much further it moved than its speed gives, in seconds of that speed.
	Judder float64
	// MovesPerSecond counts the frames around it in which it moved at all.
	MovesPerSecond float64
	// hidden is the error that was not counted, as it is under one whole pixel.
	hidden float64
	// Frames is how many a mean measure covers.
	Frames int
}

// window returns the frames around the move into frame i. Near an end of the
// series it keeps its length, and is no longer centred.
func window(times []float64, i int) (from, to int) {
	middle := (times[i-1] + times[i]) / 2
	start := max(min(middle-halfWindow, times[len(times)-1]-2*halfWindow), times[0])
	from = sort.SearchFloat64s(times, start)
	to = sort.SearchFloat64s(times, start+2*halfWindow)
	from = max(min(from, i-LeastSide, len(times)-2*LeastSide), 0)
	to = min(max(to, i+LeastSide, 2*LeastSide), len(times))
	return from, to
}

// MeasureFrame measures the move into frame i against the speed around it. It
// returns false unless the series moves steadily there: a thing that stands
// still, turns round or is replaced by another has no speed to go by.
func (s Series) MeasureFrame(i int) (Measure, bool) {
	if i < 1 {
		return Measure{}, false
	}
	from, to := window(s.Times, i)
	around := Series{s.Times[from:to], s.Values[from:to]}
	moves, steady := around.steadyMoves()
	if !steady {
		return Measure{}, false
	}
	speed := around.slope()
	if around.teleports(speed) {
		return Measure{}, false
	}
	judder := around.errorAt(i-from, speed)
	// Whole pixels cannot be placed more exactly than one pixel.
	var hidden float64
	if math.Abs(judder*speed) < 1 && around.isWhole() {
		hidden = math.Abs(judder)
		judder = 0
	}
	// A smooth curve strays from its mean speed too, but only slowly. Judder is
	// no larger than the roughness from one frame to the next.
	judder = math.Copysign(min(math.Abs(judder), around.roughness(speed)), judder)
	// Values near the ends of a float's range overflow in the sums, and then nothing is known.
	if !isFinite(speed) || !isFinite(judder) {
		return Measure{}, false
	}
	return Measure{Judder: judder, MovesPerSecond: float64(moves) / around.span(), hidden: hidden}, true
}

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

func (s Series) span() float64 { return s.Times[len(s.Times)-1] - s.Times[0] }

func (s Series) steadyMoves() (moves int, steady bool) {
	last := len(s.Values) - 1
	if last+1 < 2*LeastSide {
		return 0, false
	}
	direction := s.Values[last] - s.Values[0]
	for i := 1; i <= last; i++ {
		move := s.Values[i] - s.Values[i-1]
		if !(move*direction >= 0) { // NaN fails this too.
			return 0, false
		}
		if move != 0 {
			moves++
		}
	}
	middle := last / 2
	early := (s.Values[middle] - s.Values[0]) / (s.Times[middle] - s.Times[0])
	late := (s.Values[last] - s.Values[middle]) / (s.Times[last] - s.Times[middle])
	return moves, moves >= leastMoves && max(early/late, late/early) <= steadyRatio
}

// teleports reports whether a move is too far to be one that came late. Such a
// move makes up for at most the longest wait between two of them.
func (s Series) teleports(speed float64) bool {
	var longestWait, furthest float64
	lastMove := s.Times[0]
	for i := 1; i < len(s.Values); i++ {
		longestWait = max(longestWait, s.Times[i]-lastMove)
		furthest = max(furthest, s.errorAt(i, speed))
		if s.Values[i] != s.Values[i-1] {
			lastMove = s.Times[i]
		}
	}
	return furthest > steadyRatio*longestWait
}

// slope is that of the line of least squares.
func (s Series) slope() float64 {
	meanTime, meanValue := mean(s.Times), mean(s.Values)
	var products, squares float64
	for i, t := range s.Times {
		products += (t - meanTime) * (s.Values[i] - meanValue)
		squares += (t - meanTime) * (t - meanTime)
	}
	return products / squares
}

func (s Series) errorAt(i int, speed float64) float64 {
	return (s.Values[i]-s.Values[i-1])/speed - (s.Times[i] - s.Times[i-1])
}

// roughness is the most by which a frame's error differs from its neighbours' mean.
func (s Series) roughness(speed float64) (most float64) {
	for i := 2; i < len(s.Values)-1; i++ {
		neighbours := (s.errorAt(i-1, speed) + s.errorAt(i+1, speed)) / 2
		most = max(most, math.Abs(s.errorAt(i, speed)-neighbours))
	}
	return most
}

func (s Series) isWhole() bool {
	return !slices.ContainsFunc(s.Values, func(v float64) bool { return v != math.Round(v) })
}

// MeasureTogether measures one frame in several series, and returns the measure with the median judder.
func MeasureTogether(all []Series, i int) (Measure, bool) {
	var measures []Measure
	for _, s := range all {
		if m, ok := s.MeasureFrame(i); ok {
			measures = append(measures, m)
		}
	}
	return MedianMeasure(measures)
}

// MedianMeasure returns the measure with the median judder, if there are any. It
// leaves out those that cover under half as many frames as another: a path that
// is seldom steady is rough in itself. It reorders the measures.
func MedianMeasure(measures []Measure) (Measure, bool) {
	if len(measures) == 0 {
		return Measure{}, false
	}
	steadiest := slices.MaxFunc(measures, func(a, b Measure) int { return a.Frames - b.Frames })
	measures = slices.DeleteFunc(measures, func(m Measure) bool { return 2*m.Frames < steadiest.Frames })
	slices.SortFunc(measures, func(a, b Measure) int {
		return cmp.Or(cmp.Compare(math.Abs(a.Judder), math.Abs(b.Judder)), cmp.Compare(b.MovesPerSecond, a.MovesPerSecond))
	})
	return measures[len(measures)/2], true
}

// WithoutTheTooSlow leaves out the mean measures of things that move too slowly for whole
// pixels to show their judder. Their zeros would outvote the things that do show it.
func WithoutTheTooSlow(measures []Measure) []Measure {
	// Less than a millisecond is no judder, hidden or not.
	const leastHidden = 0.001
	// Fewer than three things, or than a quarter of them, may only have rough paths.
	const fewestLeft, leastShareLeft = 3, 0.25
	left := slices.DeleteFunc(slices.Clone(measures), func(m Measure) bool { return m.hidden > max(m.Judder, leastHidden) })
	if len(left) < fewestLeft || float64(len(left)) < leastShareLeft*float64(len(measures)) {
		return measures
	}
	return left
}

// Pace is how fast a series usually goes while it moves, in its own units a
// second. It is a rough figure, which needs no fit. It is 0 for a still series.
func (s Series) Pace() float64 {
	// A span of this many seconds holds a step of even a slow game.
	const span = 0.1
	var paces []float64
	from := 0
	for i, t := range s.Times {
		if t-s.Times[from] < span {
			continue
		}
		if move := math.Abs(s.Values[i] - s.Values[from]); move > 0 {
			paces = append(paces, move/(t-s.Times[from]))
		}
		from = i
	}
	if len(paces) == 0 {
		return 0
	}
	return quantile.Median(paces)
}

// MeanMeasure is over the frames from a time on. Its judder is the mean size. It
// returns false if too few frames could be measured.
func (s Series) MeanMeasure(from float64) (Measure, bool) {
	var judders, rates, hidden []float64
	for i := sort.SearchFloat64s(s.Times, from); i < len(s.Times); i++ {
		if m, ok := s.MeasureFrame(i); ok {
			judders = append(judders, math.Abs(m.Judder))
			rates = append(rates, m.MovesPerSecond)
			hidden = append(hidden, m.hidden)
		}
	}
	if len(judders) < 2*LeastSide {
		return Measure{}, false
	}
	return Measure{Judder: mean(judders), MovesPerSecond: mean(rates), Frames: len(judders), hidden: mean(hidden)}, true
}

func mean(values []float64) float64 {
	var sum float64
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}
