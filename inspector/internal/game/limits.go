package game

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
)

// These are in Hz. A slower display gives too few frames to fit, and the refresh setting ends at the faster.
const (
	SlowestDisplay = 15
	FastestDisplay = 1000
)

const (
	// longestWatch bounds the memory: every refresh of it is kept, for thousands of series.
	longestWatch = 20 * time.Second
	// A sound page takes a quarter of a second to answer, and a timeout of hours is a slip of the unit.
	shortestTimeout, longestTimeout = time.Second, time.Hour
)

// Validate finds a value that is out of range. Its error starts with the name that the flags and the project file share.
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
