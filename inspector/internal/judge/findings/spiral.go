package findings

import (
	"cmp"
	"fmt"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

const (
	// usualHz is assumed when the frame cap or the refresh rate is not known.
	usualHz = 60

	// A frame is overloaded if its updates take fullShare of the time that they simulate. That is 100%, less rounding.
	fullShare = 0.999
	// A swollen frame is overloaded already at swollenShare. A frame is swollen if it runs at least swollenUpdates
	// updates, and they take longer than swollenFrames normal frames. That limit is never under 50 ms.
	swollenShare   = 0.85
	swollenUpdates = 4
	swollenFrames  = 3

	// A spiral needs spiralWorkMS of updates, in at least spiralFrames overloaded frames in a row. If an update takes
	// seconds, a run has few frames, so spiralUpdates updates are enough too.
	spiralWorkMS  = 500
	spiralFrames  = 4
	spiralUpdates = 8
)

// overload is a series of consecutive frames whose updates take about as long as the time that they simulate.
type overload struct {
	from, to, frames int
	workMS, updates  float64
	longest          sample
}

type overloadTally struct{ current, heaviest overload }

func (t *overloadTally) read(part frames, s *stretch) {
	frameMS := 1000 / min(cmp.Or(s.last.FPS, usualHz), cmp.Or(s.displayHz, s.settings.Refresh, usualHz), usualHz)
	run := &t.current
	for _, f := range part {
		if f.updates == 0 || f.step <= 0 {
			continue
		}
		share := float64(f.update) / (float64(f.updates) * float64(f.step) * s.slow)
		swollen := f.updates >= swollenUpdates && float64(f.update) > swollenFrames*frameMS
		overloaded := share >= fullShare || swollen && share >= swollenShare
		if !overloaded {
			*run = overload{}
			continue
		}
		if run.frames == 0 {
			run.from = int(f.at)
		}
		run.to = int(f.at)
		run.frames++
		run.workMS += float64(f.update)
		run.updates += float64(f.updates)
		if f.update > run.longest.update {
			run.longest = f
		}
		if run.workMS > t.heaviest.workMS {
			t.heaviest = *run
		}
	}
}

// catchesUp reports whether the loop runs more updates when it is behind.
func catchesUp(s *stretch) bool {
	if !s.settingsKnown {
		return !s.hasVariableStep()
	}
	loop := s.kind()
	return !loop.NoClock && !loop.NoStep
}

// spiral looks for the spiral of death: overloaded frames in a row, with 0.5 s of updates among them. The row must have
// four frames, or eight updates. fullShare and swollenShare define an overloaded frame.
func spiral(s *stretch) *Finding {
	run := s.overload.heaviest
	lasts := run.frames >= spiralFrames || run.updates >= spiralUpdates
	if !catchesUp(s) || run.workMS < spiralWorkMS || !lasts {
		return nil
	}
	cost := run.workMS / run.updates
	evidence := fmt.Sprintf("An update takes %s ms and simulates %s ms. Frames grew to %s ms",
		readable.Number(cost), readable.Number(s.realStep()), oneDecimal(run.longest.work()))
	cause := "Each update takes almost as long as the time it simulates. So the loop needs very long frames to catch up after any other work."
	if cost >= fullShare*s.realStep() {
		evidence += fmt.Sprintf(", and the game can run at %s of its speed at best", percent(min(s.realStep()/cost, 1)))
		cause = "Each update takes longer than the time it simulates, so catching up only puts the loop further behind."
	}
	return &Finding{Evidence: evidence + ".", Cause: cause, From: int64(run.from), To: int64(run.to), weight: run.workMS}
}
