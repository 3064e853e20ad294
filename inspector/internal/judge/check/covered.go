package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// A title screen runs few of a game's state-changing lines, and a first level runs about half. If no more than these
// shares ran, the result warns that play may not have been reached. The first share is for input found by exploring.
// The second is for the user's own input, which is trusted more.
const (
	leastShareOfFound = 0.5
	leastShareOfGiven = 0.2
)

// tellCoverage fills in r.Covered. If the game passed but may never have left its title screen, the summary starts with
// that warning. That is so if too few lines ran, or if some did not run and the input started no new one.
func (c *playCheck) tellCoverage(ctx context.Context, r *Result, whole judgedPlay) error {
	from, until := c.span()
	covered := &Covered{LengthS: max(until.Seconds(), r.StartS+r.DurationS), Text: "It was judged " + describeTimes(r.Stretches) + ". "}
	r.Covered = covered
	takesInput := c.explored == nil || c.explored.Trace.Activity.Offers.TakesInput()
	covered.MayMissPlay = takesInput && len(r.Played.Script) == 0
	if c.options.Script == nil && covered.MayMissPlay && r.Verdict == Same {
		r.Warnings = append(r.Warnings, "No key was pressed, so a player that moves only on input was not judged.")
	}
	leastShare := leastShareOfGiven
	if c.explored != nil {
		leastShare = leastShareOfFound
		r.TriedInput = c.explored.Text
		r.Warnings = append(r.Warnings, c.explored.Warnings...)
		if c.options.Start == 0 {
			r.TriedUntilS = until.Seconds()
		}
	}
	if activity := whole.activity; activity != nil && len(activity.Lines) > 0 {
		unplayed := unplayedLines(activity, from, until)
		ran, of := len(activity.Lines)-len(unplayed), len(activity.Lines)
		covered.Ran, covered.Of = &ran, &of
		covered.Text += describeLines(ran, unplayed)
		covered.MayMissPlay = covered.MayMissPlay && ran < of || takesInput && float64(ran) <= leastShare*float64(of)
		if r.Verdict == Same && takesInput && ran < of && !covered.MayMissPlay {
			reached, err := c.inputReachesMore(ctx, activity, until)
			if err != nil {
				return err
			}
			covered.MayMissPlay = !reached
		}
	} else {
		covered.Text += "How much of the game's code ran is not known."
	}
	if covered.MayMissPlay && r.Verdict == Same {
		r.Summary = "Play may not have been reached, so this may be only the title screen. " + r.Summary
	}
	return nil
}

func unplayedLines(activity *probe.Activity, from, until time.Duration) []probe.PartID {
	hasRun := map[probe.PartID]bool{}
	for _, part := range activity.Parts {
		slot, ok := part.FirstSlot(probe.SlotAt(from))
		hasRun[part.PartID] = ok && slot <= probe.SlotAt(until)
	}
	return slices.DeleteFunc(slices.Clone(activity.Lines), func(id probe.PartID) bool { return hasRun[id] })
}

// inputReachesMore reports whether the input made any more code run, by playing the game again with no input. It is
// false, for example, when a click missed the Start button.
func (c *playCheck) inputReachesMore(ctx context.Context, played *probe.Activity, until time.Duration) (bool, error) {
	c.progress.begin("no input")
	idle, err := c.player.Play(ctx, probe.Survey(nil, until+probe.Slot))
	if _, isUndecided := errors.AsType[probe.Undecided](err); isUndecided {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	runsAnyway := map[probe.PartID]bool{}
	for _, part := range idle.Activity.Parts {
		runsAnyway[part.PartID] = true
	}
	return slices.ContainsFunc(played.Parts, func(part probe.Part) bool {
		counts := part.Kind == probe.StateLine || part.Kind == probe.CallLine && part.KeepsRunning(0, len(part.Frames))
		return counts && !runsAnyway[part.PartID]
	}), nil
}

// describeTimes lists the judged times, as in "from 0 to 20 s". Adjacent stretches are merged.
func describeTimes(stretches []Stretch) string {
	var spans []string
	for i := 0; i < len(stretches); {
		from, until := stretches[i].StartS, stretches[i].StartS
		for ; i < len(stretches) && stretches[i].StartS <= until+endSlack; i++ {
			until = max(until, stretches[i].StartS+stretches[i].DurationS)
		}
		spans = append(spans, fmt.Sprintf("from %s to %s s", readable.Rounded(from, 2), readable.Rounded(until, 2)))
	}
	return readable.List(spans)
}

func describeLines(ran int, unplayed []probe.PartID) string {
	switch {
	case len(unplayed) == 0 && ran == 1:
		return "It ran the one line that can change the game."
	case len(unplayed) == 0:
		return fmt.Sprintf("It ran every one of the %d lines that can change the game.", ran)
	}
	text := fmt.Sprintf("It ran %d of the %s that can change the game.", ran, readable.Count(ran+len(unplayed), "line"))
	if len(unplayed) == 1 {
		return fmt.Sprintf("%s %s:%d never took effect, and is not judged.", text, unplayed[0].Name, unplayed[0].Line)
	}
	counts := map[string]int{}
	for _, id := range unplayed {
		counts[id.Name]++
	}
	file := slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return cmp.Compare(counts[a], counts[b]) })
	if len(counts) == 1 {
		return fmt.Sprintf("%s The other %d, in %s, never took effect, and are not judged.", text, len(unplayed), file)
	}
	return fmt.Sprintf("%s The other %d never took effect, and are not judged; %s has most of them.", text, len(unplayed), file)
}
