package findings

import (
	"fmt"
	"math"

	"github.com/loopscope/loopscope/inspector/internal/plain"
)

// These rules read watches by name, so any game that publishes those gets them.

func (s *stretch) stepAgainstSafe() string {
	safe, _ := lookup(s.watches, "safe_step_ms")
	if !(safe > 0) {
		return ""
	}
	return fmt.Sprintf(" The step is %s ms, and the largest safe one is %s ms.", plain.Number(s.last.Step*1000), plain.Number(safe))
}

func unstable(s *stretch) *Finding {
	if s.blewUp == "" {
		return nil
	}
	what := fmt.Sprintf("%.40q stopped being finite", s.blewUp)
	if s.blewUp == "energy_ratio" {
		what = fmt.Sprintf("The energy passed %d times its start", blownUp)
	}
	return &Finding{
		From: int64(max(s.blewUpAt-30, 0)), To: int64(s.blewUpAt), weight: 1,
		Evidence: fmt.Sprintf("%s by frame %d.%s", what, s.first.Index+int64(s.blewUpAt), s.stepAgainstSafe()),
		Cause:    "Each update overshoots by more than the last, so the error grows without bound.",
	}
}

func tunnelling(s *stretch) *Finding {
	through := s.grew("tunnelled")
	if !(through > 0) {
		return nil
	}
	return s.whole(through, fmt.Sprintf("%.0f of %.0f shots went through.%s", through, max(s.grew("shots"), through), s.stepAgainstSafe()),
		"A shot moves further in one update than it and the wall are thick, so no update finds them touching.")
}

func lostInput(s *stretch) *Finding {
	lost, doubled := s.grew("presses_lost"), s.grew("presses_doubled")
	if !(lost+doubled > 0) {
		return nil
	}
	return s.whole(lost+doubled, fmt.Sprintf("Of %.0f presses, %.0f reached no update, and %.0f reached more than one.", s.grew("presses"), lost, doubled),
		`"Just pressed" lasts for one frame, but a frame may run no update, or several.`)
}

func drift(s *stretch) *Finding {
	off, game := s.grew("clock_error_ms"), plain.MS(s.last.Game-s.first.Game)
	if !(math.Abs(off) > max(1, game/1000)) {
		return nil
	}
	return s.whole(math.Abs(off), fmt.Sprintf("The game's clock went %s ms wrong in %s s.", plain.Number(off), round1(game/1000)),
		"The clock is so large that its type cannot hold it plus a step, so every addition is rounded.")
}
