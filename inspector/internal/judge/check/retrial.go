package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// judgeWithRetrials plays a display again with no lead-in, if something is off or in doubt there. An engine
// that takes its dt from its last frames is misled by the change of display, and a player never has one.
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

// retry takes the displays on one side of the reference. Once one of them has cleared nothing, the others are spared.
func (c *checker) retry(ctx context.Context, ref *reference, runs []run, displays []Display) (isChanged bool, err error) {
	for n, d := range displays {
		unclear := ref.subjectsBut(func(i int) bool { return ref.subjects[i].nature != fittable || alike(d.speeds[i], 1) })
		isInDoubt := d.Refresh == furthestRate(c.options.Displays) && (d.hasSettled || len(unclear) > 0)
		if isWrong := d.isOff() || len(d.speeds) == 0; !isWrong && !isInDoubt {
			continue
		}
		if d.isOff() && !d.hasSettled && !slices.ContainsFunc(unclear, func(i int) bool { return !ref.isTiedToTheEnd(i, runs[n]) }) {
			break
		}
		again := runs[n]
		plan := probe.Plan{Refresh: d.Refresh, HasNoLeadIn: true, Watch: c.duration, Follow: ref.followed()}
		trace, err := c.play(ctx, fmt.Sprintf("%g Hz again", d.Refresh), plan)
		if _, isUndecided := errors.AsType[probe.Undecided](err); isUndecided {
			continue // It clears nothing, as when a click comes before its button does.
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

// isTiedToTheEnd reports whether a subject is in the same place in each frame as at 60 Hz, for longer than an engine remembers its frames.
func (ref *reference) isTiedToTheEnd(subject int, r run) bool {
	usual, there := ref.Series[subject].Values[ref.changeRow():], r.Series[subject].Values[r.changeRow():]
	frames := min(len(usual), len(there))
	return frames > longestHistory && slices.EqualFunc(usual[:frames], there[:frames], sameValue)
}
