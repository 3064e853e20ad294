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

func TestAWaitForTheDisplayBeforeThePresentIsSwapAndNotWork(t *testing.T) {
	const ms = time.Millisecond
	m := &newRing().memory
	f := movingFrame(1)
	f.Drawn = 14 * ms
	f.Pictured = f.Drawn
	f.Swapped = 16 * ms
	f.Ended = f.Swapped
	f.Paused[pauseSwap] = 10 * ms
	f.Pauses[0] = pause{Kind: pauseSwap, Start: ms, Length: 10 * ms}
	report := newTimeline(m, newSteering(m, false), absentPID).add(f).Report

	for _, want := range []loopcore.Watch{{Name: "work_ms", Value: 4}, {Name: "sleep_ms", Value: 0}, {Name: "swap_ms", Value: 12}} {
		if !slices.Contains(report.Watches, want) {
			t.Errorf("%v is not among %v", want, report.Watches)
		}
	}
	if want := (loopcore.Zone{Name: "swap", Start: ms, Length: 10 * ms}); !slices.Contains(report.Zones, want) {
		t.Errorf("%v is not among %v", want, report.Zones)
	}
}

func TestNewPicturesAreNotCountedFromAFewOfAVulkanGamesPictures(t *testing.T) {
	m := &newRing().memory
	live := newTimeline(m, newSteering(m, false), absentPID)
	isCountedAfter := func(index int64, hasPicture bool) bool {
		f := movingFrame(index)
		f.Flags |= frameCallsUnseen
		f.calls = nil
		if !hasPicture {
			f.pixels = nil
		}
		return slices.ContainsFunc(live.add(f).Report.Watches, func(w loopcore.Watch) bool { return w.Name == "new_pictures_per_s" })
	}
	// These frames are more than the second that a watch covers.
	const pictured = 70
	for index := range int64(pictured) {
		isCountedAfter(index, true)
	}
	if !isCountedAfter(pictured, true) {
		t.Error("new pictures are not counted, though each frame has its picture")
	}
	if isCountedAfter(pictured+1, false) {
		t.Error("new pictures are counted, though a frame's picture is unknown")
	}
}
