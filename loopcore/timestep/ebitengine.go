package timestep

import "time"

var ebitengineKind = Kind{
	Name:    "ebitengine",
	Summary: "Ebitengine 2.10.6: learns the frame interval and locks its ticks to it",
	New: func(c Config, held float64) Algorithm {
		return &ebitengine{
			rate:            c.Step.wholeRate(),
			clock:           slowClock{slow: c.Slow},
			unconsumed:      int64(duration(held)),
			framesSinceTick: 1,
		}
	},
}

// These numbers are Ebitengine's own.
const (
	ebitengineWindow            = 8  // intervals in the running mean; also the most irregular intervals ignored in a row
	ebitengineLeastSamples      = 3  // intervals needed before ticks are locked to frames
	ebitengineLockDivisor       = 16 // a lock needs the mean interval to match within a tick divided by this
	ebitengineMostFramesPerTick = 4  // there is no lock with more frames per tick than this
	ebitengineCatchUpTicks      = 5  // a frame catches up this many ticks, or this many 60ths of a second if that is more
)

// ebitengine models Ebitengine's clock. Like the original, it counts in int64 nanoseconds, with truncating division.
type ebitengine struct {
	rate       int64
	clock      slowClock
	lastFrame  int64
	unconsumed int64
	due        int64 // ticks that this frame has yet to run

	mean, deviation, samples int64 // of the frame interval
	skipBudget               int64 // irregular intervals that it may still ignore
	skipped                  bool
	framesSinceTick          int64 // frames since the last one that ticked
}

func (e *ebitengine) tick() int64 { return 1e9 / e.rate }

// learn adds a frame's interval to the mean and the deviation, unless it is irregular.
func (e *ebitengine) learn(interval int64) {
	miss := abs(interval - e.mean)
	nearMean := miss <= max(e.mean/4, 6*e.deviation)
	shortAfterSkip := e.skipBudget != ebitengineWindow && 2*interval < e.mean
	switch {
	case e.samples < ebitengineWindow:
		if interval > 2*e.mean || 2*interval < e.mean {
			e.samples = 0
		}
	case nearMean && !shortAfterSkip:
		e.skipBudget = ebitengineWindow
	case e.skipBudget > 0:
		e.skipBudget--
		e.skipped = true
		return
	}
	e.samples = min(e.samples+1, ebitengineWindow)
	e.mean += (interval - e.mean) / e.samples
	e.deviation += (miss - e.deviation) / e.samples
}

// locked returns this frame's number of ticks, if ticks can be locked to frames. They can if a frame lasts
// a whole number of ticks, or a tick lasts a whole number of frames.
func (e *ebitengine) locked(interval, limit int64) (count int64, ok bool) {
	tick := e.tick()
	if e.samples < ebitengineLeastSamples {
		return 0, false
	}
	ticksPerFrame := (interval + tick/2) / tick
	span := ticksPerFrame * tick
	tolerance := tick / ebitengineLockDivisor
	meanAgrees := abs(e.mean-span) < tolerance
	clockAgrees := abs(e.unconsumed-span) < tick
	if ticksPerFrame > 0 && span <= limit && meanAgrees && clockAgrees {
		return ticksPerFrame, true
	}
	if e.skipped || e.mean <= 0 {
		return 0, false
	}
	framesPerTick := (tick + e.mean/2) / e.mean
	if framesPerTick < 2 || framesPerTick > ebitengineMostFramesPerTick || abs(framesPerTick*e.mean-tick) >= tolerance {
		return 0, false
	}
	if e.framesSinceTick >= framesPerTick-1 {
		count = 1
	}
	return count, abs(e.unconsumed-count*tick) < tick/2+tick/(2*framesPerTick)
}

func (e *ebitengine) See(time.Duration) bool { return true }

func (e *ebitengine) Add(t time.Duration) time.Duration {
	now := int64(e.clock.read(t))
	interval := now - e.lastFrame
	tick := e.tick()
	e.lastFrame = now
	e.learn(interval)

	limit := max(ebitengineCatchUpTicks*tick, int64(ebitengineCatchUpTicks*time.Second)/60)
	lost := max(e.unconsumed+interval-limit, 0)
	e.unconsumed += interval - lost
	count, ok := e.locked(interval, limit)
	if !ok {
		count = max(e.unconsumed+tick/2, 0) / tick
		e.skipped = e.skipped && count == 0
	}
	e.due = count
	e.framesSinceTick++
	if count > 0 {
		e.framesSinceTick = 0
	}
	return time.Duration(float64(lost) * e.clock.slow)
}

func (e *ebitengine) Next() (float64, bool) { return 1 / float64(e.rate), e.due > 0 }

func (e *ebitengine) Subtract() {
	e.unconsumed -= e.tick()
	e.due--
}

func (e *ebitengine) State() State {
	return State{Held: float64(e.unconsumed) / 1e9, Step: 1 / float64(e.rate)}
}

func (e *ebitengine) Configure(c Config) time.Duration {
	c = c.withDefaults()
	e.clock.set(c.Slow)
	if c.Step.wholeRate() == e.rate {
		return 0
	}
	e.rate = c.Step.wholeRate()
	e.due = 0
	lost := max(e.unconsumed, 0) / e.tick() * e.tick()
	e.unconsumed -= lost
	return time.Duration(float64(lost) * c.Slow)
}

func (e *ebitengine) Clone() Algorithm { return new(*e) }

func abs(interval int64) int64 { return max(interval, -interval) }
