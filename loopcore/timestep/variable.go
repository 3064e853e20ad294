package timestep

import "time"

var variableKind = Kind{
	Name:    "variable",
	Summary: "One update for each frame, as long as the frame was",
	New: func(c Config, held float64) Algorithm {
		return &variable{accumulator: newAccumulator(c, held)}
	},
	HasLimits: true, NoStep: true,
}

// variable hands the game all of a frame's time in one update.
type variable struct {
	accumulator
	due bool
}

func (v *variable) Add(t time.Duration) time.Duration {
	v.due = true
	return v.credit(t)
}

func (v *variable) Next() (float64, bool) { return v.seconds(max(v.held, 0)), v.due }

func (v *variable) Subtract() {
	v.held = min(v.held, 0)
	v.due = false
}

func (v *variable) Clone() Algorithm { return new(*v) }

func (v *variable) State() State {
	return State{Held: v.seconds(v.held), Step: v.cfg.Step.Seconds()}
}

func (v *variable) Configure(c Config) time.Duration {
	c.Step = v.cfg.Step // variable uses Step only as the accumulator's unit, so keep the old one
	return v.configure(c)
}
