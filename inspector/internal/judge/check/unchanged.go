package check

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// A patch must not change the game at 60 Hz. But delta time is 0 in the first frame, so a patched line may be one frame
// late from then on. That changes which random numbers things get, and their draw order. So this file compares short
// moves instead of positions: every move that does not depend on the seed must still happen.

const (
	// moveFrames is the length of one compared move. In 0.2 s, few things change their position in the draw order.
	moveFrames = 12
	// moveTolerance allows for a clock that counts whole milliseconds. Such a clock is 3% off in one 60 Hz frame, and
	// far less over a whole move.
	moveTolerance = 0.01
	// mostChangedPaths is the fraction of the lasting paths that may be missing after the patch. A search does not
	// follow every number in a crowd, so a few are missed.
	mostChangedPaths = 0.02
)

// changeAt60 describes how the patched game differs from the original at 60 Hz. It returns "" if it does not differ. A
// whole number in a text, such as a score, must not gain a fraction.
func (c *checker) changeAt60(ctx context.Context, patched *reference) (string, error) {
	ref := c.reference
	for _, text := range patched.Texts {
		usual := ref.TextOf(text.Key).Values
		hasFraction := func(value float64) bool { return value != math.Trunc(value) }
		if len(usual) > 0 && slices.ContainsFunc(text.Values, hasFraction) && !slices.ContainsFunc(usual, hasFraction) {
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
	// Short-lived things are only partly followed, so for them it is enough that most are unchanged.
	lasting := slices.DeleteFunc(slices.Clone(changed), func(i int) bool { return !ref.lasts(i) })
	switch {
	case float64(len(lasting)) > mostChangedPaths*float64(len(kept)):
		return ref.commonestPlace(lasting).thing(true) + " moves differently", nil
	case len(changed) > len(kept):
		return ref.commonestPlace(changed).thing(true) + " moves differently", nil
	case len(kept) == 0:
		return "nothing moves as it did before", nil
	}
	return "", nil
}

// lasts reports whether a subject is a single thing that moves for much of the watch. It may jump once, as when it
// wraps at the screen's edge.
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

// movesOf lists the first row of each move to compare. It stops where the subject starts to depend on random numbers.
func (ref *reference) movesOf(subject int) (rows []int) {
	until := min(ref.duration, ref.subjects[subject].reference.End())
	for row := ref.changeRow() + slackFrames; row+moveFrames < len(ref.Times) && ref.Times[row+moveFrames] <= until; row += moveFrames {
		rows = append(rows, row)
	}
	return rows
}

// pathsIn splits the subjects in two. A subject is kept if at least half of its moves also happen in another run, in
// any series from the same kind of draw call. Otherwise it is changed.
func (ref *reference) pathsIn(others []probe.Series) (kept, changed []int) {
	byKey := map[string][]probe.Series{}
	for _, s := range others {
		key := probe.KeyAcrossPatches(s.Key)
		byKey[key] = append(byKey[key], s)
	}
	for i, s := range ref.subjects[:len(ref.followed())] {
		if s.seriesKind != fittable {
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

// movesMadeBy counts how many of a subject's moves also happen in one of the other series, and how many do not. A move
// may be up to slackFrames early or late.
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

// lengthOf returns the distance that a number moves. isOneMove is false if it stands still, or if it jumps, as it does
// when another thing takes over its series.
func lengthOf(values []float64) (length float64, isOneMove bool) {
	var longest float64
	for i := 1; i < len(values); i++ {
		step := math.Abs(values[i] - values[i-1])
		length += step
		longest = max(longest, step)
	}
	// Even a thing that falls from rest covers only a sixth of the distance in its last frame, so a third is a jump.
	return length, longest < length/3
}

// largestGap aligns two moves at their starts, and returns the larger of the gaps at their middles and at their ends.
func largestGap(move, other []float64) (gap float64) {
	for i := moveFrames / 2; i < len(move); i += moveFrames / 2 {
		gap = max(gap, math.Abs(move[i]-move[0]-(other[i]-other[0])))
	}
	return gap
}
