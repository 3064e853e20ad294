package check

import (
	"fmt"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
)

// watchedSeconds is how much of the watch every run reached. A game may end, or leave its page, before the end.
func (o outcome) watchedSeconds() float64 {
	// A run ends at its last refresh, and this is more than one frame of the slowest display.
	const slack = 0.1
	watched := o.reference.end()
	for _, r := range o.runs {
		watched = min(watched, r.end())
	}
	if watched < o.reference.duration-slack {
		return stats.Thousandths(watched)
	}
	return o.reference.duration
}

// warnings says what a verdict does not cover.
func (o outcome) warnings(v Verdict) (warnings []string) {
	add := func(warning string) {
		if warning != "" {
			warnings = append(warnings, warning)
		}
	}
	if watched := o.watchedSeconds(); watched < o.reference.duration {
		add(fmt.Sprintf("The game ended after %s s of the %g s that were to be watched.", readable.Rounded(watched, 1), o.reference.duration))
	}
	add(o.thinning(v))
	if v != Same {
		return warnings
	}
	add(o.leftOut())
	for _, c := range comparisons {
		if c.warning != nil {
			add(c.warning(c, o.displays))
		}
	}
	return warnings
}

// thinning tells of the numbers that were not followed in each frame.
func (o outcome) thinning(v Verdict) string {
	s := o.survey
	if s.moving == 0 {
		return ""
	}
	followed := len(o.reference.followed())
	text := fmt.Sprintf("It draws %d numbers that move, and %d of them were followed in each frame.", followed+s.moving, followed)
	if v != Same {
		return text
	}
	text += fmt.Sprintf(" The others were compared at %d moments.", len(o.reference.Snapshots))
	if unjudged := s.byChance + len(s.suspects) - s.cleared; unjudged > 0 {
		text += fmt.Sprintf(" That left %d unjudged, as they move by chance or take another path.", unjudged)
	}
	return text
}

// whyLeftOut has what keeps a subject of each nature from being given a speed.
var whyLeftOut = [...]string{
	fittable:     "another path on another display",
	seldom:       "too few moves",
	byChance:     "chance",
	unrepeatable: "a clock or an input that we do not control",
}

// leftOut tells of the subjects that have no speed on the display where a fault would show most.
func (o outcome) leftOut() string {
	far := furthestDisplay(o.displays)
	var byNature [len(whyLeftOut)][]int
	var count int
	// A series counts as judged if the thing that it had at the change was.
	followed := len(o.reference.followed())
	isThreadJudged := map[int]bool{}
	for n, start := range o.reference.threadStarts {
		isThreadJudged[start] = far.hasSpeedOf(followed + n)
	}
	for i, s := range o.reference.subjects[:followed] {
		if !far.hasSpeedOf(i) && !isThreadJudged[i] {
			byNature[s.nature] = append(byNature[s.nature], i)
			count++
		}
	}
	if count == 0 {
		return ""
	}
	var parts []string
	for nature, members := range byNature {
		if len(members) == 0 {
			continue
		}
		part := fmt.Sprintf("%d for %s", len(members), whyLeftOut[nature])
		if where := o.reference.commonestPlace(members).Where; where != "" {
			part += " (" + where + ")"
		}
		parts = append(parts, part)
	}
	return fmt.Sprintf("Of the %d numbers that were followed, no speed was found for %d: %s.", followed, count, list(parts))
}
