package timestep

import "time"

var semiFixedKind = Kind{
	Name:    "semi-fixed",
	Summary: "The frame's time, in pieces no longer than the step",
	New: func(c Config, held float64) Algorithm {
		return &semiFixed{accumulator: newAccumulator(c, held)}
	},
	HasLimits: true,
	CutsSteps: true,
}

// semiFixed splits each delta time into updates no longer than the step. It carries nothing over to the
// next frame, so a frame's last update is usually shorter than the others.
type semiFixed struct {
	accumulator
	started bool // false until the first frame; time carried over from another loop waits until then
}

// shortestPiece returns the shortest remainder that gets its own update: 1 µs. A shorter remainder is
// added to the previous update.
func (s *semiFixed) shortestPiece() int64 { return int64(time.Microsecond) * s.cfg.Step.den }

func (s *semiFixed) nextPiece() int64 {
	if s.held < s.step()+s.shortestPiece() {
		return s.held
	}
	return s.step()
}

// dropExcess drops what would not fit in the updates still allowed.
func (s *semiFixed) dropExcess() time.Duration {
	n := s.updatesAllowed()
	if s.held <= 0 || n > s.held/s.step() {
		return 0
	}
	excess := s.held - n*s.step()
	if n > 0 && excess < s.shortestPiece() { // the last update includes this tiny remainder
		return 0
	}
	return s.drop(excess)
}

func (s *semiFixed) Add(t time.Duration) time.Duration {
	s.started = true
	dropped := s.credit(t)
	return dropped + s.dropExcess()
}

func (s *semiFixed) Next() (float64, bool) { return s.seconds(s.nextPiece()), s.started && s.held > 0 }

func (s *semiFixed) Subtract() {
	s.held -= s.nextPiece()
	s.updatesRun++
}

func (s *semiFixed) State() State {
	return State{Held: s.seconds(s.held), Step: s.cfg.Step.Seconds()}
}

func (s *semiFixed) Configure(c Config) time.Duration {
	dropped := s.configure(c)
	return dropped + s.dropExcess()
}

func (s *semiFixed) Clone() Algorithm { return new(*s) }
