package loopcore

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/loopcore/timestep"
)

// burstSpeedUp is the rise in tick rate, as a factor, at which we empty the engine's accumulator. The
// accumulator holds up to half of an old tick, positive or negative. At four times the rate, that is two
// new ticks, which would show as a burst or a stall.
const burstSpeedUp = 4

// hostedSettings holds the settings of an Ebitengine game. Its step is 1 / TPS.
type hostedSettings struct {
	settings     Settings
	port         *Port
	interpolates bool
	gameTPS      int
	stepKnown    bool // It is false if the TPS is SyncWithFPS or 0.
}

func (s *hostedSettings) takeTPS(tps int) {
	s.gameTPS = tps
	step := timestep.Hz(float64(tps))
	s.stepKnown = step != timestep.Step{}
	if s.stepKnown {
		s.settings.Step = step
	}
}

// keys lists the settings that have an effect now.
func (s *hostedSettings) keys() []string {
	switch {
	case !s.stepKnown:
		return []string{"fps"}
	case s.interpolates:
		return []string{"fps", "step", "slow", "blend"}
	default:
		return []string{"fps", "step", "slow"}
	}
}

// step returns the game time of an update in seconds, or 0 if that is unknown.
func (s *hostedSettings) step() float64 {
	if !s.stepKnown {
		return 0
	}
	return s.settings.Step.Seconds()
}

func (s *hostedSettings) slow() float64 {
	if !s.stepKnown {
		return 1
	}
	return s.settings.Slow
}

func (s *hostedSettings) blend() Blend {
	if !s.stepKnown || !s.interpolates {
		return BlendNone
	}
	return s.settings.Blend
}

// rate returns the ticks in a second of real time.
func (s *hostedSettings) rate() float64 { return float64(s.gameTPS) / s.slow() }

// settableKeys lists the settings that Set accepts. It includes slow and blend even while the step is
// unknown and they have no effect. An inspector that disconnects at such a time can then still undo its
// changes to them.
func (s *hostedSettings) settableKeys() []string {
	if s.stepKnown {
		return s.keys()
	}
	return []string{"fps", "slow", "blend"}
}

func (s *hostedSettings) values() Patch {
	values := s.settings.only(s.settableKeys())
	for _, p := range s.port.params {
		values[ParamPrefix+NormalName(p.Name)] = p.Text()
	}
	return values
}

// followTPS notices that the game has called SetTPS itself.
func (h *hostedGame) followTPS(tps int) {
	if tps == h.gameTPS {
		return
	}
	h.takeTPS(tps)
	h.frame.Flags |= Changed
	h.announce(h.Status())
}

func (h *hostedGame) set(patch Patch) error {
	next, err := h.settings.applyOnly(h.settableKeys(), patch)
	if err != nil {
		return err
	}
	events, err := paramEvents(patch, h.port.params)
	if err != nil {
		return err
	}
	for _, e := range slices.DeleteFunc(events, h.port.paramIsAlready) {
		h.port.Deliver(e)
		h.note(e, &h.frame)
		h.frame.Flags |= Changed
	}

	before, rateBefore := h.settings, h.rate()
	h.settings = next
	if next.Step != before.Step {
		h.takeTPS(int(math.Round(next.Step.Rate()))) // A TPS is a whole number.
	}
	if h.settings != before {
		h.frame.Flags |= Changed
	}
	if h.stepKnown && h.rate() >= burstSpeedUp*rateBefore {
		h.emptiesAccumulator = true
	}
	return nil
}
