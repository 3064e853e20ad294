package timestep

import (
	"math"
	"time"
)

var godotKind = Kind{
	Name:    "godot3",
	Summary: "Godot 3.2.3: float32, keeps to its typical pattern, at most 8 updates in a frame",
	New: func(c Config, held float64) Algorithm {
		g := &godot{slow: c.Slow, accumulator: float32(held * c.Slow)}
		g.setRate(c.Step.wholeRate())
		return g
	},
	HasAlpha: true,
}

const (
	godotMemory   = 12  // frames of history
	godotJitter   = 0.5 // the most that a delta time may be adjusted, as a fraction of a step
	godotMaxSteps = 8   // in one frame; the rest are dropped

	// typicalRange gives a result only if the history is consistent for more than this many frames.
	godotAgreement = 3
)

// godot models the main loop of Godot 3. It counts real time in float32 seconds. Slow motion shortens each
// update and keeps the number of updates, so it changes a game's results.
//
// Each product is wrapped in float32(), so that the compiler cannot fuse it with an addition and round differently.
type godot struct {
	rate, step           float32
	slow                 float64
	lastFrame            int64 // µs
	accumulator, deficit float32
	due                  int

	// actual[i] is the number of steps run in the last i+1 frames. typical[i] is the usual value of that number.
	actual, typical [godotMemory]int
}

func (g *godot) setRate(rate int64) {
	g.rate = float32(rate)
	g.step = 1 / g.rate
	for i := range godotMemory {
		g.actual[i], g.typical[i] = i, i
	}
}

func (g *godot) wholeSteps(allowance float32) int {
	return int(math.Floor(float64(float32(g.accumulator*g.rate) + allowance)))
}

// chooseSteps returns this frame's number of steps. It stays as close to the typical pattern as
// godotJitter allows. retrain is true if the pattern no longer fits, and must be learned again.
func (g *godot) chooseSteps() (steps int, retrain bool) {
	lo, hi := g.typical[0], g.typical[0]+1
	for i := range godotMemory - 1 {
		toStayTypical := g.typical[i+1] - g.actual[i]
		if toStayTypical > hi || toStayTypical+1 < lo {
			retrain = true
			break
		}
		lo, hi = max(lo, toStayTypical), min(hi, toStayTypical+1)
	}
	steps = g.wholeSteps(0)
	switch {
	case steps < lo:
		bent := g.wholeSteps(godotJitter)
		return min(bent, lo), retrain || bent < lo
	case steps > hi:
		bent := g.wholeSteps(-godotJitter)
		return max(bent, hi), retrain || bent > hi
	}
	return steps, retrain
}

func (g *godot) remember(steps int, retrain bool) {
	for i := godotMemory - 2; i >= 0; i-- {
		g.actual[i+1] = g.actual[i] + steps
	}
	g.actual[0] = steps
	if retrain {
		for i, a := range g.actual {
			g.typical[i] = min(max(g.typical[i], a-1), a)
		}
	}
}

// typicalRange returns the lowest and highest steps per frame that fit the typical pattern. ok is false if
// the history is too inconsistent.
func (g *godot) typicalRange() (lo, hi float32, ok bool) {
	lo, hi = float32(g.typical[0]), float32(g.typical[0]+1)
	for i := 1; i < godotMemory; i++ {
		lower := float32(g.typical[i]) / float32(i+1)
		if lower > hi {
			return lo, hi, i > godotAgreement
		}
		lo = max(lo, lower)
		upper := float32(g.typical[i]+1) / float32(i+1)
		if upper < lo {
			return lo, hi, i > godotAgreement
		}
		hi = min(hi, upper)
	}
	return lo, hi, true
}

func (g *godot) See(time.Duration) bool { return true }

func (g *godot) Add(t time.Duration) time.Duration {
	now := t.Microseconds()
	delta := float32(float64(now-g.lastFrame)/1e6) + g.deficit
	g.lastFrame = now
	g.accumulator += delta
	steps, retrain := g.chooseSteps()
	g.accumulator -= float32(float32(steps) * g.step)
	g.remember(steps, retrain)

	// Clamp the frame's time three times: to the typical range, to the jitter
	// allowance, and so that the accumulator stays within one step.
	origin := float64(delta - g.accumulator)
	adjusted := delta
	if lo, hi, ok := g.typicalRange(); ok {
		adjusted = min(max(adjusted, float32(lo*g.step)), float32(hi*g.step))
	}
	bend := float32(godotJitter * g.step)
	adjusted = min(max(adjusted, delta-bend), delta+bend)
	adjusted = min(max(adjusted, float32(origin)), float32(origin+float64(g.step)))
	g.accumulator = float32(float64(adjusted) - origin)
	g.deficit = delta - adjusted

	g.due = min(max(steps, 0), godotMaxSteps)
	return duration(float64(max(steps-godotMaxSteps, 0)) / float64(g.rate))
}

func (g *godot) Next() (float64, bool) { return float64(g.step) / g.slow, g.due > 0 }
func (g *godot) Subtract()             { g.due-- }
func (g *godot) Clone() Algorithm      { return new(*g) }

func (g *godot) State() State {
	step := float64(g.step) / g.slow
	return State{
		Held:  float64(g.accumulator)/g.slow + float64(g.due)*step,
		Lead:  -float64(g.deficit) / g.slow,
		Step:  step,
		Alpha: float64(g.accumulator / g.step),
	}
}

func (g *godot) Configure(c Config) time.Duration {
	c = c.withDefaults()
	g.slow = c.Slow
	if float32(c.Step.wholeRate()) == g.rate {
		return 0
	}
	held := float64(g.accumulator+g.deficit) + float64(g.due)*float64(g.step)
	g.setRate(c.Step.wholeRate())
	kept := math.Mod(held, float64(g.step))
	g.accumulator = 0
	g.deficit = float32(kept)
	g.due = 0
	return duration(max(held-kept, 0))
}
