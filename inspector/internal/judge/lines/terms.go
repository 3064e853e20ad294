package lines

import (
	"cmp"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// use is a term as one caller uses it. A helper such as position.add(v) may be right for one caller, and wrong for the next.
type use struct {
	term *code.Site
	// call is the call that passes the term its amount, and argument is the index of that argument. call is nil if the
	// term computes its own amount.
	call     *code.Site
	argument int
}

// usage is what one use did in each of the three runs.
type usage struct {
	use
	reference, other, alternating history
	// vector is the kind of the call's argument, if that is known.
	vector code.Vector
	fault  fault
}

// anyTrack returns one of its tracks, from whichever run has any.
func (u *usage) anyTrack() *probe.Track {
	for _, h := range []history{u.alternating, u.reference, u.other} {
		if h.first != nil {
			return h.first
		}
	}
	return nil
}

// isEngineInternal reports whether the term is in a library, and does not get its amount from the author's code.
func (u *usage) isEngineInternal() bool { return u.term.IsLibrary && u.call == nil }

// Analysis holds what three runs tell of a game's state.
type Analysis struct {
	reference, other Run
	alternating      *probe.State

	usages []*usage
	// clocks has the variables that hold delta time. The value is the variable's units per second: 1, 60 or 1000.
	clocks map[*code.Site]int
	// vectors has the kind of each call's last argument.
	vectors map[*code.Site]code.Vector
}

// Analyse finds the faults in three runs of the same play: at 60 Hz, at another refresh rate, and alternating.
func Analyse(reference, other Run, alternating *probe.State) *Analysis {
	a := &Analysis{reference: reference, other: other, alternating: alternating, vectors: map[*code.Site]code.Vector{}}
	a.clocks = clocksIn(reference.State, other.State)
	states := []*probe.State{reference.State, other.State, alternating}
	for _, state := range states {
		for _, track := range state.Tracks {
			if track.Vector != "" {
				a.vectors[track.Site] = track.Vector
			}
		}
	}
	byUse := map[use]*usage{}
	for n, state := range states {
		for i, track := range state.Tracks {
			isFedBack := slices.ContainsFunc(track.Calls, func(call *code.Site) bool { return call.FeedsBack })
			if !track.Site.Role.IsTerm() || track.Site.IsReturned && !isFedBack {
				continue
			}
			key := a.useOf(track)
			if byUse[key] == nil {
				byUse[key] = a.newUsage(key)
			}
			u := byUse[key]
			[]*history{&u.reference, &u.other, &u.alternating}[n].add(&state.Tracks[i])
		}
	}
	// Scripts load in a varying order, so sort the usages to make the result repeatable.
	slices.SortStableFunc(a.usages, func(x, y *usage) int { return comparePlaces(x.term.Place(), y.term.Place()) })
	a.findFaults()
	return a
}

func (a *Analysis) newUsage(key use) *usage {
	u := &usage{
		use: key, reference: newHistory(a.reference.State.Frames), other: newHistory(a.other.State.Frames), alternating: newHistory(a.alternating.Frames),
	}
	// Only the last argument's kind is recorded. If that is a plain number, assume that the earlier ones are too, as in
	// add(x, y).
	if kind := a.vectors[key.call]; key.call != nil && (key.argument == len(key.call.Arguments)-1 || kind == code.NoVector) {
		u.vector = kind
	}
	a.usages = append(a.usages, u)
	return u
}

// useOf walks up a track's call stack for as long as the amount is passed as an argument, to find the call that it
// comes from.
func (a *Analysis) useOf(track probe.Track) use {
	found := use{term: track.Site}
	function, parameter := track.Site.Function, track.Site.Parameter
	for _, call := range slices.Backward(track.Calls) {
		last := len(call.Arguments) - 1
		// An engine's term may be several calls below the author's call, in a function with different parameters. Then
		// assume that the amount is the last argument.
		if found.call == nil && track.Site.IsLibrary && parameter >= 0 && len(function.Parameters) != len(call.Arguments) {
			parameter = last
		}
		// A vector argument counts as the amount only for an addition. In a call such as lookAt(target), the engine
		// scales vectors of its own.
		kind := a.vectors[call]
		isAmount := parameter >= 0 && (parameter < last || parameter == last && (kind == code.NoVector || kind != "" && track.Site.Role == code.Add))
		if !isAmount || a.isFrameTime(function, parameter) {
			break
		}
		found.call = call
		found.argument = parameter
		function = call.Function
		parameter = call.Arguments[parameter].Parameter
	}
	return found
}

func (a *Analysis) isFrameTime(function *code.Function, parameter int) bool {
	for clock := range a.clocks {
		if clock.Function == function && parameter < len(function.Parameters) && clock.Whole == function.Parameters[parameter] {
			return true
		}
	}
	return false
}

// clocksIn finds the variables that hold delta time, in the same unit, in both steady runs.
func clocksIn(reference, other *probe.State) map[*code.Site]int {
	atReference := unitsIn(reference)
	clocks := map[*code.Site]int{}
	for site, perSecond := range unitsIn(other) {
		if atReference[site] == perSecond {
			clocks[site] = perSecond
		}
	}
	return clocks
}

func unitsIn(state *probe.State) map[*code.Site]int {
	units := map[*code.Site]int{}
	for _, track := range state.Tracks {
		if track.Site.Role != code.Clock {
			continue
		}
		var ratios []float64
		for i, frame := range state.Frames {
			// An event handler runs before its frame, so it sees the previous frame's delta time.
			if frame.MouseMoved && i > 0 && track.Runs[i-1] == 0 {
				frame = state.Frames[i-1]
			}
			if track.Runs[i] > 0 {
				ratios = append(ratios, float64(track.After[i])/frame.Length)
			}
		}
		for _, perSecond := range []int{1, 60, 1000} {
			// A clock in whole ms is 4% off at 240 Hz.
			if len(ratios) > 0 && math.Abs(quantile.Median(ratios)/float64(perSecond)-1) < 0.1 {
				units[track.Site] = perSecond
			}
		}
	}
	return units
}

// frameTimesAt lists the delta time variables that are in scope at a site, innermost first.
func (a *Analysis) frameTimesAt(site *code.Site) (times []code.FrameTime) {
	var visible []*code.Site
	for clock := range a.clocks {
		if site.Sees(clock) {
			visible = append(visible, clock)
		}
	}
	slices.SortFunc(visible, func(x, y *code.Site) int {
		return cmp.Or(y.Visible.Start-x.Visible.Start, comparePlaces(y.Place(), x.Place()))
	})
	for _, clock := range visible {
		times = append(times, clock.FrameTime(a.clocks[clock]))
	}
	return times
}

func comparePlaces(a, b code.Place) int {
	return cmp.Or(cmp.Compare(a.File.Path, b.File.Path), a.Line-b.Line, a.Column-b.Column)
}

// OtherRate returns the refresh rate that the messages compare with 60 Hz.
func (a *Analysis) OtherRate() float64 { return a.other.Rate }

// FindUnclampedDelta returns where delta time is computed, if it exceeded seconds in the stalled run. Both a and
// stalled may be nil.
func (a *Analysis) FindUnclampedDelta(stalled *probe.State, seconds float64) (code.Place, bool) {
	if a == nil || stalled == nil {
		return code.Place{}, false
	}
	// Tracks are in the order in which they first ran, so the first match is where delta time comes from.
	for _, track := range stalled.Tracks {
		if perSecond := a.clocks[track.Site]; perSecond > 0 && float64(slices.Max(track.After)) > seconds*float64(perSecond) {
			return track.Site.Place(), true
		}
	}
	return code.Place{}, false
}
