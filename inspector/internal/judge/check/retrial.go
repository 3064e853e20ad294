package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// judgeWithRetrials plays a display again with no lead-in, if something is off there, or was at first. An engine
// that takes its dt from its last frames is misled by the change of display, and a player never has one.
func (c *checker) judgeWithRetrials(ctx context.Context, ref *reference, runs []run) ([]Display, error) {
	displays := ref.judge(runs...)
	var isChanged bool
	// Once a faster display has cleared nothing, the other faster ones are spared, and likewise the slower.
	isHopeless := map[bool]bool{}
	for n, d := range displays {
		isFaster := d.Refresh > probe.ReferenceRate
		mayTrail := d.hasSettled && d.Refresh == furthestRate(c.options.Displays)
		if !mayTrail && (!d.isOff() || isHopeless[isFaster]) {
			continue
		}
		again := runs[n]
		plan := probe.Plan{Refresh: d.Refresh, HasNoLeadIn: true, Watch: c.options.Duration, Follow: ref.followed()}
		trace, err := c.play(ctx, fmt.Sprintf("%g Hz again", d.Refresh), plan)
		if _, isUndecided := errors.AsType[probe.Undecided](err); isUndecided {
			continue // It clears nothing, as when a click comes before its button does.
		}
		if err != nil {
			return nil, err
		}
		again.Trace = trace
		runs[n].fromStart = new(ref.withThreads(again))
		clears := ref.clearsAny(d, runs[n])
		isHopeless[isFaster] = !clears
		isChanged = isChanged || clears || mayTrail
	}
	if isChanged {
		displays = ref.judge(runs...)
	}
	return displays, nil
}

// clearsAny reports whether a subject that is off on a display keeps to its path there, when it has no lead-in.
func (ref *reference) clearsAny(d Display, r run) bool {
	return slices.ContainsFunc(d.offGroups(), func(g Group) bool { return len(eachFitted(samePathFromStart)(ref, r, g.members)) > 0 })
}
