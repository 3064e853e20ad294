package loopcore

import (
	"math"
	"slices"
	"time"
)

const (
	// leastInterval is the shortest time between two frames when there is no vsync.
	leastInterval = time.Millisecond
	// browserRate is the rate of requestAnimationFrame, in Hz. The loops that were written for a browser
	// (throttled and mainloop-js) run at this rate when no refresh is set.
	browserRate = 60
)

// chance is a moment at which a frame could start: a display refresh, a frame cap's deadline, or a row of
// a file. display is its true time, and read is the time that the loop reads from its clock. Jitter
// changes only read, and does not build up from frame to frame.
type chance struct {
	read, display time.Duration
	number        int64 // The number of the refresh, or of the row in the file.
	// slack is how long before its deadline the frame cap accepts this chance: half the time between
	// chances. It is 0 without vsync, where the chance is placed at the cap's deadline.
	slack  time.Duration
	live   bool // The frame's work is measured in real time, not modelled.
	forced bool // The user stepped a paused live loop, so the frame cap must not skip this chance.
}

// schedule is the part of a loop's state that decides when frames come.
type schedule struct {
	chance    chance        // The latest chance to draw.
	workEnd   time.Duration // When the previous frame's work ended.
	cap       frameCap
	swapChain swapChain
	nextHitch time.Duration
	hitchDue  bool // The current frame gets the artificial hitch.
}

// planHitch decides whether the frame that has just started gets the artificial hitch. The first frame at
// or after each multiple of every gets it.
func (s *schedule) planHitch(every time.Duration) {
	s.hitchDue = every > 0 && s.chance.display >= s.nextHitch
	if s.hitchDue {
		s.scheduleNextHitch(every)
	}
}

func (s *schedule) scheduleNextHitch(every time.Duration) {
	s.nextHitch = (s.chance.display/every + 1) * every
}

// timeOfNth returns n / rate seconds, such as the time of refresh number n. It rounds up to a whole nanosecond.
// If it rounded down, a 60 Hz frame would be just shorter than a 1/60 s step, and would run no update.
func timeOfNth(n int64, rate float64) time.Duration {
	return time.Duration(math.Ceil(float64(n) * 1e9 / rate))
}

func halfPeriod(rate float64) time.Duration { return time.Duration(0.5e9 / rate) }

// firstRefreshFrom returns the number of the first refresh at or after t.
func firstRefreshFrom(t time.Duration, rate float64) int64 {
	number := int64(float64(t) * rate / 1e9)
	for timeOfNth(number, rate) < t {
		number++
	}
	return number
}

// frameCap limits the frame rate. Each deadline is computed from anchor and the number of frames since
// then. So a slightly late frame does not delay the later frames, and rounding errors do not build up.
type frameCap struct {
	anchor  time.Duration
	frames  int64
	skipped bool
}

func (c *frameCap) deadline(fps float64) time.Duration { return c.anchor + timeOfNth(c.frames+1, fps) }

// admit reports whether to draw at this chance. If so, it advances the deadline.
func (c *frameCap) admit(ch chance, fps float64, workEnd time.Duration) bool {
	timedForCap := ch.slack == 0
	t := ch.read
	if timedForCap {
		t = ch.display
	}
	late := t - c.deadline(fps)
	switch {
	case ch.forced || late > c.grace(ch, fps, workEnd):
		// After a stall or a manual step, count the deadlines from now. Do not run extra frames to catch up.
		*c = frameCap{anchor: t}
	case timedForCap || late >= -ch.slack:
		c.frames++
		c.skipped = false
	default:
		c.skipped = true
	}
	return !c.skipped
}

// grace returns how late a frame can be before the cap treats it as a stall.
func (c *frameCap) grace(ch chance, fps float64, workEnd time.Duration) time.Duration {
	switch {
	case ch.slack == 0 && workEnd <= c.deadline(fps):
		// The previous frame finished before the deadline, so any lateness is only an oversleep.
		return halfPeriod(fps)
	case ch.slack == 0:
		return leastInterval
	case c.skipped:
		// The cap skipped the previous chance as too early, so only timer noise can have made this chance late.
		return ch.slack * 3
	default:
		// This is just under one refresh period, so a missed refresh counts as a stall.
		return ch.slack * 19 / 10
	}
}

func (s *state) capped() bool { return s.settings.FPS > 0 && !s.kind.OwnCap }

// scheduled returns the next chance to draw, without timer noise.
//
// With vsync and a queue of at most one frame, that is the first later refresh at or after the end of the
// previous frame's work. Otherwise it is the latest of these times: the end of that work, leastInterval
// after the previous chance, when the queue has room, and the frame cap's deadline.
func (s *state) scheduled() chance {
	c := chance{number: s.chance.number + 1}
	if rate := s.startRate(); rate > 0 {
		c.number = firstRefreshFrom(max(s.workEnd, s.chance.display+1), rate)
		c.display = timeOfNth(c.number, rate)
		c.slack = halfPeriod(rate)
	} else {
		c.display = max(s.workEnd, s.chance.display+leastInterval, s.queueHasRoomAt())
		if s.capped() {
			c.display = max(c.display, s.cap.deadline(s.settings.FPS))
		}
	}
	c.read = c.display
	return c
}

// stepped returns the chance to draw for a step while the live clock is paused. It comes one normal frame
// interval after the previous frame.
func (s *state) stepped() chance {
	rate, refresh := s.settings.FPS, s.settings.Refresh
	if s.sync() == SyncOff {
		refresh = 0 // With vsync off, the refresh rate does not limit the frame rate.
	}
	displayIsSlower := refresh > 0 && refresh < rate
	if rate == 0 || displayIsSlower {
		rate = refresh
	}
	if rate == 0 {
		rate = browserRate
	}
	t := s.last.Time + time.Duration(math.Ceil(1e9/rate))
	return chance{read: t, display: max(t, s.chance.display+1), number: s.chance.number + 1, live: true, forced: true}
}

// noise returns modelled timer noise, uniform from -jitter to +jitter. It depends only on the seed and the
// refresh number, so a rewind gets the same noise. The hash and its constants are SplitMix64's.
func noise(seed, number int64, jitter time.Duration) time.Duration {
	if jitter == 0 {
		return 0
	}
	mix := func(z uint64) uint64 {
		z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
		z = (z ^ z>>27) * 0x94d049bb133111eb
		return z ^ z>>31
	}
	z := mix(mix(uint64(seed)) + uint64(number)*0x9e3779b97f4a7c15)
	return time.Duration(z%uint64(2*jitter+1)) - jitter
}

// playlist is a list of frame times, from PlayFrames.
type playlist struct {
	count  int
	timeOf func(i int) time.Duration
	slack  time.Duration
}

// playlistSample is how many intervals are sampled: enough for a stable median, and few enough to sort quickly.
const playlistSample = 1000

// newPlaylist estimates the refresh period as the median of a sample of the intervals.
func newPlaylist(count int, timeOf func(i int) time.Duration) *playlist {
	var sample []time.Duration
	stride := count/playlistSample + 1
	for i := 0; i < count; i += stride {
		interval := timeOf(i)
		if i > 0 {
			interval -= timeOf(i - 1)
		}
		sample = append(sample, interval)
	}
	p := &playlist{count: count, timeOf: timeOf, slack: 1}
	if len(sample) > 0 {
		slices.Sort(sample)
		p.slack = max(sample[len(sample)/2]/2, 1)
	}
	return p
}

// next returns the next row's time. It skips rows that fall during the previous frame's work, as a slow
// frame misses refreshes.
func (p *playlist) next(s *state) (chance, bool) {
	for i := s.chance.number; i < int64(p.count); i++ {
		if t := p.timeOf(int(i)); t >= s.workEnd {
			return chance{read: t, display: t, number: i + 1, slack: p.slack}, true
		}
	}
	return chance{}, false
}
