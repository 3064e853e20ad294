package native

import (
	"testing"
	"time"
)

func TestSilenceLeavesOutTheWaitForAProcessor(t *testing.T) {
	const looks = 100
	for name, c := range map[string]struct{ betweenLooks, queued, want time.Duration }{
		"an idle machine":           {silencePoll, 0, looks * silencePoll},
		"a busy machine":            {silencePoll, silencePoll * 3 / 4, silencePoll + (looks-1)*silencePoll/4},
		"a stop of our own process": {time.Hour, 0, looks * 2 * silencePoll},
	} {
		var now time.Time
		var queued time.Duration
		s := silence{queueTimes: func() map[string]time.Duration { return map[string]time.Duration{"busy": queued, "asleep": 0} }}
		s.restart(now)
		var length time.Duration
		for range looks {
			now = now.Add(c.betweenLooks)
			queued += c.queued
			length = s.lengthAt(now)
		}
		if length != c.want {
			t.Errorf("%s gives %v, want %v", name, length, c.want)
		}
		s.restart(now)
		if after := s.lengthAt(now); after != 0 {
			t.Errorf("after a frame, %s gives %v", name, after)
		}
	}
}
