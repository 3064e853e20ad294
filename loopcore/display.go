package loopcore

import "time"

// This file models how a finished frame reaches the screen, through the swap chain and the display.
// docs/latency.md lists the platform documents that the model follows.

// Sync is how a finished frame reaches the display.
type Sync string

// The ways to sync.
const (
	VSync   Sync = "vsync" // at a refresh, after any frames queued before it
	SyncOff Sync = "off"   // at once, in the middle of a refresh, which tears
	VRR     Sync = "vrr"   // the display waits for the frame, up to its highest rate
)

// longestQueue is the most frames that may wait for the display. It is Direct3D's default, and longer queues are unusual.
const longestQueue = 3

// swapChain holds the times at which the latest frames reach the screen, newest first.
type swapChain [longestQueue]time.Duration

// sync returns the sync mode in effect. A loop that was written for a browser's requestAnimationFrame always has vsync.
func (s *state) sync() Sync {
	if s.kind.OwnCap {
		return VSync
	}
	return s.settings.Sync
}

// startRate returns the refresh rate if frames can start only at a refresh, and 0 if they can start at any
// time. With vsync and a queue of one frame, the game is blocked until the refresh that shows the queued
// frame.
func (s *state) startRate() float64 {
	switch {
	case s.kind.OwnCap && s.settings.Refresh == 0:
		return browserRate
	case s.kind.OwnCap, s.sync() == VSync && s.settings.Queue <= 1:
		return s.settings.Refresh
	}
	return 0
}

// queueHasRoomAt is when the queue has room for one more frame.
func (s *state) queueHasRoomAt() time.Duration {
	if s.settings.Refresh == 0 || s.sync() == SyncOff {
		return 0
	}
	return s.swapChain[max(s.settings.Queue, 1)-1]
}

// emptyQueue forgets the queued frames. After a change of settings, the latency is then the same as in a
// run that started with the new settings.
func (s *state) emptyQueue() {
	s.swapChain = swapChain{}
	s.last.OnScreen = 0
}

// present computes when the modelled display shows a finished frame.
func (s *state) present(f *Frame) {
	rate := s.settings.Refresh
	if rate == 0 {
		return
	}
	onScreen := s.workEnd
	before := s.swapChain[0]
	switch s.sync() {
	case SyncOff:
		scanStart := timeOfNth(firstRefreshFrom(onScreen+1, rate)-1, rate)
		f.Tear = (onScreen - scanStart).Seconds() * rate
	case VRR:
		onScreen = max(onScreen, before+timeOfNth(1, rate))
	default:
		// A frame cannot be shown at the refresh at which it started, and each refresh shows at most one new frame.
		onScreen = timeOfNth(firstRefreshFrom(max(onScreen, f.Display+1, before+1), rate), rate)
	}
	copy(s.swapChain[1:], s.swapChain[:])
	s.swapChain[0] = onScreen
	if s.settings.Queue > 0 || s.sync() == SyncOff {
		f.OnScreen = onScreen
	}
}
