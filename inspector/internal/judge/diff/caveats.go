package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
)

// seemsToContradict reports whether a reader could take a figure as evidence against the overall verdict.
func (r *Result) seemsToContradict(f Figure) bool {
	switch {
	case f.direction == Same || r.TooShort:
		return false
	case r.Verdict == Better || r.Verdict == Worse:
		return f.direction != r.Verdict
	case r.Verdict == Same && r.Conclusive:
		// The summary of this verdict already says that small changes are noise.
		return f.isLarge || f.IsOverruled
	}
	// A change in either direction fits "mixed" and "can't tell".
	return f.IsOverruled
}

// caveats explains each figure, zone and finding that seems to contradict the verdict.
func (r *Result) caveats(long longFrames) (texts []string) {
	say := func(format string, args ...any) { texts = append(texts, fmt.Sprintf(format, args...)) }
	var notDisplayed, noisy []Figure
	for _, f := range slices.Concat(r.FigureList, r.ZoneList) {
		switch {
		case !r.seemsToContradict(f):
		case f.isUncounted && f.Label == stallsLabel:
			before, after, _, _ := f.Texts()
			say("Stalls a minute went from %s to %s, but that is not counted. A frame is a stall only if it stands out from the frames around it, "+
				"so a slow or uneven game can have fewer stalls. Frames of %.0f ms or more, stalls or not, went from %.1f to %.1f a minute.",
				before, after, long.limitMS, long.beforeRate, long.afterRate)
		case f.isUncounted:
			notDisplayed = append(notDisplayed, f)
		default:
			noisy = append(noisy, f)
		}
	}
	if len(notDisplayed) > 0 {
		say("The game's own frame times are not counted, because the verdict is about the frames that reached the display: %s.", r.listChanges(largestFirst(notDisplayed)))
	}
	if len(noisy) > 0 {
		advice := ""
		if slices.ContainsFunc(noisy, func(f Figure) bool { return f.isLarge }) {
			advice = " Record more runs to find out."
		}
		say("Not in the verdict, because the change may be only noise: %s.%s", r.listChanges(largestFirst(noisy)), advice)
	}
	if r.Conclusive && len(r.New) > 0 && (r.Verdict == Better || r.Verdict == Same) {
		say("Only the figures decide the verdict, so look at what is new in the findings too: %s.", listIDs(r.New))
	}
	if r.Conclusive && len(r.Gone) > 0 && (r.Verdict == Worse || r.Verdict == Same) {
		say("Only the figures decide the verdict, so it gives no credit for what has gone from the findings: %s.", listIDs(r.Gone))
	}
	return texts
}

// largestFirst sorts figures by how far they moved. It drops the mean frame time if the frame rate is there to say the same.
func largestFirst(figures []Figure) []Figure {
	if slices.ContainsFunc(figures, func(f Figure) bool { return f.Label == fpsLabel }) {
		figures = slices.DeleteFunc(figures, func(f Figure) bool { return f.Label == meanLabel })
	}
	slices.SortStableFunc(figures, func(a, b Figure) int { return cmp.Compare(b.marginsMoved, a.marginsMoved) })
	return figures
}

func listIDs(found []findings.Finding) string { return readable.List(idsOf(found)) }

// listChanges names the first few figures, each with its values before and after.
func (r *Result) listChanges(figures []Figure) string {
	// The table shows the rest.
	const mostNamed = 3
	var named []string
	for _, f := range figures[:min(len(figures), mostNamed)] {
		name := f.Label
		if _, isZone := r.Zones[name]; isZone {
			name = fmt.Sprintf("the zone %.60s", f.Label)
		}
		before, after, _, _ := f.Texts()
		named = append(named, fmt.Sprintf("%s from %s to %s", name, before, after))
	}
	if more := len(figures) - mostNamed; more > 0 {
		named = append(named, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(named, "; ")
}
