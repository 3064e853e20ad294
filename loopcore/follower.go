package loopcore

// ownLoopReporter is the reporter for a game that runs its own loop, as with a Marker or Ebitengine. It cannot
// start a frame itself, so it queues each step command until the game's next frame.
type ownLoopReporter struct {
	reporter
	pendingSteps []Op
}

// pauseOrStep handles the pause, resume, step and breakpoint commands. It returns false for any other command.
func (f *ownLoopReporter) pauseOrStep(c Command) bool {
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

// nextStep returns the step command in progress, or "" if there is none.
func (f *ownLoopReporter) nextStep() Op {
	if len(f.pendingSteps) == 0 {
		return ""
	}
	return f.pendingSteps[0]
}
