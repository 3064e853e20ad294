package native

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// modelledLimits are the tracker's limits in a modelled run. A page's probe has the same limits.
var modelledLimits = limits{series: probe.MostSeries, inBlock: 600, fromEnd: true}

// noiseRoughness separates random numbers from motion. Roughness is a series' mean change per frame, divided by its
// mean distance from its average. Random numbers score about 1.3. An oscillation would need ten cycles a second to
// score 1.
const noiseRoughness = 1.0

// recorder turns the frames of a modelled run into a trace.
type recorder struct {
	plan    probe.Plan
	tracker *tracker

	played     time.Duration
	hasChanged bool
	changedAt  time.Duration

	// times and rows have an entry per frame. A row holds the value of each series that was being tracked at that
	// frame.
	times []time.Duration
	rows  [][]float32

	callsAtChange, addedCalls map[string]int
	snapshots                 []probe.Snapshot
}

func newRecorder(plan probe.Plan, t *tracker) *recorder {
	for _, id := range plan.Follow {
		t.track(id)
	}
	return &recorder{plan: plan, tracker: t, callsAtChange: map[string]int{}, addedCalls: map[string]int{}}
}

// watched returns how long the game has played since the change of display, not counting the plan's stall.
func (r *recorder) watched() time.Duration {
	if !r.hasChanged {
		return 0
	}
	return r.played - r.changedAt - r.plan.Stall
}

func (r *recorder) isDone() bool {
	if r.plan.Follow == nil && r.watched() >= r.plan.Search && !slices.ContainsFunc(r.tracker.tracked, r.mayBeMotion) {
		return true
	}
	return r.watched() >= r.plan.Watch
}

func (r *recorder) mayBeMotion(s *series) bool { return !r.tracker.mayBeClock(s) }

func (r *recorder) add(f *frame) {
	r.played = f.ShownAt
	if f.ShownAt < r.plan.Start-2*probe.Lead {
		return
	}
	t := r.tracker
	t.add(f, f.ShownAt)
	markSharedHelpers(t.drawn)
	if f.has(frameChanges) {
		r.hasChanged = true
		r.changedAt = f.ShownAt
	}
	if r.watched() <= cmp.Or(r.plan.Search, r.plan.Watch) {
		r.countCalls(f)
		if r.plan.Follow == nil && f.ShownAt >= r.plan.Start-probe.Lead {
			t.search()
		}
	}
	for len(r.snapshots) < len(r.plan.SnapshotsAt) && r.watched() >= r.plan.SnapshotsAt[len(r.snapshots)] {
		r.snapshots = append(r.snapshots, t.snapshot())
	}
	row := make([]float32, len(t.tracked))
	for i, s := range t.tracked {
		row[i] = float32(s.value)
	}
	r.times = append(r.times, f.ShownAt)
	r.rows = append(r.rows, row)
}

func (r *recorder) countCalls(f *frame) {
	for _, b := range r.tracker.drawn {
		if f.has(frameChanges) {
			r.callsAtChange[b.key] = b.calls
		} else if r.hasChanged {
			r.addedCalls[b.key] = max(r.addedCalls[b.key], b.calls-r.callsAtChange[b.key])
		}
	}
}

// refreshes returns the times of the display's refreshes, counted from the change. It skips the refreshes during the
// plan's stall.
func (r *recorder) refreshes() (times []time.Duration) {
	before, after := refreshPeriod(r.plan.FirstRefresh()), refreshPeriod(r.plan.Refresh)
	for n := probe.Lead / before; n >= 0; n-- {
		if r.changedAt-n*before >= r.times[0] {
			times = append(times, -n*before)
		}
	}
	// Limit the end. Sleeps take no real time in a modelled run, so the last frame may be days after the previous
	// frame.
	last := min(r.played-r.changedAt, r.plan.Stall+r.plan.Watch+probe.Overrun)
	for at := (r.plan.Stall/after + 1) * after; at <= last; at += after {
		times = append(times, at)
	}
	return times
}

// trace builds the result. Each refresh gets the values of the last frame that was presented by then.
func (r *recorder) trace() probe.Trace {
	trace := probe.Trace{AddedCalls: r.addedCalls, Snapshots: r.snapshots}
	var shown []int
	for _, at := range r.refreshes() {
		later, _ := slices.BinarySearch(r.times, r.changedAt+at+1)
		isNew := len(shown) == 0 || shown[len(shown)-1] != later-1
		// After the plan's stall, skip refreshes until the game has presented a new frame.
		if !isNew && r.plan.Stall > 0 && r.times[later-1] == r.changedAt {
			continue
		}
		trace.Times = append(trace.Times, at.Seconds())
		trace.Drawn = append(trace.Drawn, isNew)
		shown = append(shown, later-1)
	}
	for column, s := range r.tracker.tracked {
		drawn := probe.Series{SeriesID: s.SeriesID, Values: r.column(column, shown)}
		if r.plan.Follow == nil && !r.isMotion(s, motion.Series{Times: trace.Times, Values: drawn.Values}) {
			continue
		}
		if s.block != nil && s.block.function != "" {
			drawn.Site = s.block.origin.where(s.block.function)
		}
		trace.Series = append(trace.Series, drawn)
	}
	isPlace := func(s probe.Series) bool { return s.Key != brightnessKey }
	if r.plan.Follow == nil && slices.ContainsFunc(trace.Series, isPlace) {
		trace.Series = slices.DeleteFunc(trace.Series, func(s probe.Series) bool { return !isPlace(s) })
	}
	return trace
}

func (r *recorder) column(column int, shown []int) []float64 {
	values := make([]float64, len(shown))
	for i, row := range shown {
		values[i] = math.NaN()
		if column < len(r.rows[row]) {
			values[i] = float64(r.rows[row][column])
		}
	}
	return values
}

// isMotion reports whether a series is real motion, and not a clock or random noise. We cannot reseed most languages'
// random generators, and a new random number in each frame would look like motion that depends on the frame rate.
func (r *recorder) isMotion(s *series, drawn motion.Series) bool {
	if !r.mayBeMotion(s) || !drawn.Moves() {
		return false
	}
	values := slices.DeleteFunc(slices.Clone(drawn.Values), math.IsNaN)
	var sum, moves, spread float64
	for _, v := range values {
		sum += v
	}
	for i, v := range values[1:] {
		moves += math.Abs(v - values[i])
		spread += math.Abs(v - sum/float64(len(values)))
	}
	return moves < noiseRoughness*spread
}
