package check

import (
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
)

// endSlack, in seconds, is how early a run may end and still count as complete. A run ends at its last refresh, so this
// is more than one frame of the slowest display.
const endSlack = 0.1

// endsEarly returns a run in which the game ended sooner than it did in the reference, if there is one.
func (o comparedRuns) endsEarly() (run, bool) {
	for _, r := range slices.Backward(o.runs) {
		if r.end() < min(o.reference.end(), o.reference.duration)-endSlack {
			return r, true
		}
	}
	return run{}, false
}

// watchedSeconds is how much of the watch every run reached. A game may end, or leave its page, before the end.
func (o comparedRuns) watchedSeconds() float64 {
	watched := o.reference.end()
	for _, r := range o.runs {
		watched = min(watched, r.end())
	}
	if watched < o.reference.duration-endSlack {
		return stats.Thousandths(watched)
	}
	return o.reference.duration
}

// warnings says what a verdict does not cover.
func (o comparedRuns) warnings(v Verdict) (warnings []string) {
	add := func(warning string) {
		if warning != "" {
			warnings = append(warnings, warning)
		}
	}
	if watched := o.watchedSeconds(); watched < o.reference.duration {
		add(fmt.Sprintf("The game ended after %s s of the %g s that were to be watched.", readable.Rounded(watched, 1), o.reference.duration))
	}
	add(o.samplingWarning(v))
	if v != Same {
		return warnings
	}
	add(o.unjudgedWarning())
	for _, c := range comparisons {
		if c.warning != nil {
			add(c.warning(c, o.displays))
		}
	}
	return warnings
}

// samplingWarning says that the game draws more moving numbers than could be followed in every frame. It is empty if
// all were followed.
func (o comparedRuns) samplingWarning(v Verdict) string {
	s := o.survey
	// Every moving number was followed. Any suspect is then one of those same numbers, indexed from the end of its
	// block.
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
		text += fmt.Sprintf(" That left %d unjudged: they move at random, or differ with no clear speed.", unjudged)
	}
	if unseen := len(s.suspects) + len(s.early) - mostSubjects; unseen > 0 {
		text += fmt.Sprintf(" Of those that differ, %d were too many to look at.", unseen)
	}
	return text
}

// whyLeftOut gives, for each kind of series, the reason to print when it has no speed.
var whyLeftOut = [...]string{
	fittable:     "another path on another display",
	movesRarely:  "too few moves",
	byChance:     "chance",
	unrepeatable: "a clock or an input that loopscope does not control",
}

// unjudgedWarning counts the subjects that have no speed on the display furthest from 60 Hz, and says why. It is empty
// if there are none.
func (o comparedRuns) unjudgedWarning() string {
	far := furthestDisplay(o.displays)
	var byKind [len(whyLeftOut)][]int
	var count int
	// A series counts as judged if the trail that starts from it has a speed.
	followed := len(o.reference.followed())
	isTrailJudged := map[int]bool{}
	for n, start := range o.reference.trailStarts {
		isTrailJudged[start] = far.hasSpeedOf(followed + n)
	}
	for i, s := range o.reference.subjects[:followed] {
		if !far.hasSpeedOf(i) && !isTrailJudged[i] {
			byKind[s.seriesKind] = append(byKind[s.seriesKind], i)
			count++
		}
	}
	if count == 0 {
		return ""
	}
	var parts []string
	for kind, members := range byKind {
		if len(members) == 0 {
			continue
		}
		part := fmt.Sprintf("%d for %s", len(members), whyLeftOut[kind])
		if where := o.reference.commonestPlace(members).Where; where != "" {
			part += " (" + where + ")"
		}
		parts = append(parts, part)
	}
	return fmt.Sprintf("Of the %d numbers that were followed, no speed was found for %d: %s.", followed, count, readable.List(parts))
}
