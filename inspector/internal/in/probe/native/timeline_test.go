package native

import (
	"slices"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
)

func TestASlowPictureIsToldAsOursAndNotAsTheGamesWait(t *testing.T) {
	const cost = 30 * time.Millisecond
	m := &newRing().memory
	live := newTimeline(m, newSteering(m, false), absentPID)
	pictured := movingFrame(1)
	pictured.Pictured += cost
	pictured.Swapped += cost
	pictured.Ended += cost
	live.add(pictured)

	watches := live.add(movingFrame(2)).frame.Watches
	if !slices.Contains(watches, watch{Name: motion.PictureWatch, Value: 30}) {
		t.Errorf("the picture's time is not among %v", watches)
	}
	if slices.ContainsFunc(watches, func(w watch) bool { return w.Name == motion.WaitedWatch }) {
		t.Errorf("the game is said to have waited: %v", watches)
	}
}
