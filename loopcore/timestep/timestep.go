// Package timestep holds the algorithms that turn frame timestamps into
// updates, one to a file. Start with fixed.go: it is the textbook accumulator.
//
// Property tests show that every algorithm of our own, except per-frame, accounts for all the time that it
// is given: the time is simulated, held in the accumulator, or dropped.
//
// Five algorithms are models of other people's loops: classic, throttled, mainloop-js, ebitengine and
// godot3. The folder testdata has 11 traces of frame times, with the updates that each original ran on an
// injected clock. The originals were the articles' listings, the npm package, Ebitengine's clock and
// Godot's binary.
//
// An algorithm never reads a clock and never calls a game, so the same timestamps always give the same
// updates. The package imports only the standard library.
package timestep

import (
	"cmp"
	"time"
)

// Config holds an algorithm's settings. Each algorithm ignores the fields that it does not need. Any field
// may be left zero, both in Kind.New and in Algorithm.Configure.
type Config struct {
	Step       Step          // 0 means 1/60 s
	Slow       float64       // real seconds per game second; 0 means 1
	FPS        float64       // for algorithms with their own cap; 0 is none
	MaxFrame   time.Duration // most real time that one frame may add; 0 means one second
	MaxUpdates int           // most updates in one frame; 0 is no limit
}

var defaultStep = Hz(60)

// withDefaults fills in the zero fields. Every Kind.New applies it, and
// each algorithm's Configure must apply it before it reads a field.
func (c Config) withDefaults() Config {
	c.Step = cmp.Or(c.Step, defaultStep)
	c.Slow = cmp.Or(c.Slow, 1)
	c.MaxFrame = cmp.Or(c.MaxFrame, time.Second)
	return c
}

// State describes an algorithm's accumulator. Times are in seconds of game time.
type State struct {
	Held  float64 // the accumulator
	Lead  float64 // the part of Held that was added ahead of the clock, to smooth out timer noise
	Step  float64 // the length of a whole update
	Alpha float64 // the interpolation factor; 0 if the algorithm has none
}

// Algorithm yields a frame's updates one at a time:
//
//	if a.See(t) {
//		a.Add(t)
//		for dt, due := a.Next(); due; dt, due = a.Next() {
//			update(dt)
//			a.Subtract()
//		}
//		draw(a.State().Alpha)
//	}
//
// Timestamps count from the algorithm's start, and never decrease. Dropped time is measured in real time.
// An Algorithm is not safe for concurrent use.
type Algorithm interface {
	// See must be called whenever a frame could start, even if the caller's frame cap will skip that
	// frame. It returns false if the algorithm's own frame cap skips the frame.
	See(t time.Duration) bool
	// Add adds the time since the last drawn frame to the accumulator.
	Add(t time.Duration) (dropped time.Duration)
	// Next reports whether an update is due, and its length in seconds.
	Next() (dt float64, due bool)
	// Subtract removes the time of the update that Next returned from the accumulator.
	Subtract()
	// Configure changes the settings, between frames or between updates.
	Configure(Config) (dropped time.Duration)
	State() State
	// Clone returns an independent copy.
	Clone() Algorithm
}

// Kind describes one algorithm.
type Kind struct {
	Name    string
	Summary string
	// New starts the algorithm with held seconds of game time in its accumulator.
	New func(c Config, held float64) Algorithm

	HasAlpha  bool // it gives an interpolation factor
	HasLimits bool // it obeys MaxFrame and MaxUpdates
	OwnCap    bool // it applies FPS itself, by skipping requestAnimationFrame callbacks
	NoStep    bool // it ignores Step
	NoClock   bool // it ignores the clock and Slow, so it has no accumulator
	CutsSteps bool // it ends a frame with an update shorter than Step
	Denoises  bool // it takes the timer's noise out of the time that it adds
}

var kinds = startWithDefaults([]Kind{
	smoothKind,
	fixedKind,
	semiFixedKind,
	variableKind,
	perFrameKind,
	classicKind,
	throttledKind,
	mainLoopKind,
	ebitengineKind,
	godotKind,
})

// startWithDefaults makes each kind's New fill in the zero fields of its Config.
func startWithDefaults(list []Kind) []Kind {
	for i, kind := range list {
		list[i].New = func(c Config, held float64) Algorithm { return kind.New(c.withDefaults(), held) }
	}
	return list
}

// Names lists the algorithms, our own first.
func Names() []string {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = k.Name
	}
	return names
}

// Lookup finds an algorithm by name.
func Lookup(name string) (Kind, bool) {
	for _, k := range kinds {
		if k.Name == name {
			return k, true
		}
	}
	return Kind{}, false
}
