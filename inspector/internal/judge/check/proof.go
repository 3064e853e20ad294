package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

// provePatch tests each candidate patch in turn. It returns the first that makes the game pass, or else the one that
// leaves the fewest faulty lines.
func (c *playCheck) provePatch(ctx context.Context, before judgedPlay) (*Patch, error) {
	best := &Patch{Verdict: Unknown, Text: "No edit is known for these lines, or their source was not found."}
	for i, candidate := range before.report.Patches(before.accepted) {
		patch, err := c.tryPatch(ctx, before, candidate)
		if err != nil {
			return nil, err
		}
		isBetter := patch.Diff != "" && (best.Diff == "" || patch.Verdict == Same || len(patch.Left) < len(best.Left))
		if i == 0 || isBetter {
			best = patch
		}
		if best.Diff != "" && best.Verdict == Same {
			break
		}
	}
	return best, nil
}

// tryPatch checks the game again with one patch and the same input. The patch is rejected if it changes the game at 60
// Hz, or if harmIn finds a problem. A rejected patch has an empty Diff, and its Text says why.
func (c *playCheck) tryPatch(ctx context.Context, before judgedPlay, candidate lines.Patch) (*Patch, error) {
	refuse := func(patch *Patch, why string) (*Patch, error) {
		patch.Text = fmt.Sprintf("A patch was tried that %s, but %s.", candidate.Does, strings.TrimSuffix(why, "."))
		return patch, nil
	}
	// A correct patch changes how the game behaves on uneven frames. So the recorded frame times are dropped, and both
	// versions are compared at a steady rate.
	patched := *c
	patched.options.Refreshes = nil
	unpatched := before.stretches[0].checker
	if len(unpatched.played().Refreshes) > 0 {
		unpatched = patched.checkerOf(unpatched.stretch)
		if _, err := unpatched.playReference(ctx, nil); err != nil {
			return undecidedPatch(err)
		}
	}
	patched.patch = slices.Concat(c.patch, candidate.Edits)
	why, err := unpatched.harmAt60(ctx, patched.checkerOf(unpatched.stretch))
	if err != nil {
		return nil, err
	}
	if why != "" {
		return refuse(&Patch{Verdict: Unknown}, why)
	}
	after, err := patched.judgeAccepting(ctx)
	if err != nil {
		return nil, err
	}
	if where, isChanged := before.report.SpeedChangedIn(after.report); isChanged && candidate.RemovesRounding {
		return refuse(&Patch{Verdict: after.Verdict}, "with it "+where+" has another speed at 60 Hz")
	}
	patch := &Patch{Verdict: after.Verdict, SameAt60: true, Left: after.Lines}
	if harm := harmIn(before.Result, after.Result, c.options.Patch == nil); harm != "" {
		return refuse(patch, harm)
	}
	patch.Diff = candidate.Diff
	patch.Edits = candidate.Edits
	patch.Proved = candidate
	patch.Text = describePatch(candidate, after.Result)
	if len(after.accepted.Lines) > 0 {
		patch.Text += " It leaves the accepted lines as they are, and they do not count."
	}
	if unreached := linesNotReached(before, after); len(unreached) > 0 {
		patch.Text += fmt.Sprintf(" The patched game did not reach %s, so the patch is untested there.", readable.List(unreached))
	}
	return patch, nil
}

func undecidedPatch(err error) (*Patch, error) {
	if undecided, ok := errors.AsType[probe.Undecided](err); ok {
		return &Patch{Verdict: Unknown, Text: "No patch can be proved, as at an even 60 Hz " + undecided.Reason + "."}, nil
	}
	return nil, err
}

// harmAt60 describes how the patch changes or breaks the game at 60 Hz. It returns "" if the game is unchanged.
func (c *checker) harmAt60(ctx context.Context, patched *checker) (string, error) {
	first, err := patched.playReference(ctx, nil)
	if undecided, ok := errors.AsType[probe.Undecided](err); ok {
		return "with it " + undecided.Reason, nil
	}
	switch {
	case err != nil:
		return "", err
	case len(patched.unseen) > len(c.unseen):
		return "it breaks the game. " + strings.Join(patched.unseen, " "), nil
	case !c.reference.hasMotion():
		return "nothing moves, so it could not be tested", nil
	}
	change, err := c.changeAt60(ctx, first)
	if change == "" {
		return "", err
	}
	return "with it " + change + " at 60 Hz", nil
}

// linesNotReached lists up to three faulty lines that ran without the patch, but never ran with it.
func linesNotReached(before, after judgedPlay) (places []string) {
	const mostPlaces = 3
	ranIn := func(whole judgedPlay, line lines.Line) bool {
		return slices.ContainsFunc(whole.stretches, func(j judgedStretch) bool {
			return j.state.activity != nil && slices.ContainsFunc(j.state.activity.Parts, func(part probe.Part) bool {
				return part.Name == line.File && part.Line == line.Line
			})
		})
	}
	for _, line := range before.Lines {
		if ranIn(before, line) && !ranIn(after, line) && len(places) < mostPlaces {
			places = append(places, fmt.Sprintf("%s:%d", line.File, line.Line))
		}
	}
	return places
}

// harmIn returns the reason to reject a patch, or "" to accept it. With mustCure, the patch must also fix at least one
// line. If the whole game was tied to frames, it must fix them all.
func harmIn(before, after Result, mustCure bool) string {
	isNew := func(line lines.Line) bool {
		return !slices.ContainsFunc(before.Lines, func(old lines.Line) bool { return old.File == line.File && old.Line == line.Line })
	}
	switch {
	case after.Verdict == Unknown && !keepsSpeedWhenFaster(after.Displays):
		return "with it the game gets no verdict. " + after.Reason
	case before.Loop != nil && len(after.Lines) > 0:
		return "it cures only part of the game, which would then run at a different speed from the rest"
	case before.Verdict == Same && after.Verdict != Same:
		return "with it the game no longer passes. " + after.Summary
	case mustCure && after.Verdict != Same && len(after.Lines) >= len(before.Lines):
		return "it cures no line"
	case slices.ContainsFunc(after.Lines, isNew):
		line := after.Lines[slices.IndexFunc(after.Lines, isNew)]
		return fmt.Sprintf("with it %s:%d goes wrong", line.File, line.Line)
	case findings.Has(after.Findings, findings.Leap) && !findings.Has(before.Findings, findings.Leap):
		return "with it things leap after a stall, as the game's frame time has no limit. Limit that to about 0.1 s, and check again"
	case worstSpeed(after.Displays) > max(worstSpeed(before.Displays), ratioError(1+tolerance))+ratioError(1+tolerance) && before.Verdict != Differs:
		return "with it a speed is further off than before"
	}
	return ""
}

// keepsSpeedWhenFaster reports whether the speeds are correct on every display above 60 Hz. Slower displays are
// ignored, because few players have one.
func keepsSpeedWhenFaster(displays []Display) bool {
	faster := slices.DeleteFunc(slices.Clone(displays), func(d Display) bool { return d.Refresh <= probe.ReferenceRate })
	return len(faster) > 0 && !slices.ContainsFunc(faster, func(d Display) bool { return d.isOff() || len(d.Groups) == 0 })
}

func worstSpeed(displays []Display) (worst float64) {
	for _, d := range displays {
		for _, g := range d.Groups {
			worst = max(worst, ratioError(g.Speed))
		}
	}
	return worst
}

// ProvedSentence is in the text of a patch that cures the game.
const ProvedSentence = "With it, the game is the same on every display, and at 60 Hz is as it was."

func describePatch(candidate lines.Patch, after Result) string {
	sentences := []string{"The patch " + candidate.Does + "."}
	if after.Verdict == Same {
		sentences = append(sentences, ProvedSentence)
	} else {
		sentences = append(sentences, fmt.Sprintf("With it, the game is unchanged at 60 Hz, and the verdict is %q.", after.Verdict), after.Summary)
	}
	for _, outcome := range after.Outcomes {
		sentences = append(sentences, outcome.Text)
	}
	sentences = append(sentences, after.smallErrors...)
	if findings.Has(after.Findings, findings.Beat) {
		sentences = append(sentences, "Some judder is left, as things move in steps that do not line up with a display's frames; to cure that, draw between the last two steps.")
	}
	if candidate.IsBuilt {
		sentences = append(sentences, "The diff changes your source, but the edits were tested on the built code, so rebuild and check again.")
	}
	return strings.Join(sentences, " ")
}
