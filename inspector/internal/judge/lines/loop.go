package lines

import (
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// loop is the author's function that runs once in each frame.
type loop struct {
	function *code.Function
	// request is its call that asks for the next frame. It is nil where an engine calls the function.
	request *code.Site
}

func (l loop) place() code.Place {
	if l.request != nil {
		return l.request.Place()
	}
	return l.function.Script.PlaceAt(l.function.Whole.Start)
}

// ownSites lists the author's places on the way to a track, from the outermost.
func ownSites(track *probe.Track) []*code.Site {
	if track.Site.IsLibrary {
		return track.Calls
	}
	return append(slices.Clone(track.Calls), track.Site)
}

func loopRunning(track *probe.Track) loop {
	sites := ownSites(track)
	if request := track.Origin; request != nil && slices.ContainsFunc(sites, func(s *code.Site) bool { return s.Function == request.Function }) {
		return loop{function: request.Function, request: request}
	}
	// An engine's callback may do no more than call the function that does the work.
	working := max(slices.IndexFunc(sites, func(s *code.Site) bool { return len(s.Function.Statements) > 0 }), 0)
	return loop{function: sites[working].Function}
}

// loopOf returns the loop that runs most of the suspects, or nil if there are none.
func (a *Analysis) loopOf(suspects []*Suspect) (commonest *loop) {
	counts := map[loop]int{}
	for _, s := range suspects {
		each := loopRunning(s.usages[0].anyTrack())
		counts[each]++
		if commonest == nil || counts[each] > counts[*commonest] {
			commonest = &each
		}
	}
	return commonest
}

// statements is a range of a function's statements, with both ends in it.
type statements struct{ first, last int }

func (s statements) has(statement int) bool { return statement >= s.first && statement <= s.last }

// statementsRunning is the range of the loop's statements under which the tracks ran that pass a test. It is empty if none did.
func (a *Analysis) statementsRunning(l loop, counts func(*probe.Track) bool) statements {
	found := statements{first: len(l.function.Statements), last: -1}
	for _, state := range []*probe.State{a.reference.State, a.alternating} {
		for i := range state.Tracks {
			sites := ownSites(&state.Tracks[i])
			inLoop := slices.IndexFunc(sites, func(s *code.Site) bool { return s.Function == l.function })
			if inLoop >= 0 && counts(&state.Tracks[i]) {
				statement := l.function.StatementAt(sites[inLoop].Whole.Start)
				found = statements{first: min(found.first, statement), last: max(found.last, statement)}
			}
		}
	}
	return found
}

// fixedSteps lists the ranges of the loop that could go into a fixed step, the best first.
func (a *Analysis) fixedSteps(l loop, suspects []*Suspect) (ranges []statements) {
	var terms []int
	for _, s := range suspects {
		terms = append(terms, s.Terms()...)
	}
	updating := a.statementsRunning(l, func(track *probe.Track) bool { return slices.Contains(terms, track.Site.ID) })
	drawing := a.statementsRunning(l, func(track *probe.Track) bool { return track.Draws })
	if updating.first < 0 || updating.last < updating.first {
		return nil
	}
	// What was not played may be tied to frames too, so all goes in that is not drawing, up to the request for the next frame.
	free := statements{first: 0, last: len(l.function.Statements) - 1}
	if l.request != nil {
		request := l.function.StatementAt(l.request.Whole.Start)
		switch {
		case updating.has(request):
			return nil
		case request < updating.first:
			free.first = request + 1
		default:
			free.last = request - 1
		}
	}
	switch {
	case drawing.last < drawing.first:
		ranges = []statements{free, updating}
	case drawing.first > updating.last:
		ranges = []statements{{free.first, min(drawing.first-1, free.last)}, updating, free}
	case drawing.last < updating.first:
		ranges = []statements{{max(drawing.last+1, free.first), free.last}, updating, free}
	case free.has(drawing.first) && free.has(drawing.last):
		// Drawing is mixed with updating. A frame with no update then draws nothing, and the canvas keeps its picture.
		ranges = []statements{free, {min(updating.first, drawing.first), max(updating.last, drawing.last)}}
	}
	return slices.Compact(ranges)
}
