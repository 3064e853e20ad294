package timestep

import (
	"math"
	"time"
)

var smoothKind = Kind{
	Name:    "smooth",
	Summary: "The fixed step, made proof against timer noise",
	New: func(c Config, held float64) Algorithm {
		return &smooth{fixed: fixed{newAccumulator(c, held)}, fit: newRefreshFit()}
	},
	HasAlpha: true, HasLimits: true, Denoises: true,
}

// smooth is the fixed timestep, with timer noise removed from its clock.
//
// A display refreshes evenly, but the time that a game reads has a small error, which differs in each
// frame. That causes two problems. Drawn positions shake, because the noise gets into alpha. And when the
// accumulator is close to a whole step, frames run 0, 2, 0, 2 updates instead of 1, 1, 1, 1.
//
// refreshFit removes most of the noise. smooth also follows the pattern of updates, if a frame lasts a
// whole number of steps or a step lasts a whole number of frames. It breaks that pattern only when the
// accumulator is off by more than the remaining noise can explain.
//
// The sum of both corrections is called lead. It is computed again in each frame, and is always under half
// a step. So no time is gained or lost, and game time stays within 1.5 steps of the clock.
//
// Tests hold smooth to these results, at a step of 1/60 s. On the recorded 60 and 30 Hz traces, no frame
// breaks the pattern, and on the 59.94 Hz trace at most 3 do. At 60, 59.94, 120 and 144 Hz, it has at most
// a fiftieth of the judder of fixed, with each of 25 seeds. With caps, missed refreshes or no vsync, it
// has at most 0.1 ms more judder than fixed. Alpha stays in [0, 1], and the shown time never goes back.
//
// In a spiral of death, both loops have over 100 ms of judder, nearly all of it dropped time. The judder
// of smooth can then be up to 2% higher.
type smooth struct {
	fixed
	fit refreshFit

	lead              int64 // in accumulator units
	shift             int64 // the part of lead that keeps the accumulator away from a whole step
	restarts          int   // fit.restarts when shift was chosen
	timestampsSeen    int   // fit.timestampsSeen at the last drawn frame
	framesSinceUpdate int
}

const (
	// shift may change only in the first settling seconds after the fit restarts, and only once the fit
	// has leastShiftSamples timestamps.
	settling          = 0.5
	leastShiftSamples = 8

	// mostLeadPercent keeps the lead under half a step.
	mostLeadPercent = 49

	// Frames and steps form a pattern when their ratio is within patternTolerance of a whole number. A new
	// fit is less certain, so youngTolerance divided by its number of samples is added.
	patternTolerance = 1.0 / 64
	youngTolerance   = 0.25
	// mostFramesPerStep bounds the length of a pattern.
	mostFramesPerStep = 8
)

func (s *smooth) See(t time.Duration) bool {
	s.fit.see(t)
	return true
}

func (s *smooth) Add(t time.Duration) time.Duration {
	before := s.held
	dropped := s.credit(t)
	byClock := s.held - s.lead
	if s.restarts != s.fit.restarts {
		s.restarts = s.fit.restarts
		s.shift = 0
	}

	target := byClock
	if dropped == 0 {
		target = s.keepPattern(byClock + s.units(s.fit.correction/s.cfg.Slow) + s.shift)
	}
	s.timestampsSeen = s.fit.timestampsSeen
	limit := s.step() * mostLeadPercent / 100
	s.held = max(min(max(target, byClock-limit), byClock+limit), before)
	s.lead = s.held - byClock

	s.framesSinceUpdate++
	if s.held >= s.step() {
		s.framesSinceUpdate = 0
	}
	return dropped + s.keepSteps(s.updatesAllowed())
}

// expectedUpdates returns how many updates this frame should run to follow the pattern. ok is false if
// there is no pattern.
func (s *smooth) expectedUpdates() (n int64, ok bool) {
	stepsPerFrame := s.fit.period * float64(s.fit.timestampsSeen-s.timestampsSeen) / s.cfg.Slow / s.cfg.Step.Seconds()
	tolerance := patternTolerance + youngTolerance/s.fit.samples
	if whole := math.Round(stepsPerFrame); whole >= 1 {
		if math.Abs(stepsPerFrame-whole) < tolerance {
			return int64(whole), true
		}
	}
	framesPerStep := math.Round(1 / stepsPerFrame)
	if framesPerStep < 2 || framesPerStep > mostFramesPerStep || math.Abs(framesPerStep*stepsPerFrame-1) > tolerance {
		return 0, false
	}
	if float64(s.framesSinceUpdate) >= framesPerStep-1 {
		n = 1
	}
	return n, true
}

// keepPattern adjusts the accumulator value held, so that the frame runs the expected number of updates.
// It returns held unchanged if that would take more than the clock's possible error.
func (s *smooth) keepPattern(held int64) int64 {
	n, ok := s.expectedUpdates()
	if !ok {
		return held
	}
	doubt := min(s.units(s.fit.doubt()/s.cfg.Slow), s.step()/4)
	lo, hi := n*s.step(), (n+1)*s.step()-1
	if held < lo-doubt || held > hi+doubt {
		return held
	}
	if s.fit.age() > settling || s.fit.samples < leastShiftSamples {
		return min(max(held, lo), hi)
	}
	// The fit is new, and its possible error will shrink. Move the accumulator away from the step boundary
	// now. Otherwise an accumulator that rests just past the boundary would break the pattern long after
	// the restart.
	kept := min(max(held, lo+doubt/4), hi-doubt/4)
	s.shift = min(max(s.shift+kept-held, -s.step()/4), s.step()/4)
	return kept
}

func (s *smooth) State() State {
	state := s.fixed.State()
	state.Lead = s.seconds(s.lead)
	return state
}

func (s *smooth) Configure(c Config) time.Duration {
	c = c.withDefaults()
	if c.Step != s.cfg.Step {
		s.held -= s.lead
		s.lead = 0
		s.shift = 0
	}
	return s.fixed.Configure(c)
}

func (s *smooth) Clone() Algorithm { return new(*s) }
