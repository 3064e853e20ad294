package remote

import (
	"sync"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// mostMissedHeartbeats is how many heartbeats the inspector may miss before a game that it paused resumes.
const mostMissedHeartbeats = 10

// steering passes an inspector's commands to the game. If the inspector goes silent, steering undoes the
// inspector's pause and breakpoints.
type steering struct {
	target loopcore.Target

	mu               sync.Mutex
	breakpoints      *loopcore.Command // The inspector set these last.
	missedHeartbeats int
}

// handleMessage is called for each message from the inspector. c is nil for a message that is not a command. If the
// inspector had gone silent, its breakpoints are set again.
func (s *steering) handleMessage(c *loopcore.Command) {
	s.mu.Lock()
	defer s.mu.Unlock()
	wasReleased := s.missedHeartbeats >= mostMissedHeartbeats
	s.missedHeartbeats = 0
	if wasReleased && s.breakpoints != nil {
		s.target.Send(*s.breakpoints)
	}
	if c == nil {
		return
	}
	c.Guest = true
	if c.Op == loopcore.Break {
		s.breakpoints = c
	}
	s.target.Send(*c)
}

// watchForSilence counts missed heartbeats. It counts the ticker's ticks instead of elapsed time. So if
// the game itself is suspended, as by a debugger, the inspector is not blamed for the silence.
func (s *steering) watchForSilence(stop <-chan struct{}) {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for {
		select {
		case <-stop:
			return
		case <-ticker.C:
			s.missHeartbeat()
		}
	}
}

func (s *steering) missHeartbeat() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.missedHeartbeats++
	if s.missedHeartbeats == mostMissedHeartbeats {
		s.target.Send(loopcore.Command{Op: loopcore.Release})
	}
}
