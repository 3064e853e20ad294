// Package motion measures series of drawn numbers, such as a sprite's x in each frame. It finds a series' speed
// compared with another run, how often it moves, and its judder. It does not depend on any browser code.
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
	// halfWindow is how many seconds on each side of a frame are used to measure the speed there. It covers two updates
	// of a 15 Hz game, and is short enough that few things turn round within it.
	halfWindow = 0.15
	// LeastSide is the fewest frames that a window has on each side, even at a very low frame rate.
	LeastSide = 3
	// leastMoves is the fewest moves in a window that give a speed: two in each half.
	leastMoves = 4
	// steadyRatio is how much faster one half of a window may be than the other, in steady motion. A fixed timestep
	// alone can give 1.5, when three updates fall in one half and two in the other.
	steadyRatio = 1.6
)

// Measure is how one frame moved.
type Measure struct {
	// Judder is how much further the thing moved than its speed predicts, divided by that speed. It is in seconds.
	Judder float64
	// MovesPerSecond is how many frames per second had any movement, around this frame.
	MovesPerSecond float64
	// subpixelError is the error that is left out of Judder because it is under one pixel, in a series of whole pixels.
	subpixelError float64
	// Frames is the number of frames averaged, in a result of MeanMeasure.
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
	// A game that draws at whole pixels can be up to one pixel off, and that is not judder.
	var subpixelError float64
	if math.Abs(judder*speed) < 1 && around.isWhole() {
		subpixelError = math.Abs(judder)
		judder = 0
	}
	// Smooth acceleration also departs from the mean speed, but only gradually. So judder is limited to how much the
	// error changes from one frame to the next.
	judder = math.Copysign(min(math.Abs(judder), around.roughness(speed)), judder)
	// Huge values overflow in the sums, and then the frame cannot be measured.
	if !isFinite(speed) || !isFinite(judder) {
		return Measure{}, false
	}
	return Measure{Judder: judder, MovesPerSecond: float64(moves) / around.span(), subpixelError: subpixelError}, true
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

// teleports reports whether any move is too large to be a late update. A late update can only make up for the longest
// pause between two moves.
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

// slope returns the series' speed, as the slope of its least-squares line.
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

// roughness returns the largest difference between a frame's error and the mean error of its two neighbours.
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

// MedianMeasure returns the measure with the median judder, or false if there are none. It ignores a measure that
// covers under half as many frames as the longest. Such a path is seldom steady, so its roughness is probably not
// judder. It reorders the slice.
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

// WithoutTheTooSlow removes the mean measures of things that move so slowly that rounding to whole pixels hides their
// judder. Their zeros would pull the median down. If too few measures would remain, it removes none.
func WithoutTheTooSlow(measures []Measure) []Measure {
	// An error under 1 ms is not judder, so hiding it does not matter.
	const leastSubpixelError = 0.001
	// If fewer than three things remain, or under a quarter, they may just have rough paths.
	const fewestLeft, leastShareLeft = 3, 0.25
	left := slices.DeleteFunc(slices.Clone(measures), func(m Measure) bool { return m.subpixelError > max(m.Judder, leastSubpixelError) })
	if len(left) < fewestLeft || float64(len(left)) < leastShareLeft*float64(len(measures)) {
		return measures
	}
	return left
}

// Pace returns a series' median speed while it is moving, in its own units per second. It is a rough figure that needs
// no fit. It is 0 if the series never moves.
func (s Series) Pace() float64 {
	// Even a game with a low update rate moves once in this many seconds.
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

// MeanMeasure averages the measures of the frames from a time on. Its Judder is the mean absolute judder. It returns
// false if too few frames could be measured.
func (s Series) MeanMeasure(from float64) (Measure, bool) {
	var judders, rates, subpixelError []float64
	for i := sort.SearchFloat64s(s.Times, from); i < len(s.Times); i++ {
		if m, ok := s.MeasureFrame(i); ok {
			judders = append(judders, math.Abs(m.Judder))
			rates = append(rates, m.MovesPerSecond)
			subpixelError = append(subpixelError, m.subpixelError)
		}
	}
	if len(judders) < 2*LeastSide {
		return Measure{}, false
	}
	return Measure{Judder: mean(judders), MovesPerSecond: mean(rates), Frames: len(judders), subpixelError: mean(subpixelError)}, true
}

func mean(values []float64) float64 {
	var sum float64
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}
