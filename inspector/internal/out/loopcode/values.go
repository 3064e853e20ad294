package loopcode

import (
	"fmt"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
)

// This file formats the running loop's variables, which the window shows beside the lines of code.

func ms(seconds float64) string { return fmt.Sprintf("%.2f ms", seconds*1000) }

func now(s *loopcore.Status) string {
	return fmt.Sprintf("%.3f s", max(s.Frame.Time, s.SkippedAt).Seconds())
}
func elapsed(s *loopcore.Status) string      { return ms((s.Frame.Interval - s.Frame.Dropped).Seconds()) }
func held(s *loopcore.Status) string         { return ms(s.Account.Held) }
func tick(s *loopcore.Status) string         { return fmt.Sprint(s.Frame.Tick, " so far") }
func updateLength(s *loopcore.Status) string { return ms(s.DT) }

// alpha returns "" while the frame's updates are running, because alpha is meaningful only after them.
func alpha(s *loopcore.Status) string {
	if s.Phase != loopcore.PhaseDraw && s.Phase != loopcore.PhaseMeasure {
		return ""
	}
	return fmt.Sprintf("%.2f", s.Account.Alpha)
}

// heldRealTime formats the accumulator of the classic loop, which holds real time and not game time.
func heldRealTime(s *loopcore.Status) string { return ms(s.Account.Held * s.Settings.Slow) }

func due(s *loopcore.Status) string { return fmt.Sprint(s.Due) }

func skip(s *loopcore.Status) string {
	if s.SkippedAt == 0 {
		return ""
	}
	return "skip"
}

// State lists the loop's variables as pairs of name and value. It is for a loop that has no listing.
func State(s *loopcore.Status) [][]string {
	return [][]string{
		{"frame took", readable.Time(s.Frame.Interval)}, {"its updates", fmt.Sprint(s.Frame.Updates)}, {"each of", updateLength(s)},
		{"accumulator", held(s)}, {"dropped", readable.Time(s.Frame.Dropped)}, {"alpha", alpha(s)},
	}
}

// Explain says what the line that runs next will do.
func Explain(s *loopcore.Status) string {
	if s.SkippedAt > 0 {
		return "Too soon, so this refresh is skipped. Next: wait again."
	}
	return [...]string{
		loopcore.PhaseMeasure:  "Next: wait for the next frame.",
		loopcore.PhaseAdd:      "Next: use the time that has passed.",
		loopcore.PhaseTest:     "Next: is there enough time for an update?",
		loopcore.PhaseUpdate:   "Next: update. Only this moves the game.",
		loopcore.PhaseSubtract: "Next: take that step out.",
		loopcore.PhaseDraw:     "Next: draw.",
	}[s.Phase]
}
