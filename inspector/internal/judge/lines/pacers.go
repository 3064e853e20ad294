package lines

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// This file finds faulty lines that change no variable themselves, but decide how often other code runs: an engine's
// timestep, a frame cap, and a particle emitter.

// engineLine finds an engine that advances by a constant step in every frame. It reports the author's call that started
// the engine, if there is one.
func (a *Analysis) engineLine() (Line, bool) {
	var found *usage
	for _, u := range a.usages {
		if u.isEngineInternal() && u.fault == ignoresTime && !a.isMeter(u) && (found == nil || u.reference.activeFrames() > found.reference.activeFrames()) {
			found = u
		}
	}
	if found == nil {
		return Line{}, false
	}
	track := found.anyTrack()
	starters := slices.Concat(track.Origin, track.Calls)
	own := found.term.Place()
	how := fmt.Sprintf("takes one fixed step in each frame (%s:%d), so it runs %s; set it up to use delta time",
		own.File.Path, own.Line, a.timesAs(a.frameRatio(), "fast"))
	title := "The engine runs " + timesAs(a.frameRatio(), "fast")
	if len(starters) == 0 {
		return a.paceLine(diagnosticAt(own, "the engine "+how), title), true
	}
	return a.paceLine(diagnosticAt(starters[len(starters)-1].Place(), "the engine that is started here "+how), title), true
}

// capLine finds a frame cap that lets a different number of updates through on each display. It also returns the site
// of the cap's if test, or nil if there is no such cap.
func (a *Analysis) capLine() (Line, *code.Site) {
	gate, atReference, atOther := a.findCap()
	if gate == nil {
		return Line{}, nil
	}
	text := fmt.Sprintf("this cap lets %.0f updates a second through at %g Hz, and %.0f at 60 Hz, so the game runs %s times as fast",
		atOther, a.other.Rate, atReference, readable.Rounded(atOther/atReference, 2))
	return a.paceLine(diagnosticAt(gate.Place(), text), "The cap lets the game run "+timesAs(atOther/atReference, "fast")), gate
}

// findCap returns the cap's if test, and the updates per second in the two steady runs.
func (a *Analysis) findCap() (gate *code.Site, atReference, atOther float64) {
	for _, u := range a.usages {
		if u.isEngineInternal() || u.fault != unjudged || !u.isStepped() || u.other.first == nil {
			continue
		}
		atReference = float64(countAboveZero(u.reference.runs)) / a.reference.seconds()
		atOther = float64(countAboveZero(u.other.runs)) / a.other.seconds()
		isSameStep := isNear(u.other.largestAmount(a.other.Rate), u.reference.largestAmount(a.reference.Rate), tolerance)
		i := slices.IndexFunc(a.other.State.Tracks, func(track probe.Track) bool { return controlsRuns(track, u.other.runs) })
		if isSameStep && differs(atReference, atOther, tolerance) && i >= 0 {
			return a.other.State.Tracks[i].Site, atReference, atOther
		}
	}
	return nil, 0, 0
}

// controlsRuns reports whether an if test decides in which frames some code runs. runs has that code's count for each
// frame.
func controlsRuns(track probe.Track, runs []float64) bool {
	if track.Site.Role != code.Gate {
		return false
	}
	var holds, fails int
	for i, count := range runs {
		switch {
		case track.Runs[i] == 0:
		case (track.Total[i] > 0) == (count > 0):
			holds++
		default:
			fails++
		}
	}
	// A game's first frames may behave differently, so a few exceptions are allowed.
	const mostExceptions = 0.02
	return 2*(holds+fails) > len(runs) && float64(min(holds, fails)) <= mostExceptions*float64(len(runs)) && countAboveZero(runs) < holds+fails
}

// emitterLines finds the lists that gain a particle in every frame, such as a rocket's exhaust. Some term must run once
// for each item of the list. That excludes a list of past positions, which are only stored and drawn.
func (a *Analysis) emitterLines() (found []Line) {
	var reported []*code.Site
	for _, list := range a.other.State.Tracks {
		usual, isPlayed := sameTrackIn(a.reference, &list)
		if !isList(list.Site) || !isPlayed || slices.Contains(reported, list.Site) {
			continue
		}
		ratio := float64(slices.Max(list.After) / slices.Max(usual.After))
		pushes := float64(countAboveZero(list.Runs)) / float64(countAboveZero(usual.Runs))
		livesOn := slices.ContainsFunc(a.usages, func(u *usage) bool {
			return u.fault == followsTime && !u.isEngineInternal() && isNear(slices.Max(u.other.runs), float64(slices.Max(list.After)), tolerance) &&
				isNear(slices.Max(u.reference.runs), float64(slices.Max(usual.After)), tolerance)
		})
		h := newHistory(a.other.State.Frames)
		h.add(&list)
		// The margin is wide because lifetimes are random and the play is short.
		const share = 0.2
		if h.isMostlyInStreaks() && livesOn && isNear(ratio, a.frameRatio(), share) && isNear(pushes, a.frameRatio(), share) {
			reported = append(reported, list.Site)
			name := strings.TrimSuffix(list.Site.Script.TitleAt(list.Site.Subject), "."+list.Site.Property)
			text := fmt.Sprintf("%s gains an item in each frame, so it has %s; add items by elapsed time", name, a.timesAs(ratio, "many"))
			found = append(found, a.paceLine(diagnosticAt(list.Site.Place(), text), name+" has "+timesAs(ratio, "many")+" things"))
		}
	}
	return found
}
