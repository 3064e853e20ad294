package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

// provePatch plays the game with each patch in turn. It takes the first that cures the game, or else the one that leaves least.
func (c *checker) provePatch(ctx context.Context, before Result, report lines.Report) (*Patch, error) {
	best := &Patch{Verdict: Unknown, Text: "No edit is known for these lines, or their source was not found."}
	for i, candidate := range report.Patches() {
		patch, err := c.tryPatch(ctx, before, report, candidate)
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

// tryPatch leaves the diff out if the patch is not to be offered.
func (c *checker) tryPatch(ctx context.Context, before Result, report lines.Report, candidate lines.Patch) (*Patch, error) {
	patched := &checker{player: c.player, options: c.options, script: c.script, start: c.start, patch: candidate.Edits}
	patched.options.WantsPicture = false
	refuse := func(patch *Patch, why string) (*Patch, error) {
		patch.Text = fmt.Sprintf("A patch was tried that %s, but %s.", candidate.Does, strings.TrimSuffix(why, "."))
		return patch, nil
	}
	first, err := patched.playReference(ctx, nil)
	if undecided, ok := errors.AsType[probe.Undecided](err); ok {
		return refuse(&Patch{Verdict: Unknown}, "with it "+undecided.Reason)
	}
	if err != nil {
		return nil, err
	}
	if len(patched.unseen) > len(c.unseen) {
		return refuse(&Patch{Verdict: Unknown}, "it breaks the game. "+strings.Join(patched.unseen, " "))
	}
	if !c.reference.hasMotion() {
		return refuse(&Patch{Verdict: Unknown}, "nothing moves by which to prove it")
	}
	change, err := c.changeAt60(ctx, first)
	if err != nil {
		return nil, err
	}
	if change != "" {
		return refuse(&Patch{Verdict: Unknown}, "with it "+change+" at 60 Hz")
	}
	after := newResult()
	reportAfter, err := patched.judge(ctx, &after, first, nil)
	if err != nil {
		return nil, err
	}
	if where, isChanged := report.SpeedChangedIn(reportAfter); isChanged && candidate.Unrounds {
		return refuse(&Patch{Verdict: after.Verdict}, "with it "+where+" has another speed at 60 Hz")
	}
	patch := &Patch{Verdict: after.Verdict, SameAt60: true, Left: after.Lines}
	if harm := harmIn(before, after); harm != "" {
		return refuse(patch, harm)
	}
	patch.Diff = candidate.Diff
	patch.Edits = candidate.Edits
	patch.Text = describePatch(candidate, after)
	return patch, nil
}

// harmIn says what makes a patched game no better, or in any way worse.
func harmIn(before, after Result) string {
	isNew := func(line lines.Line) bool {
		return !slices.ContainsFunc(before.Lines, func(old lines.Line) bool { return old.File == line.File && old.Line == line.Line })
	}
	switch {
	case after.Verdict == Unknown && !keepsSpeedWhenFaster(after.Displays):
		return "with it the game gets no verdict. " + after.Reason
	case before.Loop != nil && len(after.Lines) > 0:
		return "it cures only a part, which would then be out of step with the rest"
	case after.Verdict != Same && len(after.Lines) >= len(before.Lines):
		return "it cures no line"
	case slices.ContainsFunc(after.Lines, isNew):
		line := after.Lines[slices.IndexFunc(after.Lines, isNew)]
		return fmt.Sprintf("with it %s:%d goes wrong", line.File, line.Line)
	case findings.Has(after.Findings, findings.Leap) && !findings.Has(before.Findings, findings.Leap):
		return "with it things leap after a stall, as the game's frame time has no limit. Limit that to about 0.1 s, and check again"
	case worstSpeed(after.Displays) > max(worstSpeed(before.Displays), wrongness(1+tolerance))+wrongness(1+tolerance) && before.Verdict != Differs:
		return "with it a speed is further off than before"
	}
	return ""
}

// keepsSpeedWhenFaster reports whether the game is right on the displays that most players have, whatever a slow one does to it.
func keepsSpeedWhenFaster(displays []Display) bool {
	faster := slices.DeleteFunc(slices.Clone(displays), func(d Display) bool { return d.Refresh <= probe.ReferenceRate })
	return len(faster) > 0 && !slices.ContainsFunc(faster, func(d Display) bool { return d.isOff() || len(d.Groups) == 0 })
}

func worstSpeed(displays []Display) (worst float64) {
	for _, d := range displays {
		for _, g := range d.Groups {
			worst = max(worst, wrongness(g.Speed))
		}
	}
	return worst
}

func describePatch(candidate lines.Patch, after Result) string {
	sentences := []string{"The patch " + candidate.Does + "."}
	if after.Verdict == Same {
		sentences = append(sentences, "With it, the game is the same on every display, and at 60 Hz is as it was.")
	} else {
		sentences = append(sentences, fmt.Sprintf("With it, the game at 60 Hz is as it was, and the verdict is %q.", after.Verdict), after.Summary)
	}
	for _, outcome := range after.Outcomes {
		sentences = append(sentences, outcome.Text)
	}
	sentences = append(sentences, after.smallErrors...)
	if findings.Has(after.Findings, findings.Beat) {
		sentences = append(sentences, "Some judder is left, as things move in steps that do not line up with a display's frames; to cure that, draw between the last two steps.")
	}
	if candidate.IsBuilt {
		sentences = append(sentences, "The diff is of your source, and the proof was of the built code with the same edits, so build it and check again.")
	}
	return strings.Join(sentences, " ")
}
