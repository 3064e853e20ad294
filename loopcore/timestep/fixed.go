package timestep

import "time"

var fixedKind = Kind{
	Name:     "fixed",
	Summary:  "The textbook accumulator: whole steps, with the rest carried over",
	New:      func(c Config, held float64) Algorithm { return &fixed{newAccumulator(c, held)} },
	HasAlpha: true, HasLimits: true,
}

// fixed is the textbook fixed timestep. It adds each delta time to the accumulator, and updates while the
// accumulator holds a whole step. The remainder, divided by the step, is the interpolation factor alpha.
type fixed struct{ accumulator }

func (f *fixed) Add(t time.Duration) time.Duration {
	dropped := f.credit(t)
	return dropped + f.keepSteps(f.updatesAllowed())
}

func (f *fixed) Next() (float64, bool) { return f.cfg.Step.Seconds(), f.held >= f.step() }

func (f *fixed) Subtract() {
	f.held -= f.step()
	f.updatesRun++
}

func (f *fixed) State() State {
	return State{
		Held:  f.seconds(f.held),
		Step:  f.cfg.Step.Seconds(),
		Alpha: float64(max(f.held, 0)) / float64(f.step()),
	}
}

func (f *fixed) Configure(c Config) time.Duration {
	dropped := f.configure(c)
	return dropped + f.keepSteps(f.updatesAllowed())
}

func (f *fixed) Clone() Algorithm { return new(*f) }
