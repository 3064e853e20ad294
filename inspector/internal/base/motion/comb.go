package motion

import (
	"cmp"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
)

const (
	// combFrames is about a second, which shows a beat several times over.
	combFrames = 64
	// mostCombs is as many as can be compared at a glance.
	mostCombs = 4
	// jumpRatio lies between the 1.5 of rounding 2.5 to whole pixels, and the 2 of a double step.
	jumpRatio = 1.6
	// marksPerMismatch lets paths that share a pattern differ in one of so many of its frames.
	marksPerMismatch = 4
)

// Comb is the motion of a group of drawn numbers that move alike: they stand
// still or jump in the same frames.
type Comb struct {
	Name  string // It says what draws them or where, and is empty if the game does not tell.
	Count int
	// Places has the distance travelled by each frame, oldest first, in units of
	// the mean move in a frame. Even motion is 0, 1, 2, and so on.
	Places []float64
}

// combsOf takes the paths oldest first, which is also the order of groups of one size.
func combsOf(paths []path, lastNames []string) (combs []Comb) {
	// A thing that stops while others go on is no stutter. If all stop at once, the game has.
	if slices.ContainsFunc(paths, func(p path) bool { return !p.hasStopped }) {
		paths = slices.DeleteFunc(paths, func(p path) bool { return p.hasStopped })
	}
	groups := groupAlike(paths)
	slices.SortStableFunc(groups, func(a, b []path) int { return len(b) - len(a) })
	for _, group := range groups[:min(len(groups), mostCombs)] {
		combs = append(combs, Comb{Name: nameOf(group, lastNames), Count: len(group), Places: placesOf(group)})
	}
	return combs
}

// groupAlike starts each group with its longest path, which the others are compared with.
func groupAlike(paths []path) (groups [][]path) {
	slices.SortStableFunc(paths, func(a, b path) int { return cmp.Compare(a.start, b.start) })
	for _, p := range paths {
		i := slices.IndexFunc(groups, func(group []path) bool { return moveAlike(group[0], p) })
		if i < 0 {
			groups = append(groups, []path{p})
		} else {
			groups[i] = append(groups[i], p)
		}
	}
	return groups
}

func moveAlike(a, b path) bool {
	var marks, loneStills, loneJumps int
	for i := range a.relative {
		smaller, larger := min(a.relative[i], b.relative[i]), max(a.relative[i], b.relative[i])
		switch {
		case math.IsNaN(larger):
			continue
		case smaller == 0 && larger > 0:
			loneStills++
		case larger > jumpRatio*smaller:
			loneJumps++
		case smaller > 0 && larger < jumpRatio:
			continue
		}
		marks++
	}
	// One odd move is no pattern: a thing may have been pushed.
	mismatches := loneStills + max(loneJumps-1, 0)
	return mismatches*marksPerMismatch <= marks
}

// nameOf keeps a name from the last combs while any of the group has it. Otherwise it takes the commonest.
func nameOf(group []path, lastNames []string) (name string) {
	votes := map[string]int{}
	for _, p := range group {
		if p.name == "" {
			continue
		}
		votes[p.name]++
		if slices.Contains(lastNames, p.name) {
			votes[p.name] += len(group)
		}
		if votes[p.name] > votes[name] {
			name = p.name
		}
	}
	return name
}

func placesOf(group []path) []float64 {
	var moves []float64
	for i := group[0].start; i < len(group[0].moves); i++ {
		moves = append(moves, sharedMove(group, i))
	}
	// A wrap or a turn is shown as a usual move.
	usual := 1.0
	if sizes := sizesOf(moves); len(sizes) > 0 {
		usual = quantile.Median(sizes)
	}
	for i, move := range moves {
		if math.IsNaN(move) {
			moves[i] = usual
		}
	}
	unit := cmp.Or(mean(moves), 1)
	places := []float64{0}
	for i, move := range moves {
		places = append(places, places[i]+move/unit)
	}
	return places
}

// sharedMove is the median move into a frame, or NaN if none is known.
func sharedMove(group []path, i int) float64 {
	var known []float64
	for _, p := range group {
		if !math.IsNaN(p.moves[i]) {
			known = append(known, p.moves[i])
		}
	}
	if len(known) == 0 {
		return math.NaN()
	}
	return quantile.Median(known)
}
