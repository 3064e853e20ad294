package timestep

import (
	"math"
	"time"
)

var throttledKind = Kind{
	Name:    "throttled",
	Summary: "The loop of the frame-rate article: a simple cap, and no limit on catching up",
	New:     func(c Config, held float64) Algorithm { return new(newThrottled(c, held)) },
	OwnCap:  true,
}

// throttled skips a frame that comes sooner than 1/fps after the previous frame. It does not carry the
// extra time over, so the real rate is the refresh rate divided by a whole number. A cap of 25 fps at 60
// Hz gives 20 fps.
type throttled struct {
	cfg            Config
	clock          slowClock
	sum, lastFrame float64 // ms
}

func newThrottled(c Config, held float64) throttled {
	return throttled{cfg: c, clock: slowClock{slow: c.Slow}, sum: held * 1000}
}

func (l *throttled) See(t time.Duration) bool {
	now := browserTime(l.clock.read(t))
	return l.cfg.FPS == 0 || now >= l.lastFrame+1000/l.cfg.FPS
}

func (l *throttled) Add(t time.Duration) time.Duration {
	now := browserTime(l.clock.read(t))
	l.sum += now - l.lastFrame
	l.lastFrame = now
	return 0
}

func (l *throttled) Next() (float64, bool) {
	return l.cfg.Step.Seconds(), l.sum >= l.cfg.Step.millis()
}

func (l *throttled) Subtract()        { l.sum -= l.cfg.Step.millis() }
func (l *throttled) State() State     { return State{Held: l.sum / 1000, Step: l.cfg.Step.Seconds()} }
func (l *throttled) Clone() Algorithm { return new(*l) }

func (l *throttled) Configure(c Config) time.Duration {
	c = c.withDefaults()
	before := l.sum
	if c.Step.millis() < l.cfg.Step.millis() {
		l.sum = math.Mod(l.sum, c.Step.millis())
	}
	l.cfg = c
	l.clock.set(c.Slow)
	return duration((before - l.sum) / 1000 * c.Slow)
}
