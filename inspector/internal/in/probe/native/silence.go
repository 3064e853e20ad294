package native

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// silencePoll is how often we check the threads of a game that is not drawing. A check takes about a millisecond. A
// much longer gap between two checks means that loopscope itself was not running.
const silencePoll = 50 * time.Millisecond

// silence measures how long a game has gone without a frame. It excludes the time that the game waited for a CPU, so a
// busy machine is not mistaken for a hang.
type silence struct {
	// queueTimes returns, for each of the game's threads, the total time that it has waited for a CPU.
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
	if passed < silencePoll {
		return s.length
	}
	queued := s.queueTimes()
	var longestWait time.Duration
	for thread, total := range queued {
		if before, ok := s.lastQueued[thread]; ok {
			longestWait = max(longestWait, total-before)
		}
	}
	// The kernel counts a wait only when it is over, so longestWait may exceed the time since the last check.
	s.length = max(s.length+min(passed, 2*silencePoll)-longestWait, 0)
	s.lastLook = now
	s.lastQueued = queued
	return s.length
}

// queueTimesOf returns how long each thread of the processes has waited for a CPU. The map is empty if the kernel does
// not count that.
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
