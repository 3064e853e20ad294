package check

import (
	"context"
	"errors"
	"fmt"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// judgeWithRetrials plays a display again with no lead-in, if something is off or in doubt there. An engine
// that takes its dt from its last frames is misled by the change of display, and a player never has one.
func (c *checker) judgeWithRetrials(ctx context.Context, ref *reference, runs []run) ([]Display, error) {
	displays := ref.judge(runs...)
	var isChanged bool
	// Once a faster display has cleared nothing, the other faster ones are spared, and likewise the slower.
	isHopeless := map[bool]bool{}
	for n, d := range displays {
		isFaster := d.Refresh > probe.ReferenceRate
		unclear := ref.subjectsBut(func(i int) bool { return ref.subjects[i].nature != fittable || alike(d.speeds[i], 1) })
		isInDoubt := d.Refresh == furthestRate(c.options.Displays) && (d.hasSettled || len(unclear) > 0)
		isWrong := d.isOff() || len(d.speeds) == 0
		if isHopeless[isFaster] || !isWrong && !isInDoubt {
			continue
		}
		again := runs[n]
		plan := probe.Plan{Refresh: d.Refresh, HasNoLeadIn: true, Watch: c.duration, Follow: ref.followed()}
		trace, err := c.play(ctx, fmt.Sprintf("%g Hz again", d.Refresh), plan)
		if _, isUndecided := errors.AsType[probe.Undecided](err); isUndecided {
			continue // It clears nothing, as when a click comes before its button does.
		}
		if err != nil {
			return nil, err
		}
		again.Trace = trace
		runs[n].fromStart = new(ref.withTrails(again))
		clears := len(eachFitted(samePathFromStart)(ref, runs[n], unclear)) > 0
		isHopeless[isFaster] = d.isOff() && !clears
		isChanged = isChanged || clears || d.hasSettled
	}
	if isChanged {
		displays = ref.judge(runs...)
	}
	return displays, nil
}
