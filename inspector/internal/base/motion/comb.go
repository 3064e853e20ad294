package motion

import (
	"cmp"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
)

const (
	// combFrames is how many frames a comb shows. About a second is enough to see a judder pattern repeat several
	// times.
	combFrames = 64
	// mostCombs is as many as can be compared at a glance.
	mostCombs = 4
	// A move counts as a jump if it is jumpRatio times another. Rounding 2.5 px to 2 or 3 gives a ratio of 1.5, and a
	// double update gives 2, so this lies between.
	jumpRatio = 1.6
	// Two paths have the same pattern if they disagree in at most one of every marksPerMismatch irregular frames. A
	// frame is irregular if either path stands still or jumps in it.
	marksPerMismatch = 4
)

// Comb is the recent motion of a group of drawn numbers that stand still or jump in the same frames. It is drawn with
// one tooth for each frame, so even motion looks like an even comb.
type Comb struct {
	Name  string // It says what draws them or where, and is empty if the game does not tell.
	Count int
	// Places has the distance travelled by each frame, oldest first, in units of
	// the mean move in a frame. Even motion is 0, 1, 2, and so on.
	Places []float64
}

// combsOf groups the paths, and returns a comb for each of the largest groups. The paths must be sorted oldest first.
// Groups of equal size keep that order.
func combsOf(paths []path, lastNames []string) (combs []Comb) {
	// One thing that stops while others move is not stutter, so it is dropped. If everything has stopped, the game has
	// stalled, and that is shown.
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

// groupAlike groups the paths that have the same pattern. Each group starts with its longest path, and new members are
// compared with that one.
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
	// Ignore one unmatched jump, because a thing may just have been pushed.
	mismatches := loneStills + max(loneJumps-1, 0)
	return mismatches*marksPerMismatch <= marks
}

// nameOf chooses a group's name. It prefers a name from the previous combs, so that labels do not flicker. Otherwise it
// takes the most common name in the group.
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
	// The move at a screen wrap or a turn is unknown, so show the median move there.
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
