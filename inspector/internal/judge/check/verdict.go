package check

import (
	"cmp"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// commonFastRate is the best-known high refresh rate, so messages use it where they can.
const commonFastRate = 144

func (d Display) offGroups() []Group {
	return slices.DeleteFunc(slices.Clone(d.Groups), Group.KeepsSpeed)
}

func (d Display) isOff() bool { return len(d.offGroups()) > 0 }

// offOnlyWhenSlower reports whether the speed is wrong below the reference's rate, and nowhere else.
func offOnlyWhenSlower(displays []Display) bool {
	offWhenFaster := slices.ContainsFunc(displays, func(d Display) bool { return d.Refresh > probe.ReferenceRate && d.isOff() })
	return !offWhenFaster && slices.ContainsFunc(displays, Display.isOff)
}

func verdictOf(displays []Display) (Verdict, error) {
	if slices.ContainsFunc(displays, Display.isOff) {
		if someSeriesKeepsItsSpeed(displays) {
			return Partly, nil
		}
		return Differs, nil
	}
	for _, d := range displays {
		if d.Refresh != probe.ReferenceRate && len(d.speeds) == 0 {
			return Unknown, probe.Undecided{Reason: anotherPath(d)}
		}
	}
	for _, c := range comparisons {
		if c.doubt == nil {
			continue
		}
		if reason := c.doubt(c, displays); reason != "" {
			return Unknown, probe.Undecided{Reason: reason}
		}
	}
	return Same, nil
}

// someSeriesKeepsItsSpeed reports whether any one subject has the correct speed on every display that shows a fault.
func someSeriesKeepsItsSpeed(displays []Display) bool {
	off := slices.DeleteFunc(slices.Clone(displays), func(d Display) bool { return !d.isOff() })
	for subject := range off[0].speeds {
		if !slices.ContainsFunc(off, func(d Display) bool { return !alike(d.speeds[subject], 1) }) {
			return true
		}
	}
	return false
}

// displayToReport chooses which display a message describes. shows returns how strongly a display shows the fault, or
// 0. The choice is 144 Hz if that shows the fault, and otherwise the display that shows it most. Displays below 60 Hz
// come last, because few players have one.
func displayToReport(displays []Display, shows func(Display) float64) (Display, bool) {
	showing := slices.DeleteFunc(slices.Clone(displays), func(d Display) bool { return !(shows(d) > 0) })
	if len(showing) == 0 {
		return Display{}, false
	}
	rank := func(d Display) int {
		switch {
		case d.Refresh == commonFastRate:
			return 2
		case d.Refresh >= probe.ReferenceRate:
			return 1
		}
		return 0
	}
	return slices.MaxFunc(showing, func(a, b Display) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(shows(a), shows(b)))
	}), true
}

// ratioError returns how far a ratio is from 1, on a log scale. So half speed and double speed are equally wrong.
func ratioError(speed float64) float64 { return math.Abs(math.Log(max(speed, 0.01))) }
