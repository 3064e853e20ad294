package timestep

import (
	"math"
	"time"
)

var godotKind = Kind{
	Name:    "godot3",
	Summary: "Godot 3.2.3: float32, keeps to its typical pattern, at most 8 updates in a frame",
	New: func(c Config, held float64) Algorithm {
		g := &godot{slow: c.Slow, accum: float32(held * c.Slow)}
		g.setRate(c.Step.wholeRate())
		return g
	},
	HasAlpha: true,
}

const (
	godotMemory   = 12  // frames of history
	godotJitter   = 0.5 // the share of a step by which it may bend time
	godotMaxSteps = 8
)

// godot counts real time in float32 seconds. Its time scale shrinks each
// update and keeps their number, so slow motion changes a game's results.
// Products are converted explicitly, so that none is fused with an addition.
type godot struct {
	rate, h        float32
	slow           float64
	last           int64 // µs
	accum, deficit float32
	due            int

	// At index i: the steps run in the last i+1 frames, and its usual value.
	actual, typical [godotMemory]int
}

func (g *godot) setRate(rate int64) {
	g.rate = float32(rate)
	g.h = 1 / g.rate
	for i := range godotMemory {
		g.actual[i], g.typical[i] = i, i
	}
}

func (g *godot) wholeSteps(allowance float32) int {
	return int(math.Floor(float64(float32(g.accum*g.rate) + allowance)))
}

// count picks this frame's steps, as near to the typical pattern as the
// allowance permits, and reports whether the pattern must be learnt again.
func (g *godot) count() (n int, retrain bool) {
	lo, hi := g.typical[0], g.typical[0]+1
	for i := range godotMemory - 1 {
		w := g.typical[i+1] - g.actual[i]
		if w > hi || w+1 < lo {
			retrain = true
			break
		}
		lo, hi = max(lo, w), min(hi, w+1)
	}
	switch n = g.wholeSteps(0); {
	case n < lo:
		q := g.wholeSteps(godotJitter)
		return min(q, lo), retrain || q < lo
	case n > hi:
		q := g.wholeSteps(-godotJitter)
		return max(q, hi), retrain || q > hi
	}
	return n, retrain
}

func (g *godot) remember(n int, retrain bool) {
	for i := godotMemory - 2; i >= 0; i-- {
		g.actual[i+1] = g.actual[i] + n
	}
	g.actual[0] = n
	if retrain {
		for i, a := range g.actual {
			g.typical[i] = min(max(g.typical[i], a-1), a)
		}
	}
}

// typicalRange bounds the steps per frame, if enough of the history agrees.
func (g *godot) typicalRange() (lo, hi float32, ok bool) {
	lo, hi = float32(g.typical[0]), float32(g.typical[0]+1)
	for i := 1; i < godotMemory; i++ {
		lower := float32(g.typical[i]) / float32(i+1)
		if lower > hi {
			return lo, hi, i > 3
		}
		lo = max(lo, lower)
		upper := float32(g.typical[i]+1) / float32(i+1)
		if upper < lo {
			return lo, hi, i > 3
		}
		hi = min(hi, upper)
	}
	return lo, hi, true
}

func (g *godot) See(time.Duration) bool { return true }

func (g *godot) Add(t time.Duration) time.Duration {
	now := t.Microseconds()
	p := float32(float64(now-g.last)/1e6) + g.deficit
	g.last = now
	g.accum += p
	n, retrain := g.count()
	g.accum -= float32(float32(n) * g.h)
	g.remember(n, retrain)

	origin, out := float64(p-g.accum), p
	if lo, hi, ok := g.typicalRange(); ok {
		out = min(max(out, float32(lo*g.h)), float32(hi*g.h))
	}
	bend := float32(godotJitter * g.h)
	out = min(max(out, p-bend), p+bend)
	out = min(max(out, float32(origin)), float32(origin+float64(g.h)))
	g.accum = float32(float64(out) - origin)
	g.deficit = p - out

	g.due = min(max(n, 0), godotMaxSteps)
	return duration(float64(max(n-godotMaxSteps, 0)) / float64(g.rate))
}

func (g *godot) Next() (float64, bool) { return float64(g.h) / g.slow, g.due > 0 }
func (g *godot) Subtract()             { g.due-- }
func (g *godot) Clone() Algorithm      { return new(*g) }

func (g *godot) State() State {
	step := float64(g.h) / g.slow
	return State{
		Held:  float64(g.accum)/g.slow + float64(g.due)*step,
		Lead:  -float64(g.deficit) / g.slow,
		Step:  step,
		Alpha: float64(g.accum / g.h),
	}
}

func (g *godot) Configure(c Config) time.Duration {
	c = c.withDefaults()
	g.slow = c.Slow
	if float32(c.Step.wholeRate()) == g.rate {
		return 0
	}
	held := float64(g.accum+g.deficit) + float64(g.due)*float64(g.h)
	g.setRate(c.Step.wholeRate())
	kept := math.Mod(held, float64(g.h))
	g.accum, g.deficit, g.due = 0, float32(kept), 0
	return duration(max(held-kept, 0))
}
