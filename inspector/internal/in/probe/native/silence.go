package native

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// silenceLook is how often a silent game's threads are looked at, which takes a millisecond or so.
// A longer gap between two looks means that we were not running ourselves.
const silenceLook = 50 * time.Millisecond

// silence measures how long a game has gone without a frame. It leaves out the time
// that the game was kept waiting for a processor, so a busy machine makes no hang.
type silence struct {
	// queueTimes gives each of the game's threads, with all the time that it has waited for a processor.
	queueTimes func() map[string]time.Duration

	length     time.Duration
	lastLook   time.Time
	lastQueued map[string]time.Duration
}

func (s *silence) restart(now time.Time) {
	*s = silence{queueTimes: s.queueTimes, lastLook: now}
}

func (s *silence) lengthAt(now time.Time) time.Duration {
	passed := now.Sub(s.lastLook)
	if passed < silenceLook {
		return s.length
	}
	queued := s.queueTimes()
	var longestWait time.Duration
	for thread, total := range queued {
		if before, ok := s.lastQueued[thread]; ok {
			longestWait = max(longestWait, total-before)
		}
	}
	// The system counts a wait only as it ends, so one may be longer than the time since the last look.
	s.length = max(s.length+min(passed, 2*silenceLook)-longestWait, 0)
	s.lastLook = now
	s.lastQueued = queued
	return s.length
}

// queueTimesOf returns none on a system that does not count them.
func queueTimesOf(pids []int) map[string]time.Duration {
	times := map[string]time.Duration{}
	for _, pid := range pids {
		paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid)) // The pattern is well formed.
		for _, path := range paths {
			data, _ := os.ReadFile(path) // The thread may have just ended.
			var running, queued time.Duration
			if _, err := fmt.Sscan(string(data), &running, &queued); err == nil {
				times[path] = queued
			}
		}
	}
	return times
}
