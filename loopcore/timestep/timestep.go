// Package timestep holds the algorithms that turn frame timestamps into
// updates, one to a file. Start with fixed.go: it is the textbook accumulator.
//
// An algorithm never reads a clock and never calls a game, so the same
// timestamps always give the same updates. The package imports only the
// standard library.
package timestep

import (
	"cmp"
	"time"
)

// Config is what an algorithm is told. Each takes the fields it has a use for.
// Any field may be left zero, both in Kind.New and in Algorithm.Configure.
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

// State is an algorithm's account of game time, in seconds.
type State struct {
	Held  float64 // the accumulator
	Lead  float64 // the part of Held that the clock has not given yet
	Step  float64 // the length of a whole update
	Alpha float64 // the share of a step to draw ahead; 0 if there is none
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
// Timestamps count from the algorithm's start and never go back. Dropped time
// is real time. An Algorithm is not safe for concurrent use.
type Algorithm interface {
	// See takes every chance to draw, even one that a cap outside will skip.
	// It returns false if the algorithm's own cap skips it.
	See(t time.Duration) bool
	// Add credits the time since the last drawn frame.
	Add(t time.Duration) (dropped time.Duration)
	// Next reports whether an update is due, and its length in seconds.
	Next() (dt float64, due bool)
	// Subtract takes the update that Next offered off the account.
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

	HasAlpha  bool // it tells the game how far to draw between updates
	HasLimits bool // it obeys MaxFrame and MaxUpdates
	OwnCap    bool // it applies FPS itself, to a browser's frame callbacks
	NoStep    bool // it ignores Step
	NoClock   bool // it ignores time, Slow included, and so holds none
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
