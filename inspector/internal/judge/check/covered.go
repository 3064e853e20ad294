package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// A title runs few of a game's lines, and a first level about half. Up to these shares, play may not have been
// reached. The user's own input is trusted further than one that we have found.
const (
	leastShareOfFound = 0.5
	leastShareOfGiven = 0.2
)

// tellCoverage says what a result covers. A pass that may be of a title says that first.
func (c *course) tellCoverage(r *Result, whole judgedPlay) {
	from, until := c.span()
	covered := &Covered{LengthS: max(until.Seconds(), r.StartS+r.DurationS)}
	sentences := []string{"It was judged " + describeTimes(r.Stretches) + "."}
	awaitsInput := len(r.Played.Script) == 0 && (c.explored == nil || c.explored.Trace.Activity.Offers.TakesInput())
	covered.MayMissPlay = awaitsInput
	if activity := whole.activity; activity != nil && len(activity.Lines) > 0 {
		unplayed := slices.Clone(activity.Lines)
		for _, part := range activity.Parts {
			if slot, ok := part.FirstSlot(probe.SlotAt(from)); ok && slot <= probe.SlotAt(until) {
				unplayed = slices.DeleteFunc(unplayed, func(id probe.PartID) bool { return id == part.PartID })
			}
		}
		covered.Of = new(len(activity.Lines))
		covered.Ran = new(len(activity.Lines) - len(unplayed))
		sentences = append(sentences, describeLines(*covered.Ran, unplayed))
		leastShare := leastShareOfGiven
		if c.explored != nil {
			leastShare = leastShareOfFound
		}
		covered.MayMissPlay = awaitsInput && len(unplayed) > 0 || float64(*covered.Ran) <= leastShare*float64(*covered.Of)
	} else {
		sentences = append(sentences, "How much of the game's code ran is not known.")
	}
	covered.Text = strings.Join(sentences, " ")
	r.Covered = covered
	if c.explored != nil {
		r.TriedInput = c.explored.Text
		if c.options.Start == 0 {
			r.TriedUntilS = until.Seconds()
		}
		r.Warnings = append(r.Warnings, c.explored.Warnings...)
	}
	if c.options.Script == nil && awaitsInput && r.Verdict == Same {
		r.Warnings = append(r.Warnings, "No key was pressed, so a player that moves only on input was not judged.")
	}
	if covered.MayMissPlay && r.Verdict == Same {
		r.Summary = "Play may not have been reached, so this may be only the title. " + r.Summary + " To judge your own play, record it with attach --record, and give that as --input."
	}
}

// describeTimes joins the stretches that touch.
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
		return fmt.Sprintf("%s %s:%d was not reached, and is not judged.", text, unplayed[0].Name, unplayed[0].Line)
	}
	counts := map[string]int{}
	for _, id := range unplayed {
		counts[id.Name]++
	}
	file := slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return cmp.Compare(counts[a], counts[b]) })
	if len(counts) == 1 {
		return fmt.Sprintf("%s The other %d, in %s, were not reached, and are not judged.", text, len(unplayed), file)
	}
	return fmt.Sprintf("%s The other %d were not reached, and are not judged; %s has most of them.", text, len(unplayed), file)
}
