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

// ownSites returns a track's call stack, outermost first, with only the sites in the author's code.
func ownSites(track *probe.Track) []*code.Site {
	if track.Site.IsLibrary {
		return track.Calls
	}
	return append(slices.Clone(track.Calls), track.Site)
}

func loopRunning(track *probe.Track) loop {
	sites := ownSites(track)
	for _, request := range slices.Backward(track.Origin) {
		if slices.ContainsFunc(sites, func(s *code.Site) bool { return s.Function == request.Function }) {
			return loop{function: request.Function, request: request}
		}
	}
	// The callback that an engine calls may only forward to another function. Use the first function that has
	// statements.
	working := max(slices.IndexFunc(sites, func(s *code.Site) bool { return len(s.Function.Statements) > 0 }), 0)
	return loop{function: sites[working].Function}
}

// loopsOf lists the loops that run the suspects. The loop with the most suspects comes first.
func loopsOf(suspects []*Suspect) (loops []loop) {
	counts := map[loop]int{}
	for _, s := range suspects {
		each := loopRunning(s.usages[0].anyTrack())
		counts[each]++
		if counts[each] == 1 {
			loops = append(loops, each)
		}
	}
	slices.SortStableFunc(loops, func(x, y loop) int { return counts[y] - counts[x] })
	return loops
}

// followsTimeIn reports whether these loops run any line of the author's that already uses delta time or a fixed
// timestep.
func (a *Analysis) followsTimeIn(loops []loop) bool {
	return slices.ContainsFunc(a.usages, func(u *usage) bool {
		usesTime := u.fault != unjudged && u.fault != ignoresTime || u.fault == unjudged && u.isStepped()
		return usesTime && !u.isEngineInternal() && slices.Contains(loops, loopRunning(u.anyTrack()))
	})
}

// statements is a range of a function's statements. Both ends are included.
type statements struct{ first, last int }

func (s statements) has(statement int) bool { return statement >= s.first && statement <= s.last }

// statementsRunning returns the sorted indexes of the loop's statements that lead to a track for which counts is true.
func (a *Analysis) statementsRunning(l loop, counts func(*probe.Track) bool) (found []int) {
	for _, state := range []*probe.State{a.reference.State, a.alternating} {
		for i := range state.Tracks {
			sites := ownSites(&state.Tracks[i])
			inLoop := slices.IndexFunc(sites, func(s *code.Site) bool { return s.Function == l.function })
			if inLoop >= 0 && counts(&state.Tracks[i]) {
				found = append(found, l.function.StatementAt(sites[inLoop].Whole.Start))
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// fixedSteps lists the ranges of the loop's statements that a patch could wrap in a fixed timestep, best first.
func (a *Analysis) fixedSteps(l loop, suspects []*Suspect) []statements {
	var terms []int
	for _, s := range suspects {
		terms = append(terms, s.Terms()...)
	}
	updates := a.statementsRunning(l, func(track *probe.Track) bool { return slices.Contains(terms, track.Site.ID) })
	draws := a.statementsRunning(l, func(track *probe.Track) bool { return track.Draws })
	if len(updates) == 0 || updates[0] < 0 {
		return nil
	}
	updating := statements{updates[0], updates[len(updates)-1]}
	// The call that requests the next frame must stay outside the timestep, so the range cannot extend past it.
	free := statements{0, len(l.function.Statements) - 1}
	if l.request != nil {
		request := l.function.StatementAt(l.request.Whole.Start)
		if updating.has(request) {
			return nil
		}
		free = free.excluding(updating, request)
	}
	if slices.ContainsFunc(draws, updating.has) {
		// Drawing is mixed with updating, so both go inside the timestep. A frame with no update then draws nothing,
		// and the canvas keeps its picture.
		drawing := statements{max(min(updating.first, draws[0]), free.first), min(max(updating.last, draws[len(draws)-1]), free.last)}
		return slices.Compact([]statements{free, drawing})
	}
	// Code that this play did not reach may be tied to frames too. So the first choice wraps everything except the
	// drawing.
	widest := free
	for _, drawing := range draws {
		widest = widest.excluding(updating, drawing)
	}
	return slices.Compact([]statements{widest, updating, free})
}

// excluding shrinks the range so that it leaves out one statement, but still contains core.
func (s statements) excluding(core statements, statement int) statements {
	if statement < core.first {
		return statements{max(s.first, statement+1), s.last}
	}
	return statements{s.first, min(s.last, statement-1)}
}
