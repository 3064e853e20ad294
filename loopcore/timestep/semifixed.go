package timestep

import "time"

var semiFixedKind = Kind{
	Name:    "semi-fixed",
	Summary: "The frame's time, in pieces no longer than the step",
	New: func(c Config, held float64) Algorithm {
		return &semiFixed{accumulator: newAccumulator(c, held)}
	},
	HasLimits: true,
}

// semiFixed bounds the size of an update and carries nothing over, so the last
// piece of each frame has an odd length.
type semiFixed struct {
	accumulator
	started bool // time handed over by another loop waits for the first frame
}

// sliver is the shortest remainder that is worth an update of its own.
func (s *semiFixed) sliver() int64 { return int64(time.Microsecond) * s.cfg.Step.den }

func (s *semiFixed) piece() int64 {
	if s.held < s.step()+s.sliver() {
		return s.held
	}
	return s.step()
}

// limit drops what would not fit in the updates still allowed.
func (s *semiFixed) limit() time.Duration {
	n := s.allowed()
	if s.held <= 0 || n > s.held/s.step() || n > 0 && s.held-n*s.step() < s.sliver() {
		return 0
	}
	return s.drop(s.held - n*s.step())
}

func (s *semiFixed) Add(t time.Duration) time.Duration {
	s.started = true
	dropped := s.credit(t)
	return dropped + s.limit()
}

func (s *semiFixed) Next() (float64, bool) { return s.seconds(s.piece()), s.started && s.held > 0 }

func (s *semiFixed) Subtract() {
	s.held -= s.piece()
	s.ran++
}

func (s *semiFixed) State() State {
	return State{Held: s.seconds(s.held), Step: s.cfg.Step.Seconds()}
}

func (s *semiFixed) Configure(c Config) time.Duration {
	dropped := s.configure(c)
	return dropped + s.limit()
}

func (s *semiFixed) Clone() Algorithm { return new(*s) }
