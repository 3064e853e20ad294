package lines

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// Run is a play on one steady display, with its state watched.
type Run struct {
	Rate float64
	probe.Trace
}

func (r Run) end() float64 { return r.State.Frames[len(r.State.Frames)-1].Time }

func (r Run) seconds() float64 { return r.end() - r.State.Frames[0].Time + r.State.Frames[0].Length }

// history sums up what some tracks did in each frame of one run. runs has how often they ran, and total has the sum of
// their amounts.
type history struct {
	frames      []probe.Frame
	runs, total []float64
	// first is the track that ran in most frames. It is nil if none ran.
	first   *probe.Track
	carried int
	isWhole bool
}

func newHistory(frames []probe.Frame) history {
	return history{frames: frames, runs: make([]float64, len(frames)), total: make([]float64, len(frames)), isWhole: true}
}

func (h *history) add(track *probe.Track) {
	for i := range h.frames {
		h.runs[i] += float64(track.Runs[i])
		h.total[i] += float64(track.Total[i])
	}
	if h.first == nil || countAboveZero(track.Runs) > countAboveZero(h.first.Runs) {
		h.first = track
	}
	h.carried = max(h.carried, track.Carried)
	h.isWhole = h.isWhole && track.IsWhole
}

func countAboveZero[N float32 | float64](values []N) (count int) {
	for _, value := range values {
		if value > 0 {
			count++
		}
	}
	return count
}

// activeFrames counts the frames in which the term had an effect.
func (h history) activeFrames() int { return countAboveZero(h.total) }

// firstActive returns the time of the first frame in which the term had an effect. If it never did, it returns the time
// of the run's first frame.
func (h history) firstActive() float64 {
	return h.frames[max(slices.IndexFunc(h.total, func(total float64) bool { return total > 0 }), 0)].Time
}

// A frame is in a streak if the term ran in it, and in streakReach frames on each side. Streaks exclude fixed
// timesteps: at 144 Hz, a timestep of up to 110 Hz never runs in five consecutive frames.
const streakReach = 2

// isInStreak reports whether the term ran in this frame and in its neighbours.
func (h history) isInStreak(frame int) bool {
	return frame >= streakReach && frame+streakReach < len(h.runs) && !slices.Contains(h.runs[frame-streakReach:frame+streakReach+1], 0)
}

func (h history) isMostlyInStreaks() bool {
	var inStreaks int
	for i := range h.runs {
		if h.isInStreak(i) {
			inStreaks++
		}
	}
	return 2*inStreaks > countAboveZero(h.runs)
}

// isAt reports whether a frame's length matches a refresh rate. A frame that is cut short for an input event does not.
func isAt(frame probe.Frame, rate float64) bool { return isNear(frame.Length*rate, 1, 0.01) }

// perSecondAt returns the amount per second, over the frames that are in a streak and at the given refresh rate. It is
// NaN if there are none.
func (h history) perSecondAt(rate float64) float64 {
	var total, seconds float64
	for i, frame := range h.frames {
		if h.isInStreak(i) && isAt(frame, rate) {
			total += h.total[i]
			seconds += frame.Length
		}
	}
	return total / seconds
}

// usualTotal is the median amount of a frame in a streak. It is NaN if there is none.
func (h history) usualTotal() float64 {
	var totals []float64
	for i, total := range h.total {
		if h.isInStreak(i) {
			totals = append(totals, total)
		}
	}
	if len(totals) == 0 {
		return math.NaN()
	}
	return quantile.Median(totals)
}

// largestAmount returns the largest mean amount per execution, over the frames at the given refresh rate.
func (h history) largestAmount(rate float64) (largest float64) {
	for i, frame := range h.frames {
		if h.runs[i] > 0 && isAt(frame, rate) {
			largest = max(largest, h.total[i]/h.runs[i])
		}
	}
	return largest
}

// largestValue returns the largest absolute value that the variable had. It is 0 if the term never ran.
func (h history) largestValue() (largest float64) {
	if h.first == nil {
		return 0
	}
	for _, value := range h.first.Before {
		largest = max(largest, math.Abs(float64(value)))
	}
	return largest
}

// keepsToPathOf reports whether the variable has nearly the same values at the same times as in the reference, even
// though the term ran in a different number of frames.
func (h history) keepsToPathOf(reference history) bool {
	if h.first == nil || reference.first == nil {
		return false
	}
	// A player does not notice a delay of two 60 Hz frames. A few frames may differ more, such as those at a start or a
	// bounce.
	const slack, mostOddShare = 2.0 / probe.ReferenceRate, 0.02
	var compared, odd float64
	var from int
	for i, frame := range h.frames {
		for from < len(reference.frames) && reference.frames[from].Time < frame.Time-slack {
			from++
		}
		least, most := math.Inf(1), math.Inf(-1)
		for n := from; n < len(reference.frames) && reference.frames[n].Time <= frame.Time+slack; n++ {
			if reference.first.Runs[n] > 0 {
				least = min(least, float64(reference.first.After[n]))
				most = max(most, float64(reference.first.After[n]))
			}
		}
		if value := float64(h.first.After[i]); h.first.Runs[i] > 0 {
			compared++
			if margin := (most - least) / 2; !(value >= least-margin && value <= most+margin) {
				odd++
			}
		}
	}
	// Only one thing's values are recorded in a frame. If the line moves several things, that one says nothing about
	// the others.
	isOneThing := slices.Max(h.runs) == 1
	return isOneThing && odd <= mostOddShare*compared && differs(float64(countAboveZero(h.runs)), float64(countAboveZero(reference.runs)), tolerance)
}

// mirrors reports whether h and other undo each other, in nearly every frame in which either runs.
func (h history) mirrors(other history) bool {
	if h.first == nil || other.first == nil {
		return h.first == other.first
	}
	// A thing may be destroyed between the move and its undoing. Floating-point rounding also leaves a tiny gap.
	const (
		mostOddShare = 0.02
		rounding     = 0.001
	)
	var compared, odd float64
	for i := range h.frames {
		if h.runs[i] == 0 && other.runs[i] == 0 {
			continue
		}
		compared++
		gap := math.Abs(float64(h.first.Before[i]-other.first.After[i])) + math.Abs(float64(h.first.After[i]-other.first.Before[i]))
		if h.runs[i] != other.runs[i] || !(gap <= rounding*h.total[i]/h.runs[i]) {
			odd++
		}
	}
	return odd <= mostOddShare*compared
}

// sumBetween is the amount between two times.
func (h history) sumBetween(from, to float64) (sum float64) {
	for i, frame := range h.frames {
		if frame.Time > from && frame.Time <= to {
			sum += h.total[i]
		}
	}
	return sum
}

// followsMouse reports whether the term has an effect, and has it only in the frame of a mouse move or the frame after.
func (h history) followsMouse() bool {
	for i, frame := range h.frames {
		if h.total[i] > 0 && !frame.MouseMoved && (i == 0 || !h.frames[i-1].MouseMoved) {
			return false
		}
	}
	return h.activeFrames() > 0
}

// power measures how many times an amount is multiplied by delta time, in an alternating run. At each switch of refresh
// rate, it compares the last frame before the switch with the frame that is into frames after it. Switches up and down
// are averaged, which cancels any steady growth of the amount. It is NaN if nothing can be compared.
func (h history) power(into int) (power float64, samples int) {
	var byDirection [2][]float64
	for first := probe.BlockFrames; first+into < len(h.frames); first += probe.BlockFrames {
		before, after := first-1, first+into
		lengths := h.frames[after].Length / h.frames[before].Length
		if !h.isInStreak(first) || h.total[before] == 0 || h.total[after] == 0 || isNear(lengths, 1, 0.5) {
			continue
		}
		direction := first / probe.BlockFrames % 2
		byDirection[direction] = append(byDirection[direction], math.Log(h.total[after]/h.total[before])/math.Log(lengths))
	}
	var directions float64
	for _, powers := range byDirection {
		if len(powers) > 0 {
			samples += len(powers)
			power += quantile.Median(powers)
			directions++
		}
	}
	return power / directions, samples
}

// isNear reports whether value is within a fraction of other: a share of 0.05 means 5%. It is false for NaN.
func isNear(value, other, share float64) bool { return math.Abs(value-other) <= share*math.Abs(other) }

// differs reports whether the larger amount exceeds the smaller by more than a fraction: a share of 0.05 means 5%. It
// is false for NaN.
func differs(a, b, share float64) bool { return max(a, b) > min(a, b)*(1+share) }
