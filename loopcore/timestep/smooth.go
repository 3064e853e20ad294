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

// smooth is fixed, fed a better clock.
//
// A display refreshes evenly, but the time that a game reads is off by a
// little, and differently each frame. That does two kinds of harm. Drawn
// positions shake, because alpha carries the noise. And when the accumulator
// ends its frames near a step boundary, updates come as 0, 2, 0, 2.
//
// refreshFit takes the noise out. What doubt remains is settled in favour of
// the pattern: if frames come as a whole number of steps, or steps as a whole
// number of frames, the accumulator may cross a boundary out of turn only once
// it is clearly past it.
//
// Both corrections are a loan, called lead, which is settled afresh each frame
// and never passes half a step. So no time is gained or lost.
type smooth struct {
	fixed
	fit refreshFit

	lead              int64 // in accumulator units
	shift             int64 // the part of lead that keeps the phase off the boundary
	restarts          int   // of the fit, when shift was chosen
	timestampsSeen    int   // by the fit, at the last drawn frame
	framesSinceUpdate int
}

const (
	// The phase may be moved for this many seconds after a restart, once the fit
	// has leastShiftSamples timestamps.
	settling          = 0.5
	leastShiftSamples = 8

	// mostLeadPercent keeps the lead under half a step.
	mostLeadPercent = 49

	// Frames and steps make a pattern when their ratio is this close to a whole
	// number. A young fit is less sure, so it adds youngTolerance over its samples.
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

// expectedUpdates returns this frame's updates by the pattern, if there is one.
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

// keepPattern returns held, moved by no more than the doubt in it, so that the
// frame runs the expected updates.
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
	// The doubt will shrink. Move clear of the boundary now, or a phase that
	// rests just past it would cost an odd frame long after the restart.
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
