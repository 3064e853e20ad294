package remote

import (
	"sync"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// patience is how many heartbeats an inspector may miss before a paused game goes on.
const patience = 10

// steering passes an inspector's commands to the game, and lets the game go
// when the inspector is silent or gone.
type steering struct {
	target loopcore.Target

	mu               sync.Mutex
	breakpoints      *loopcore.Command // The inspector set these last.
	missedHeartbeats int
}

// hear takes each message from the inspector. The command may be nil.
func (s *steering) hear(c *loopcore.Command) {
	s.mu.Lock()
	defer s.mu.Unlock()
	wasReleased := s.missedHeartbeats >= patience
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

// watchForSilence counts ticks, not time, since the game itself may be the one
// that was stopped, by a debugger for instance.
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
	if s.missedHeartbeats == patience {
		s.target.Send(loopcore.Command{Op: loopcore.Release})
	}
}
