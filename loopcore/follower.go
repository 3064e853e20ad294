package loopcore

// follower is the reporter of a loop that someone else runs. It cannot make a
// frame happen, so each step waits until that loop comes round.
type follower struct {
	reporter
	pendingSteps []Op
}

// pauseOrStep obeys the commands that stop and start the game, and reports whether this was one.
func (f *follower) pauseOrStep(c Command) bool {
	switch c.Op {
	case Pause, Resume:
		f.paused = c.Op == Pause
		f.pendingSteps = nil
		f.reason = ""
	case StepUpdate, StepFrame:
		f.paused = true
		f.pendingSteps = append(f.pendingSteps, c.Op)
		f.reason = ""
	case Break:
		f.setBreakpoints(c.Breakpoints)
	default:
		return false
	}
	return true
}

// nextStep returns the step that is under way, or "".
func (f *follower) nextStep() Op {
	if len(f.pendingSteps) == 0 {
		return ""
	}
	return f.pendingSteps[0]
}
