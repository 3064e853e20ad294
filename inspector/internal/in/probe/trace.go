package probe

import (
	"errors"
	"fmt"
	"math"
	"time"
)

const (
	// MostSeries is the most series that a probe tracks in one run.
	MostSeries = 4000
	// MostRefreshes is six times the refreshes in the longest watch (20 s) on the fastest display (1000 Hz).
	MostRefreshes = 1 << 17
	// Overrun is how far a trace may run past the end of its plan, because its last frame may be long.
	Overrun = 10 * time.Second
	// shortestRefresh is the least time between two refreshes, in seconds: a tenth of the fastest display's period. The
	// judges divide by this time, so it must not be near 0.
	shortestRefresh = 1e-4
)

// CheckSize returns an error if a trace of this size would be too large. Call it before allocating the trace.
func CheckSize(refreshes, series int) error {
	if refreshes > MostRefreshes {
		return fmt.Errorf("it has %d refreshes, over the limit of %d", refreshes, MostRefreshes)
	}
	if series > MostSeries {
		return fmt.Errorf("it has %d drawn numbers, over the limit of %d", series, MostSeries)
	}
	return nil
}

// Check returns an error if the trace cannot be the result of the plan. A probe runs inside the game, so the game can
// corrupt what the probe reports. The judges rely on everything that is checked here.
func (t *Trace) Check(plan Plan) error {
	if err := CheckSize(len(t.Times), len(t.Series)); err != nil {
		return err
	}
	if plan.Follow != nil && len(t.Series) != len(plan.Follow) {
		return fmt.Errorf("it has %d drawn numbers, and %d were asked for", len(t.Series), len(plan.Follow))
	}
	if len(t.Drawn) != len(t.Times) {
		return errors.New("it does not say of each refresh whether it was drawn")
	}
	for _, s := range t.Series {
		if len(s.Values) != len(t.Times) {
			return errors.New("a drawn number does not have one value for each refresh")
		}
	}
	if len(t.Snapshots) > len(plan.SnapshotsAt) {
		return fmt.Errorf("it has %d snapshots, and %d were asked for", len(t.Snapshots), len(plan.SnapshotsAt))
	}
	if t.Trial != nil {
		if err := t.Trial.check(len(t.Times)); err != nil {
			return err
		}
	}
	furthest := (plan.Start + plan.Stall + plan.Watch + Overrun).Seconds()
	for i, at := range t.Times {
		if !(math.Abs(at) <= furthest) { // NaN fails this too.
			return fmt.Errorf("it has a refresh at %g s, outside the run", at)
		}
		if i > 0 && at-t.Times[i-1] < shortestRefresh {
			return errors.New("its timestamps do not increase")
		}
	}
	return nil
}
