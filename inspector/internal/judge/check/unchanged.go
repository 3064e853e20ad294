package check

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// A patch must leave the game as it was at 60 Hz. But a game's first frame has no time, so a patched line
// may be a frame late ever after. That gives other random numbers, and other places in a list. So moves are
// compared, and not places: each move that the game makes whatever its seed must still be made.

const (
	// moveFrames is how long a move is. In a fifth of a second, few things change their place in a list.
	moveFrames = 12
	// moveTolerance allows for a clock in whole ms, which is 3% off in one frame at 60 Hz, and far less over a move.
	moveTolerance = 0.01
	// mostChangedPaths is the share of the paths that may be lost, as a search does not follow every number of a crowd.
	mostChangedPaths = 0.02
)

// changeAt60 says how the same play at 60 Hz differs with a patch. It is empty if it does not.
func (c *checker) changeAt60(ctx context.Context, patched *reference) (string, error) {
	ref := c.reference
	for _, text := range patched.Texts {
		usual := ref.TextOf(text.Key).Values
		isBroken := func(value float64) bool { return value != math.Trunc(value) }
		if len(usual) > 0 && slices.ContainsFunc(text.Values, isBroken) && !slices.ContainsFunc(usual, isBroken) {
			return fmt.Sprintf("the number in %q is no longer whole", text.Label), nil
		}
	}
	kept, changed := ref.pathsIn(slices.Concat(patched.found.Series, patched.Series))
	if len(changed) > 0 {
		duration := c.duration
		otherSeed, err := c.play(ctx, "60 Hz again", probe.Plan{Refresh: probe.ReferenceRate, Search: duration, Watch: duration + probe.Lead, HasOtherSeed: true})
		if _, isUndecided := errors.AsType[probe.Undecided](err); err != nil && !isUndecided {
			return "", err
		}
		_, byChance := ref.pathsIn(otherSeed.Series)
		changed = slices.DeleteFunc(changed, func(i int) bool { return err == nil && slices.Contains(byChance, i) })
	}
	// Things that come and go are followed only in part, so of those it is enough that most are as they were.
	lasting := slices.DeleteFunc(slices.Clone(changed), func(i int) bool { return !ref.lasts(i) })
	switch {
	case float64(len(lasting)) > mostChangedPaths*float64(len(kept)):
		return ref.commonestPlace(lasting).thing(true) + " moves otherwise", nil
	case len(changed) > len(kept):
		return ref.commonestPlace(changed).thing(true) + " moves otherwise", nil
	case len(kept) == 0:
		return "nothing is seen to move as it did", nil
	}
	return "", nil
}

// lasts reports whether a subject is one thing that moves for much of the watch. It may leap once, as at the screen's edge.
func (ref *reference) lasts(subject int) bool {
	var moves, leaps int
	for _, row := range ref.movesOf(subject) {
		length, isOneMove := lengthOf(ref.subjects[subject].Values[row : row+moveFrames+1])
		if isOneMove {
			moves++
		} else if length != 0 {
			leaps++
		}
	}
	return moves >= leastChanges && leaps <= 1
}

// movesOf lists the rows at which a subject's moves start, while chance has no part in it.
func (ref *reference) movesOf(subject int) (rows []int) {
	until := min(ref.duration, ref.subjects[subject].reference.End())
	for row := ref.changeRow() + slackFrames; row+moveFrames < len(ref.Times) && ref.Times[row+moveFrames] <= until; row += moveFrames {
		rows = append(rows, row)
	}
	return rows
}

// pathsIn sorts the subjects by whether most of their moves are made in another run, by something that is drawn in the same way.
func (ref *reference) pathsIn(others []probe.Series) (kept, changed []int) {
	byKey := map[string][]probe.Series{}
	for _, s := range others {
		key := probe.KeyAcrossPatches(s.Key)
		byKey[key] = append(byKey[key], s)
	}
	for i, s := range ref.subjects[:len(ref.followed())] {
		if s.nature != fittable {
			continue
		}
		made, missed := ref.movesMadeBy(i, byKey[probe.KeyAcrossPatches(s.Key)])
		if missed > made {
			changed = append(changed, i)
		} else if made > 0 {
			kept = append(kept, i)
		}
	}
	return kept, changed
}

// movesMadeBy counts the moves of a subject that one of some other series makes too, up to a few frames early or late, and those that none does.
func (ref *reference) movesMadeBy(subject int, others []probe.Series) (made, missed int) {
	for _, row := range ref.movesOf(subject) {
		move := ref.subjects[subject].Values[row : row+moveFrames+1]
		length, isOneMove := lengthOf(move)
		if !isOneMove {
			continue
		}
		makesIt := func(other probe.Series) bool {
			for from := row - slackFrames; from <= row+slackFrames && from+moveFrames < len(other.Values); from++ {
				if largestGap(move, other.Values[from:]) <= moveTolerance*length {
					return true
				}
			}
			return false
		}
		if slices.ContainsFunc(others, makesIt) {
			made++
		} else {
			missed++
		}
	}
	return made, missed
}

// lengthOf is how far a number goes. It is false for one that stands still, or that leaps, as it does when another thing takes its place.
func lengthOf(values []float64) (length float64, isOneMove bool) {
	var longest float64
	for i := 1; i < len(values); i++ {
		step := math.Abs(values[i] - values[i-1])
		length += step
		longest = max(longest, step)
	}
	// A thing that falls from rest makes a sixth of its way in the last frame.
	return length, longest < length/3
}

// largestGap lays two moves over each other from their starts, and compares their middles and their ends.
func largestGap(move, other []float64) (gap float64) {
	for i := moveFrames / 2; i < len(move); i += moveFrames / 2 {
		gap = max(gap, math.Abs(move[i]-move[0]-(other[i]-other[0])))
	}
	return gap
}
