package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// A key comes in the first frame after its time, so it is held up to a frame longer on one display than on another.
// That bends the paths of a right game a little. So a small doubt is settled in the same scene with no further input.

// That can make a speed look inputError times off, or the ratio of the rates to inputPower. What is tied to frames
// is further off on any usual fast display: its power is 1, or a half if only its move has been cured.
const (
	inputError = 1.25
	inputPower = 1.0 / 3
)

func (d Display) isFarOff() bool {
	limit := max(wrongness(inputError), inputPower*wrongness(d.Refresh/probe.ReferenceRate))
	return slices.ContainsFunc(d.Groups, func(g Group) bool { return wrongness(g.Speed) >= limit })
}

func (c *checker) hasInputInWatch() bool {
	return slices.ContainsFunc(c.script, func(in probe.Input) bool { return in.At > c.start && in.At < c.start+c.duration })
}

// mayBeInputTiming takes a stretch with no faulty line. A path that does not fit at all may
// be a jump that is tied to frames, so that is let go only where the lines have been watched.
func (j judgedStretch) mayBeInputTiming(areLinesWatched bool) bool {
	if j.isDrawnWrong() {
		return !slices.ContainsFunc(j.drawn.Displays, Display.isFarOff)
	}
	return j.doubt != nil && len(j.drawn.Displays) > 0 && areLinesWatched && j.isPathInDoubt()
}

// isPathInDoubt is false for a doubt that has another cause, such as a crash after the stall.
func (j judgedStretch) isPathInDoubt() bool {
	_, doubt := verdictOf(j.drawn.Displays)
	return doubt != nil
}

// judgeQuietly replaces what was drawn, if the scene passes while the keys stay as they are at its start.
func (j *judgedStretch) judgeQuietly(ctx context.Context) error {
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
			"The scene from %.4g s was compared with no further input, as its paths depend on the frame in which a key comes.", drawn.StartS))
		j.drawn = drawn
		j.doubt = nil
	}
	return err
}

// afterStall moves the input that follows the start of a stall, so that it comes as late in the game as it does with none.
func afterStall(script probe.Script, start, stall time.Duration) probe.Script {
	script = slices.Clone(script)
	for i := range script {
		if script[i].At > start {
			script[i].At += stall
		}
	}
	return script
}
