package native

import (
	"slices"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/loopcore"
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

	watches := live.add(movingFrame(2)).Report.Watches
	if !slices.Contains(watches, loopcore.Watch{Name: motion.PictureWatch, Value: 30}) {
		t.Errorf("the picture's time is not among %v", watches)
	}
	if slices.ContainsFunc(watches, func(w loopcore.Watch) bool { return w.Name == motion.WaitedWatch }) {
		t.Errorf("the game is said to have waited: %v", watches)
	}
}

// keptFrames is an observer that keeps a run's frames.
type keptFrames struct{ frames []loopcore.Frame }

func (*keptFrames) StartRun(string)          {}
func (*keptFrames) CutOff()                  {}
func (k *keptFrames) Add(r *loopcore.Report) { k.frames = append(k.frames, r.Frame) }

func TestFramesThatFoundNoRoomAreCounted(t *testing.T) {
	var kept keptFrames
	r := newRelay(&newRing().memory, movingFrame(1), LiveOptions{Command: []string{"game"}}, nil)
	game, err := source.Attach(func(link source.Link) (source.Launcher, error) {
		r.feed = link.OpenFeed(r.name, r.steering.abilities(), r.steering.status())
		return nil, nil
	}, &kept)
	if err != nil {
		t.Fatal(err)
	}
	defer game.Close()
	for _, index := range []int64{3, 4, 8} {
		if err := r.add(movingFrame(index)); err != nil {
			t.Fatal(err)
		}
	}
	r.finish()
	var missed []int64
	for _, f := range kept.frames {
		missed = append(missed, f.Missed)
	}
	if !slices.Equal(missed, []int64{0, 0, 3}) || kept.frames[2].Flags&loopcore.Gap == 0 {
		t.Errorf("the frames are %+v", kept.frames)
	}
}
