package timestep

import "time"

var perFrameKind = Kind{
	Name:    "per-frame",
	Summary: "One step for each frame, whatever the clock says",
	New:     func(c Config, _ float64) Algorithm { return &perFrame{step: c.Step} },
	NoClock: true,
}

// perFrame never looks at the clock, so game speed follows the frame rate.
type perFrame struct {
	step Step
	due  bool
}

func (p *perFrame) See(time.Duration) bool { return true }

func (p *perFrame) Add(time.Duration) time.Duration {
	p.due = true
	return 0
}

func (p *perFrame) Next() (float64, bool) { return p.step.Seconds(), p.due }
func (p *perFrame) Subtract()             { p.due = false }
func (p *perFrame) State() State          { return State{Step: p.step.Seconds()} }
func (p *perFrame) Clone() Algorithm      { return new(*p) }

func (p *perFrame) Configure(c Config) time.Duration {
	p.step = c.withDefaults().Step
	return 0
}
