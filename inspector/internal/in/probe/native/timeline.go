package native

import (
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/loopcore"
)

// liveLimits are the tracker's limits in a live run. They allow as many series as judder is measured from.
var liveLimits = limits{series: 64, inBlock: 24}

const (
	// framesToTakeEffect is how many frames a new setting takes to show. The probe sees it a frame or two after we
	// write it, and a frame's interval is the length of the previous frame.
	framesToTakeEffect = 3
	// recentSpan is the game time over which the watches, such as work_ms, are averaged.
	recentSpan = time.Second
	// A series that has not changed for stillSpan is dropped, to make room for another.
	stillSpan = time.Second
	// A screenshot that takes longer than slowPicture is reported in a watch, so that it is not mistaken for a hitch in
	// the game.
	slowPicture = 4 * time.Millisecond
	// Screenshots are spaced out to take at most 1/pictureShare of the game's time.
	pictureShare = 50
	// Screenshots are taken in every frame only if each costs less than cheapPicture.
	cheapPicture = 2 * time.Millisecond
)

// frameCost says where one frame's time went.
type frameCost struct {
	length, work, sleep, swap                time.Duration
	isNew, mayHaveChangedUnseen, isAtOwnPace bool
}

// timeline converts the probe's frames of a live process into the inspector's reports. Fields that the probe cannot
// know, such as update counts, stay 0.
type timeline struct {
	control  *control
	steering *steering
	tracker  *tracker

	last           header
	time, gameTime time.Duration
	changes        int
	changedUntil   int64 // Frames before this one may have either the old settings or the new.

	recent []frameCost
	total  frameCost // This is the sum of the times in recent.

	pictureDue  time.Time
	isRequested bool
}

func newTimeline(m *memory, s *steering, pid int64) *timeline {
	if m.pictures.Load() == picturesAlways {
		m.pictures.Store(picturesOnRequest)
	}
	return &timeline{control: m.control, steering: s, tracker: newTracker(newOriginCache(pid, nil), m.hookName, liveLimits)}
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func (t *timeline) add(f *frame) source.FedFrame {
	// A frame's interval is the length of the frame before it.
	slow := float64(t.last.SlowMillionths) / million
	if t.last.Index == 0 {
		slow = 1
	}
	interval := time.Duration(float64(t.last.Ended) * slow)
	t.time += interval
	t.gameTime += t.last.Ended

	t.tracker.add(f, t.gameTime)
	t.tracker.dropStill(stillSpan)
	t.tracker.search()
	cost := t.remember(f)
	fed := source.FedFrame{Sample: t.sample(f), Picture: t.picture(f)}
	fed.Report = &loopcore.Report{
		Frame: loopcore.Frame{
			Index: f.Index, Time: t.time, Display: t.time, Interval: interval, FPS: t.steering.fps, Slow: slow, Flags: t.flags(f),
		},
		Zones: zonesOf(f, !t.steering.isGo), Watches: t.watches(),
	}
	if !t.steering.isGo {
		fed.Report.Render = cost.work
	}
	t.last = f.header
	return fed
}

func (t *timeline) flags(f *frame) loopcore.Flags {
	flags := loopcore.OwnLoop
	if f.has(frameStepped) {
		flags |= loopcore.Stepped
	}
	if t.changes != t.steering.changes || t.steering.isReadingOldFrames() {
		t.changes = t.steering.changes
		t.changedUntil = f.Index + framesToTakeEffect
	}
	if f.Index < t.changedUntil {
		flags |= loopcore.Changed
	}
	return flags
}

func (t *timeline) remember(f *frame) frameCost {
	sleep := f.Paused[pauseSleep] + f.Paused[pauseWait]
	earlySwap := f.Paused[pauseSwap]
	s := frameCost{
		length: f.Ended, work: max(f.Drawn-sleep-earlySwap, 0), sleep: sleep, swap: earlySwap + f.Swapped - f.Pictured,
		isNew: t.tracker.changed(), isAtOwnPace: t.steering.isUntouched(),
	}
	s.mayHaveChangedUnseen = !s.isNew && f.has(frameCutShort|frameCallsUnseen) && !t.tracker.pictures.isFresh
	t.recent = append(t.recent, s)
	t.total.add(s, 1)
	for len(t.recent) > 1 && t.total.length-t.recent[0].length >= recentSpan {
		t.total.add(t.recent[0], -1)
		t.recent = t.recent[1:]
	}
	// Tell the probe the game's normal frame time. A stepped or slowed game gets that as its delta time.
	const framesBetweenEstimates = 8
	if s.isAtOwnPace && (f.Index < graceFrames || f.Index%framesBetweenEstimates == 0) {
		t.shareUsualPeriod()
	}
	return s
}

func (s *frameCost) add(other frameCost, sign time.Duration) {
	s.length += sign * other.length
	s.work += sign * other.work
	s.sleep += sign * other.sleep
	s.swap += sign * other.swap
}

func (t *timeline) shareUsualPeriod() {
	// This many frames give a steady median, and are cheap to sort.
	const mostFrames = 61
	var lengths []float64
	for _, s := range t.recent[max(len(t.recent)-mostFrames, 0):] {
		if s.isAtOwnPace {
			lengths = append(lengths, float64(s.length))
		}
	}
	t.control.usualPeriod.Store(int64(quantile.Median(lengths)))
}

// newPictures returns how many frames per second drew something new. The rate is unknown if a recent frame may have
// changed something that the probe cannot see.
func (t *timeline) newPictures() (perSecond float64, known bool) {
	var count float64
	for _, s := range t.recent {
		if s.mayHaveChangedUnseen {
			return 0, false
		}
		if s.isNew {
			count++
		}
	}
	known = t.total.length > 0 && (count > 0 || t.tracker.pictures.isFresh)
	return count / t.total.length.Seconds(), known
}

func (t *timeline) watches() (watches []loopcore.Watch) {
	add := func(name string, value float64) {
		watches = append(watches, loopcore.Watch{Name: name, Value: math.Round(value*100) / 100})
	}
	frames := float64(len(t.recent))
	if !t.steering.isGo {
		add("work_ms", milliseconds(t.total.work)/frames)
		add("sleep_ms", milliseconds(t.total.sleep)/frames)
	}
	add("swap_ms", milliseconds(t.total.swap)/frames)
	if perSecond, known := t.newPictures(); known {
		add("new_pictures_per_s", perSecond)
	}
	if cost := t.last.Pictured - t.last.Drawn; cost > slowPicture {
		add(motion.PictureWatch, milliseconds(cost))
	}
	return watches
}

func (t *timeline) sample(f *frame) motion.Sample {
	sample := motion.Sample{Frame: f.Index}
	for _, s := range t.tracker.tracked {
		if !math.IsNaN(s.value) && s.Key != brightnessKey && !t.tracker.mayBeClock(s) {
			sample.IDs = append(sample.IDs, s.number)
			sample.Values = append(sample.Values, s.value)
		}
	}
	return sample
}

// picture returns the frame's screenshot as a JPEG if one is due, or else nil. One is due every source.PictureInterval,
// and whenever the game stops. If one is due and the frame has none, picture asks the probe for it.
func (t *timeline) picture(f *frame) []byte {
	isDue := !time.Now().Before(t.pictureDue)
	if len(f.pixels) == 0 {
		if isDue && !t.isRequested {
			t.isRequested = true
			t.control.pictureRequests.Add(1)
		}
		return nil
	}
	if !isDue && !f.has(frameStopped) {
		return nil
	}
	cost := f.Pictured - f.Drawn
	// A slow screenshot delays the next one. Limit that delay, because the first screenshot is slow while the driver
	// warms up.
	const longestWait = 2 * time.Second
	t.pictureDue = time.Now().Add(min(max(source.PictureInterval, pictureShare*cost), longestWait))
	t.isRequested = false
	t.choosePictureMode(cost)
	return smallJPEG(f)
}

// choosePictureMode decides whether the probe takes a screenshot in every frame. It does so only if screenshots are
// cheap, and they show motion that the draw calls do not.
func (t *timeline) choosePictureMode(cost time.Duration) {
	callsMove := slices.ContainsFunc(t.tracker.tracked, func(s *series) bool { return s.block.function != "" && !t.tracker.mayBeClock(s) })
	picturesMove := t.tracker.pictures.changed || len(t.tracker.tracked) > 0
	if !callsMove && picturesMove && cost < cheapPicture && t.gameTime > stillSpan/2 {
		t.control.pictures.Store(picturesAlways)
	} else {
		t.control.pictures.Store(picturesOnRequest)
	}
}

func zonesOf(f *frame, seesSleep bool) (zones []loopcore.Zone) {
	var end time.Duration
	until := func(name string, to time.Duration) {
		// A shorter zone is only the overhead between two readings of the clock.
		const shortest = 5 * time.Microsecond
		if to-end >= shortest {
			zones = append(zones, loopcore.Zone{Name: name, Start: end, Length: to - end})
		}
		end = max(end, to)
	}
	work := "work"
	if !seesSleep {
		work = "work or sleep"
	}
	for _, p := range f.Pauses[:f.PauseCount] {
		until(work, p.Start)
		name := "sleep"
		switch p.Kind {
		case pauseWait:
			name = "wait"
		case pauseSwap:
			name = "swap"
		}
		until(name, p.Start+p.Length)
	}
	until(work, f.Drawn)
	until("loopscope's picture", f.Pictured)
	until("swap", f.Swapped)
	return zones
}
