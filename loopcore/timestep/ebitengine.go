package timestep

import "time"

var ebitengineKind = Kind{
	Name:    "ebitengine",
	Summary: "Ebitengine 2.10.6: learns the frame interval and locks its ticks to it",
	New: func(c Config, held float64) Algorithm {
		return &ebitengine{
			rate: c.Step.wholeRate(), clock: slowClock{slow: c.Slow},
			unconsumed: int64(duration(held)), quietFrames: 1,
		}
	},
}

// ebitengine works in int64 nanoseconds, with truncating division.
type ebitengine struct {
	rate       int64
	clock      slowClock
	last       int64
	unconsumed int64
	due        int64 // ticks that this frame has yet to run

	mean, deviation, samples int64 // of the frame interval
	skipBudget               int64 // irregular intervals that it may still ignore
	skipped                  bool
	quietFrames              int64 // frames since the last one that ticked
}

func (e *ebitengine) tick() int64 { return 1e9 / e.rate }

func (e *ebitengine) learn(x int64) {
	const window = 8
	miss := abs(x - e.mean)
	switch {
	case e.samples < window:
		if x > 2*e.mean || 2*x < e.mean {
			e.samples = 0
		}
	case miss <= max(e.mean/4, 6*e.deviation) && (e.skipBudget == window || 2*x >= e.mean):
		e.skipBudget = window
	case e.skipBudget > 0:
		e.skipBudget--
		e.skipped = true
		return
	}
	e.samples = min(e.samples+1, window)
	e.mean += (x - e.mean) / e.samples
	e.deviation += (miss - e.deviation) / e.samples
}

// locked gives the count when frames come as a whole number of ticks, or ticks
// as a whole number of frames.
func (e *ebitengine) locked(x, limit int64) (count int64, ok bool) {
	tick := e.tick()
	if e.samples < 3 {
		return 0, false
	}
	n := (x + tick/2) / tick
	if n > 0 && n*tick <= limit && abs(e.mean-n*tick) < tick/16 && abs(e.unconsumed-n*tick) < tick {
		return n, true
	}
	if e.skipped || e.mean <= 0 {
		return 0, false
	}
	k := (tick + e.mean/2) / e.mean
	if k < 2 || k > 4 || abs(k*e.mean-tick) >= tick/16 {
		return 0, false
	}
	if e.quietFrames >= k-1 {
		count = 1
	}
	return count, abs(e.unconsumed-count*tick) < tick/2+tick/(2*k)
}

func (e *ebitengine) See(time.Duration) bool { return true }

func (e *ebitengine) Add(t time.Duration) time.Duration {
	now := int64(e.clock.read(t))
	x, tick := now-e.last, e.tick()
	e.last = now
	e.learn(x)

	limit := max(5*tick, int64(5*time.Second)/60)
	lost := max(e.unconsumed+x-limit, 0)
	e.unconsumed += x - lost
	count, ok := e.locked(x, limit)
	if !ok {
		count = max(e.unconsumed+tick/2, 0) / tick
		e.skipped = e.skipped && count == 0
	}
	e.due = count
	e.quietFrames++
	if count > 0 {
		e.quietFrames = 0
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
	e.rate, e.due = c.Step.wholeRate(), 0
	lost := max(e.unconsumed, 0) / e.tick() * e.tick()
	e.unconsumed -= lost
	return time.Duration(float64(lost) * c.Slow)
}

func (e *ebitengine) Clone() Algorithm { return new(*e) }

func abs(x int64) int64 { return max(x, -x) }
