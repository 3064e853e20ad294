package loopcore

import (
	"testing"
	"time"
)

// An engine's first call has no interval, and its first frames load or hurry.
func TestACapAtTheEnginesRateSkipsNoFrame(t *testing.T) {
	var engine intervalTracker
	var limit frameCap
	var last time.Duration
	for n := range int64(240) {
		now := max(timeOfNth(n, 60)+noise(1, n, 500*time.Microsecond), 0)
		engine.note(now - last)
		if !limit.admit(chance{read: now, slack: engine.usual() / 2}, 60, last) && n > 0 {
			t.Errorf("frame %d was skipped", n)
		}
		last = now
	}
}

func TestSettingsFromBeforeSyncExistedStillMakeALoop(t *testing.T) {
	settings := Defaults()
	settings.Sync = ""
	loop, err := New(UpdateFunc(func(float64) {}), settings)
	if err != nil || loop.Status().Settings.Sync != VSync {
		t.Fatal(err)
	}
}
