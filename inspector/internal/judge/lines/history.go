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

// history is what some tracks did together in one run.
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

// activeFrames counts the frames in which it had an effect.
func (h history) activeFrames() int { return countAboveZero(h.total) }

// firstActive is the time of the first frame in which it had an effect, or else of the first of all.
func (h history) firstActive() float64 {
	return h.frames[max(slices.IndexFunc(h.total, func(total float64) bool { return total > 0 }), 0)].Time
}

// streakReach is how many frames on each side must have run too, for a frame to be in a streak. At 144 Hz,
// a fixed step of up to 110 Hz never runs in five frames on end.
const streakReach = 2

// isInStreak reports whether it ran in a frame and in all those round it.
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

// isAt reports whether a frame has a display's own length. One that comes before an input may not.
func isAt(frame probe.Frame, rate float64) bool { return isNear(frame.Length*rate, 1, 0.01) }

// perSecondAt is the amount in a second, over the streaks' frames on a display. It is NaN if there are none.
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

// largestAmount is that of one run of the term, in the frames that have the display's own length.
func (h history) largestAmount(rate float64) (largest float64) {
	for i, frame := range h.frames {
		if h.runs[i] > 0 && isAt(frame, rate) {
			largest = max(largest, h.total[i]/h.runs[i])
		}
	}
	return largest
}

// largestValue is the largest size that the state has had. It is 0 if it never changed.
func (h history) largestValue() (largest float64) {
	if h.first == nil {
		return 0
	}
	for _, value := range h.first.Before {
		largest = max(largest, math.Abs(float64(value)))
	}
	return largest
}

// keepsToPathOf reports whether the state has, in nearly every frame, a value that it has about then in another run.
func (h history) keepsToPathOf(reference history) bool {
	if h.first == nil || reference.first == nil {
		return false
	}
	// A player does not notice two frames at 60 Hz. A few frames may be odd, as those at a start or at a bounce are.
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
	// One thing that stands still says nothing of the others that the line moves.
	isOneThing := slices.Max(h.runs) == 1
	return isOneThing && odd <= mostOddShare*compared && differs(float64(countAboveZero(h.runs)), float64(countAboveZero(reference.runs)), tolerance)
}

// mirrors reports whether, in nearly every frame in which either runs, it takes the state back to where another found it.
func (h history) mirrors(other history) bool {
	if h.first == nil || other.first == nil {
		return h.first == other.first
	}
	// A thing may be destroyed between the two. A sum and its difference may also part in their last bits.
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

// followsMouse reports whether it has an effect, and only in a frame in which the mouse has moved, or in the next.
func (h history) followsMouse() bool {
	for i, frame := range h.frames {
		if h.total[i] > 0 && !frame.MouseMoved && (i == 0 || !h.frames[i-1].MouseMoved) {
			return false
		}
	}
	return h.activeFrames() > 0
}

// power is how an amount follows the frame time in an alternating run: 0 if it does not, 1 if it is in
// proportion, and 2 if it is so twice. It compares the last frame of each block with the one that is so many
// frames into the next. The mean of the two directions cancels a trend. It is NaN if nothing can be compared.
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

// isNear reports whether a value is within a share of another. It is false for NaN.
func isNear(value, other, share float64) bool { return math.Abs(value-other) <= share*math.Abs(other) }

// differs reports whether the larger of two amounts is over a share more than the smaller. It is false for NaN.
func differs(a, b, share float64) bool { return max(a, b) > min(a, b)*(1+share) }
