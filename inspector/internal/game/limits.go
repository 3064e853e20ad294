package game

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
)

// These limit the refresh rates, in Hz. A slower display draws too few frames to fit a speed. The upper limit is the
// same as for the refresh setting.
const (
	SlowestDisplay = 15
	FastestDisplay = 1000
)

const (
	// longestWatch limits memory use: a value is kept for every refresh, for thousands of series.
	longestWatch = 20 * time.Second
	// A healthy page can take 0.25 s to answer, so a shorter timeout is unsafe. A timeout of hours is probably a
	// mistake in the unit.
	shortestTimeout, longestTimeout = time.Second, time.Hour
)

// Validate returns an error if a value is out of range. The error starts with the value's name, which is the same for
// the flag and for the key in loopscope.toml.
func (p Play) Validate() error {
	switch {
	case slices.ContainsFunc(p.Displays, func(rate float64) bool { return !(rate >= SlowestDisplay && rate <= FastestDisplay) }):
		return fmt.Errorf("displays takes rates from %d to %d Hz", SlowestDisplay, FastestDisplay)
	case !slices.ContainsFunc(p.Displays, func(rate float64) bool { return rate != probe.ReferenceRate }):
		return errors.New("displays needs a rate to compare with 60 Hz, which is always played")
	case p.Duration < check.LeastDuration || p.Duration > longestWatch:
		return fmt.Errorf("duration %v is out of range; use %v to %v", p.Duration, check.LeastDuration, longestWatch)
	case p.Start > probe.LongestPlay:
		return fmt.Errorf("start %v is out of range; use at most %v", p.Start, probe.LongestPlay)
	case p.Until > probe.LongestPlay:
		return fmt.Errorf("until %v is out of range; use at most %v", p.Until, probe.LongestPlay)
	case p.Timeout < shortestTimeout || p.Timeout > longestTimeout:
		return fmt.Errorf("timeout %v is out of range; use %v to %v", p.Timeout, shortestTimeout, longestTimeout)
	}
	return nil
}
