package loopcore

import (
	"math"
	"slices"
	"time"
)

const (
	// leastInterval is how close frames can come without vsync.
	leastInterval = time.Millisecond
	// browserRate is the callback rate for loops written for a browser.
	browserRate = 60
)

// chance is one opportunity to draw.
type chance struct {
	read, display time.Duration
	number        int64 // of the refresh, or of the row in a file
	// slack is half the time between chances: how early the cap may draw. It
	// is 0 when the chance was timed for the cap.
	slack  time.Duration
	live   bool // its work is measured, not modelled
	forced bool // a live step: no cap may skip it
}

// nth is n / rate, to the nearest nanosecond.
func nth(n int64, rate float64) time.Duration {
	return time.Duration(math.Round(float64(n) * 1e9 / rate))
}

// refreshFrom returns the number of the first refresh at or after t.
func refreshFrom(t time.Duration, rate float64) int64 {
	k := int64(float64(t) * rate / 1e9)
	for nth(k, rate) < t {
		k++
	}
	return k
}

// frameCap counts its deadlines from an anchor, so that it keeps its remainder
// and rounding never adds up.
type frameCap struct {
	anchor  time.Duration
	frames  int64
	skipped bool
}

func (c *frameCap) deadline(fps float64) time.Duration { return c.anchor + nth(c.frames+1, fps) }

// admit reports whether to draw at this chance, and if so moves the deadline on.
// The last frame's work ended at ready.
func (c *frameCap) admit(ch chance, fps float64, ready time.Duration) bool {
	t, grace := ch.read, ch.slack*19/10
	switch {
	case ch.slack == 0 && ready <= c.deadline(fps): // at worst it overslept
		t, grace = ch.display, time.Duration(0.5e9/fps)
	case ch.slack == 0:
		t, grace = ch.display, leastInterval
	case c.skipped: // only noise can have made it late
		grace = ch.slack * 3
	}
	late := t - c.deadline(fps)
	switch {
	case ch.forced || late > grace: // start afresh, and don't hurry to catch up
		*c = frameCap{anchor: t}
	case late >= -ch.slack || ch.slack == 0:
		c.frames, c.skipped = c.frames+1, false
	default:
		c.skipped = true
	}
	return !c.skipped
}

func (s *state) refreshRate() float64 {
	if s.settings.Refresh == 0 && s.kind.OwnCap {
		return browserRate
	}
	return s.settings.Refresh
}

func (s *state) capped() bool { return s.settings.FPS > 0 && !s.kind.OwnCap }

// scheduled returns the display's next chance, without timer noise.
func (s *state) scheduled() chance {
	c := chance{number: s.chance.number + 1}
	if rate := s.refreshRate(); rate > 0 {
		c.number = refreshFrom(max(s.ready, s.chance.display+1), rate)
		c.display, c.slack = nth(c.number, rate), time.Duration(0.5e9/rate)
	} else {
		c.display = max(s.ready, s.chance.display+leastInterval)
		if s.capped() {
			c.display = max(c.display, s.cap.deadline(s.settings.FPS))
		}
	}
	c.read = c.display
	return c
}

// stepped returns the chance for a frame stepped on the live clock.
func (s *state) stepped() chance {
	rate := s.settings.FPS
	if refresh := s.settings.Refresh; rate == 0 || refresh > 0 && refresh < rate {
		rate = refresh
	}
	if rate == 0 {
		rate = browserRate
	}
	t := s.last.Time + time.Duration(math.Ceil(1e9/rate))
	return chance{read: t, display: max(t, s.chance.display+1), number: s.chance.number + 1, live: true, forced: true}
}

// noise is uniform within plus or minus jitter, and depends on nothing but the
// seed and the refresh's number. The mixing is SplitMix64's.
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

// playlist is frame times from a file.
type playlist struct {
	times []time.Duration
	slack time.Duration
}

// newPlaylist takes the median of a sample of the intervals as the refresh.
func newPlaylist(times []time.Duration) *playlist {
	var sample []time.Duration
	var before time.Duration
	for i := 0; i < len(times); i += len(times)/1000 + 1 {
		if i > 0 {
			before = times[i-1]
		}
		sample = append(sample, times[i]-before)
	}
	p := &playlist{times: times, slack: 1}
	if len(sample) > 0 {
		slices.Sort(sample)
		p.slack = max(sample[len(sample)/2]/2, 1)
	}
	return p
}

// next passes over rows that go by while the last frame is still at work.
func (p *playlist) next(s *state) (chance, bool) {
	for i := s.chance.number; i < int64(len(p.times)); i++ {
		if t := p.times[i]; t >= s.ready {
			return chance{read: t, display: t, number: i + 1, slack: p.slack}, true
		}
	}
	return chance{}, false
}

// pulse follows the usual interval between the frames of a main loop that is
// not ours. It is a median, so a stall or a hurried start does not move it.
type pulse struct {
	recent [5]time.Duration // less assumedInterval, so that the zero value is ready
	count  int
}

const assumedInterval = time.Second / browserRate

func (p *pulse) note(interval time.Duration) {
	p.recent[p.count%len(p.recent)] = interval - assumedInterval
	p.count++
}

func (p *pulse) usual() time.Duration {
	r := &p.recent
	// The least and the greatest of any four cannot be the median of five.
	a, b := max(min(r[0], r[1]), min(r[2], r[3])), min(max(r[0], r[1]), max(r[2], r[3]))
	return assumedInterval + max(min(a, b), min(max(a, b), r[4]))
}

// stopwatch is the live clock, less the time for which it was stopped.
type stopwatch struct {
	running bool
	offset  time.Duration // monotonic less the reading, while running
	reading time.Duration // while stopped
}

func (w *stopwatch) start() {
	if !w.running {
		w.running, w.offset = true, monotonic()-w.reading
	}
}

func (w *stopwatch) stop() {
	if w.running {
		w.set(monotonic() - w.offset)
	}
}

func (w *stopwatch) set(t time.Duration) { w.running, w.reading = false, t }
