package lines

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// Suspect is a line of the author's that depends on the frame rate. It is reported only if a player could notice its
// effect.
type Suspect struct {
	// analysis belongs to the stretch in which the line was found.
	analysis *Analysis
	line     lineID
	// site is the term itself, or the call that hands it a wrong amount.
	site   *code.Site
	usages []*usage

	// IsCounter is set if the line counts frames. Such a counter is often only for statistics, and harmless.
	IsCounter bool
	// IsSeen is set once the line is known to change what is drawn.
	IsSeen bool
}

type lineID struct {
	file   *code.File
	number int
	// offset tells apart the statements of a minified line, so that each is a separate suspect.
	offset int
}

// Terms lists the IDs of the terms to exaggerate, to find out whether the line matters.
func (s *Suspect) Terms() (ids []int) {
	for _, u := range s.usages {
		ids = append(ids, u.term.ID)
	}
	return ids
}

// Where returns the suspect's location, as "file:line".
func (s *Suspect) Where() string {
	return fmt.Sprintf("%s:%d", s.site.Place().File.Path, s.site.Place().Line)
}

// Suspects returns the lines that depend on the frame rate, except for an engine's own lines and FPS counters.
func (a *Analysis) Suspects() (suspects []*Suspect) {
	byLine := map[lineID]*Suspect{}
	for _, u := range a.usages {
		if !u.fault.isFault() || u.isEngineInternal() || a.isPartOfMeter(u) || a.isCallRight(u) {
			continue
		}
		site := a.blamed(u)
		place := placeOfFault(site, u)
		key := lineID{place.File, place.Line, place.Excerpt().Start}
		s := byLine[key]
		if s == nil {
			s = &Suspect{analysis: a, line: key, site: site, IsCounter: true}
			byLine[key] = s
			suspects = append(suspects, s)
		}
		s.usages = append(s.usages, u)
		s.IsCounter = s.IsCounter && u.countsFrames()
		// A frame counter can equal a drawn number by accident: a correct thing that moves 60 px a second has the same
		// values.
		s.IsSeen = s.IsSeen || !u.countsFrames() && a.isDrawn(u)
	}
	return suspects
}

// blamed returns the site to report. That is the term itself, unless the term is in a helper that only applies the
// amount it is given. Then it is the call that passes the wrong amount.
func (a *Analysis) blamed(u *usage) *code.Site {
	if u.call == nil {
		return u.term
	}
	var isShared, isRightElsewhere bool
	for _, other := range a.usages {
		if other.term == u.term && other.call != u.call {
			isShared = true
			isRightElsewhere = isRightElsewhere || other.fault == followsTime
		}
	}
	parameter := u.term.Function.Parameters[u.term.Parameter]
	wantsTime := parameter != (code.Span{}) && code.IsClockName(u.term.Script.WordAt(parameter.Start))
	if u.term.IsLibrary || wantsTime || isRightElsewhere || (isShared || u.term.IsReturned || u.term.Role.IsChance()) && u.term.IsHandedIn {
		return u.call
	}
	return u.term
}

// isCallRight reports whether u is inside a correct call to an engine, such as world.step(dt). Some of the engine's
// terms run once per call, but others show that the call passes delta time.
func (a *Analysis) isCallRight(u *usage) bool {
	return u.term.IsLibrary && slices.ContainsFunc(a.usages, func(other *usage) bool {
		return other.call == u.call && other.term.Function != u.term.Function && other.fault == followsTime
	})
}

func placeOfFault(site *code.Site, u *usage) code.Place {
	rounding := code.Fault{Site: site, Argument: u.argument}.Rounding()
	if u.fault == losesByRounding && rounding != (code.Span{}) {
		return site.Script.PlaceAt(rounding.Start)
	}
	return site.Place()
}

// countsFrames reports whether the term adds one 60 Hz frame each time: 1, or 1/60 s, or 16.7 ms.
func (u *usage) countsFrames() bool {
	amount := max(u.reference.largestAmount(probe.ReferenceRate), u.alternating.largestAmount(probe.ReferenceRate))
	// People write a sixtieth of a second as 0.016, and as 17 ms.
	isOneFrame := amount == 1 || isNear(amount, 1.0/60, 0.05) || isNear(amount, 1000.0/60, 0.05)
	return u.fault == ignoresTime && u.term.Role == code.Add && isOneFrame
}

// isDrawn reports whether the variable is drawn directly, by looking for its last values among the drawn numbers.
func (a *Analysis) isDrawn(u *usage) bool {
	// One value can equal a drawn number by accident, but three changing values cannot.
	const compared = 3
	track := u.reference.first
	if track == nil || len(track.After) < compared || len(a.reference.Times) < compared {
		return false
	}
	state := track.After[len(track.After)-compared:]
	return state[0] != state[1] && slices.ContainsFunc(a.reference.Series, func(s probe.Series) bool {
		return slices.EqualFunc(state, s.Values[len(s.Values)-compared:], func(own float32, drawn float64) bool { return float64(own) == drawn })
	})
}

var (
	meterName  = regexp.MustCompile(`(?i)fps|frame_?rate|frames_?per`)
	meterFile  = regexp.MustCompile(`(?i)fps|\bstats\b`)
	meterLabel = regexp.MustCompile(`(?i)fps|frame|hz\b`)
)

// isMeter reports whether the term belongs to an FPS counter, which should differ between displays.
func (a *Analysis) isMeter(u *usage) bool {
	if u.term.IsLibrary {
		return meterFile.MatchString(u.term.Place().File.Path)
	}
	if u.term.Role.IsChance() {
		return false
	}
	name := u.term.Script.TitleAt(u.term.Subject)
	if meterName.MatchString(name) {
		return true
	}
	if u.reference.first == nil || u.other.first == nil {
		return false
	}
	last := func(h history) float64 { return float64(h.first.After[len(h.first.After)-1]) }
	if !u.countsFrames() && a.showsRate(last(u.reference), last(u.other)) {
		return true
	}
	// An FPS counter's frame count is reset on a timer, so its peak is proportional to the refresh rate.
	atReference, atOther := peaksOf(u.reference.first), peaksOf(u.other.first)
	isCleared := len(atReference) > 0 && len(atOther) > 0 && isNear(slices.Max(atOther)/slices.Max(atReference), a.other.Rate/a.reference.Rate, 0.1)
	return u.countsFrames() && isCleared && (a.showsRate(slices.Max(atReference), slices.Max(atOther)) || meterLabel.MatchString(name) || slices.ContainsFunc(a.reference.Texts, a.isMeterText))
}

var meterClass = regexp.MustCompile(`(?i)^\w*(meter|stats|perf|monitor|graph)\w*\.`)

// isPartOfMeter is like isMeter, but also matches the other variables of an FPS counter's class, such as the position
// in its graph. A name such as PowerMeter is not enough: the same function must also measure the frame rate.
func (a *Analysis) isPartOfMeter(u *usage) bool {
	if u.term.IsLibrary || !meterClass.MatchString(u.term.Script.TitleAt(u.term.Subject)) {
		return a.isMeter(u)
	}
	return slices.ContainsFunc(a.usages, func(other *usage) bool { return other.term.Function == u.term.Function && a.isMeter(other) })
}

// showsRate reports whether a value equals the frame rate in both steady runs, or the frame time in seconds or
// milliseconds.
func (a *Analysis) showsRate(reference, other float64) bool {
	const share = 0.2 // A smoothed FPS counter may not have settled yet.
	return slices.ContainsFunc([]func(float64) float64{
		func(rate float64) float64 { return rate },
		func(rate float64) float64 { return 1 / rate },
		func(rate float64) float64 { return 1000 / rate },
	}, func(figure func(float64) float64) bool {
		return isNear(reference, figure(a.reference.Rate), share) && isNear(other, figure(a.other.Rate), share)
	})
}

// peaksOf lists the value that a counter had reached each time it was reset.
func peaksOf(track *probe.Track) (peaks []float64) {
	for i := 1; i < len(track.After); i++ {
		if track.Runs[i] > 0 && track.Before[i] < track.After[i-1] {
			peaks = append(peaks, float64(track.After[i-1]))
		}
	}
	return peaks
}

// isMeterText reports whether a text from the 60 Hz run is an FPS counter.
func (a *Analysis) isMeterText(text probe.Text) bool {
	atReference, _ := text.At(a.reference.end())
	atOther, _ := a.other.TextOf(text.Key).At(a.other.end())
	// An FPS counter stays roughly steady. A score that happens to be near the frame rate keeps rising.
	earlier, _ := text.At(0.7 * a.reference.end())
	isSteady := isNear(earlier, atReference, 0.2)
	return meterLabel.MatchString(text.Label) || isSteady && a.showsRate(atReference, atOther)
}

// IsChangedIn reports whether another 60 Hz run shows anything different from the reference, apart from an FPS counter.
func (a *Analysis) IsChangedIn(trace probe.Trace) bool {
	usual, frames := a.reference.State.Frames, trace.State.Frames
	changed := max(len(usual), len(frames)) - min(len(usual), len(frames))
	for i := range min(len(usual), len(frames)) {
		if usual[i].Scene != frames[i].Scene {
			changed++
		}
	}
	// While a page loads, what each frame contains depends on network timing. So a few frames may differ.
	const mostLoadingFrames = 2
	if changed > mostLoadingFrames {
		return true
	}
	return slices.ContainsFunc(slices.Concat(a.reference.Texts, trace.Texts), func(text probe.Text) bool {
		own := a.reference.TextOf(text.Key)
		isSame := slices.Equal(own.Values, trace.TextOf(text.Key).Values)
		return !isSame && !meterLabel.MatchString(text.Label) && !a.isMeterText(own)
	})
}

// rank sorts the suspects, worst first. Lines known to be visible come first, then lines that are not frame counters,
// and then the lines that act in most frames.
func rank(suspects []*Suspect) {
	score := func(s *Suspect) (score int) {
		if s.IsSeen {
			score += 2
		}
		if !s.IsCounter {
			score++
		}
		return score
	}
	slices.SortStableFunc(suspects, func(x, y *Suspect) int {
		return cmp.Or(score(y)-score(x), y.usages[0].reference.activeFrames()-x.usages[0].reference.activeFrames())
	})
}
