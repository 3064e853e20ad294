package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// A key event arrives in the first frame after its time, so a key is held up to one frame longer on one display than on
// another. This changes the paths of a correct game slightly. So if a scene with input in it looks only slightly wrong,
// it is judged again with no further input.

// Input timing can make a speed look wrong by a factor of inputError, or by the ratio of the refresh rates raised to
// inputPower if that is larger. This is 25%, or 34% at 144 Hz and 59% at 240 Hz. A real fault is larger on any usual
// fast display: its power is 1, or 0.5 if the move uses delta time and the acceleration does not.
const (
	inputError = 1.25
	inputPower = 1.0 / 3
)

func (d Display) isFarOff() bool {
	limit := max(ratioError(inputError), inputPower*ratioError(d.Refresh/probe.ReferenceRate))
	return slices.ContainsFunc(d.Groups, func(g Group) bool { return ratioError(g.Speed) >= limit })
}

func (c *checker) hasInputInWatch() bool {
	return slices.ContainsFunc(c.script, func(in probe.Input) bool { return in.At > c.start && in.At < c.start+c.duration })
}

// mayBeInputTiming reports whether input timing could explain why a stretch did not pass. The caller checks that the
// stretch has no faulty line. A path that does not fit at all could also be a jump that is tied to frames, so that case
// is excused only if the game's lines were watched.
func (j judgedStretch) mayBeInputTiming(areLinesWatched bool) bool {
	if j.isDrawnWrong() {
		return !slices.ContainsFunc(j.drawn.Displays, Display.isFarOff)
	}
	return j.doubt != nil && len(j.drawn.Displays) > 0 && areLinesWatched && j.isPathInDoubt()
}

// isPathInDoubt reports whether the verdict is Unknown because of the paths, and not for another reason such as a crash
// after the stall.
func (j judgedStretch) isPathInDoubt() bool {
	_, doubt := verdictOf(j.drawn.Displays)
	return doubt != nil
}

// judgeWithoutLaterInput compares the scene again, with no input after its start. Keys that are down stay down. If the
// scene then passes, that result replaces j.drawn.
func (j *judgedStretch) judgeWithoutLaterInput(ctx context.Context) error {
	quiet := *j.checker
	quiet.script = slices.DeleteFunc(slices.Clone(j.script), func(in probe.Input) bool { return in.At > j.start })
	drawn := newResult()
	first, err := quiet.findMotion(ctx)
	if err == nil {
		err = quiet.judgeDrawing(ctx, &drawn, first)
	}
	if _, isUndecided := errors.AsType[probe.Undecided](err); isUndecided {
		return nil
	}
	if err == nil && drawn.Verdict == Same {
		drawn.Warnings = append(drawn.Warnings, fmt.Sprintf(
			"The scene from %.4g s was compared with no further input, as its motion depends on the exact frame in which a key is pressed.", drawn.StartS))
		j.drawn = drawn
		j.doubt = nil
	}
	return err
}

// afterStall returns the script with each input after start delayed by the stall's length. The game then gets that
// input at the same point as in a run with no stall.
func afterStall(script probe.Script, start, stall time.Duration) probe.Script {
	script = slices.Clone(script)
	for i := range script {
		if script[i].At > start {
			script[i].At += stall
		}
	}
	return script
}
