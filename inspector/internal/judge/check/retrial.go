package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// judgeWithRetrials judges the runs, and plays a display again with no lead-in if it looks wrong or unclear. An engine
// that averages delta time over its last frames is misled when the refresh rate changes in mid-run. That never happens
// to a real player, so it must not count as a fault.
func (c *checker) judgeWithRetrials(ctx context.Context, ref *reference, runs []run) ([]Display, error) {
	displays := ref.judge(runs...)
	slower := slices.Index(c.options.Displays, probe.ReferenceRate)
	var isSlowerChanged, isFasterChanged bool
	sides := c.options.newGroup()
	sides.Go(func() (err error) {
		isSlowerChanged, err = c.retry(ctx, ref, runs[:slower], displays[:slower])
		return err
	})
	sides.Go(func() (err error) {
		isFasterChanged, err = c.retry(ctx, ref, runs[slower:], displays[slower:])
		return err
	})
	if err := sides.Wait(); err != nil {
		return nil, err
	}
	if isSlowerChanged || isFasterChanged {
		displays = ref.judge(runs...)
	}
	return displays, nil
}

// retry replays the doubtful displays on one side of 60 Hz with no lead-in, and stores each new run in fromStart. It
// stops as soon as one display proves to be really wrong, to save time. isChanged means that the runs must be judged
// again.
func (c *checker) retry(ctx context.Context, ref *reference, runs []run, displays []Display) (isChanged bool, err error) {
	for n, d := range displays {
		unclear := ref.subjectsBut(func(i int) bool { return ref.subjects[i].seriesKind != fittable || alike(d.speeds[i], 1) })
		isInDoubt := d.Refresh == furthestRate(c.options.Displays) && (d.hasSettled || len(unclear) > 0)
		if isWrong := d.isOff() || len(d.speeds) == 0; !isWrong && !isInDoubt {
			continue
		}
		if d.isOff() && !d.hasSettled && !slices.ContainsFunc(unclear, func(i int) bool { return !ref.matchesEveryFrame(i, runs[n]) }) {
			break
		}
		again := runs[n]
		plan := probe.Plan{Refresh: d.Refresh, HasNoLeadIn: true, Watch: c.duration, Follow: ref.followed()}
		trace, err := c.play(ctx, fmt.Sprintf("%g Hz again", d.Refresh), plan)
		if _, isUndecided := errors.AsType[probe.Undecided](err); isUndecided {
			continue // This run shows nothing. For example, a click came before its button appeared.
		}
		if err != nil {
			return false, err
		}
		again.Trace = trace
		runs[n].fromStart = new(ref.withTrails(again))
		clears := len(eachFitted(samePathFromStart)(ref, runs[n], unclear)) > 0
		isChanged = isChanged || clears || d.hasSettled
		if d.isOff() && !clears {
			break
		}
	}
	return isChanged, nil
}

// matchesEveryFrame reports whether a subject has the same value in every frame as at 60 Hz, for more than
// longestHistory frames. Delta time smoothing cannot explain such a long match.
func (ref *reference) matchesEveryFrame(subject int, r run) bool {
	usual, there := ref.Series[subject].Values[ref.changeRow():], r.Series[subject].Values[r.changeRow():]
	frames := min(len(usual), len(there))
	return frames > longestHistory && slices.EqualFunc(usual[:frames], there[:frames], sameValue)
}
