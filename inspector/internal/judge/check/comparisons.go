package check

import (
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// evidence is how much a difference can show. display.go has what each kind needs, to be believed.
type evidence int

const (
	void  evidence = iota // The run cannot tell of the subject, and no later comparison may.
	loose                 // A path fits poorly. Many subjects must agree, and other displays are no help.
	rough                 // A speed was measured with no fit. The displays on its side of 60 Hz must bear it out.
	exact                 // A path fits to within about a step. Either support will do.
	proof                 // Only a fault can give it.
)

// difference is how one subject on another display compares with itself on the reference display.
type difference struct {
	subject int
	// ratio is what the comparison measures there, over the same at 60 Hz. With 1, nothing differs.
	ratio    float64
	evidence evidence

	// These name what is drawn, and the comparison that found the difference.
	name string
	site probe.Site
	by   *comparison
}

// comparison is one way to compare two runs. It has one of words, doubt and warning.
type comparison struct {
	// compare looks at some of the subjects, and leaves out those of which it can tell nothing.
	compare func(ref *reference, other run, subjects []int) []difference

	// A comparison with words gives speeds, which make the groups and decide the verdict.
	// It is handed the subjects that no comparison before it has given one.
	words *wording
	// The others are handed the subjects that are in no group. They come into it only if
	// no speed is wrong. A doubt then makes the verdict unknown, and a warning is only said.
	doubt, warning func(*comparison, []Display) string
}

// wording says what is wrong with a thing whose ratio follows the frame rate.
type wording struct{ verb, cause, advice string }

var (
	movesInEachFrame = &wording{
		verb:   "moves",
		cause:  "It is moved once in each frame, however long the frame is, so its speed follows the frame rate.",
		advice: "Multiply each move by the time since the last frame, or update in fixed steps from an accumulator.",
	}
	countsFrames = &wording{
		verb:   "changes",
		cause:  "It changes after a count of frames, and not after a time. It may be an animation, a timer, or something that adds things to the scene.",
		advice: "Add up the time since the last frame in place of that count, or update in fixed steps from an accumulator.",
	}
	fallsInEachFrame = &wording{
		verb:   "gains speed",
		cause:  "A force, such as gravity, is added once in each frame, however long the frame is. So a jump's height and length follow the frame rate.",
		advice: "Multiply the force by the time since the last frame, or update in fixed steps from an accumulator.",
	}
)

// settles has a name, as a display on which it finds anything may be played again.
var settles = &comparison{compare: settledSpeeds, words: movesInEachFrame}

// comparisons has the surest first.
var comparisons = []*comparison{
	// These two have something to say only after a run with no lead-in. The second leaves what it finds to its doubt.
	{compare: eachFitted(samePathFromStart), words: movesInEachFrame},
	{compare: eachFitted(lagsFromStart), words: movesInEachFrame},
	{compare: seldomInSameFrames, words: countsFrames},
	{compare: sameFrames, words: movesInEachFrame},
	// A fall under another gravity can pass for a poor warp of time, so it is asked for before any of those.
	{compare: eachFitted(forceInEachFrame), words: fallsInEachFrame},
	{compare: eachFitted(samePath), words: movesInEachFrame},
	{compare: sameHops(hop.isInEachFrame), words: movesInEachFrame},
	settles,
	{compare: sameFirstFrames, words: movesInEachFrame},
	{compare: eachFitted(warpedPath), words: movesInEachFrame},
	{compare: eachFitted(warpedFall), words: movesInEachFrame},
	{compare: heldSpeeds, words: movesInEachFrame},
	{compare: sameHops(hop.followsRest), words: countsFrames},

	{compare: eachFitted(lagsFromStart), doubt: doubtOfLag},
	{compare: eachFitted(roughPace), doubt: doubtOfPace},
	{compare: eachFitted(reachOfPath), doubt: doubtOfReach},
	{compare: addedThings, warning: warningOfThings},
}

// eachFitted makes a comparison from a function that looks at one fittable subject.
func eachFitted(look func(s *subject, other run, i int) (difference, bool)) func(*reference, run, []int) []difference {
	return func(ref *reference, other run, subjects []int) (found []difference) {
		for _, i := range subjects {
			// A series that is not as in the reference even before the change tells nothing.
			if ref.subjects[i].nature != fittable || !ref.startsAlike(i, other) {
				continue
			}
			if d, ok := look(&ref.subjects[i], other, i); ok {
				d.subject = i
				found = append(found, d)
			}
		}
		return found
	}
}

// apply runs one comparison, and fills in what all its differences share.
func (c *comparison) apply(ref *reference, other run, subjects []int) []difference {
	// An uncertain subject may show any speed at all, so it is heard only on those that have a cause.
	speeds := []float64{1, other.frameRatio(), other.fps() / ref.fps()}
	found := slices.DeleteFunc(c.compare(ref, other, subjects), func(d difference) bool {
		isClear := c.words != nil && slices.ContainsFunc(speeds, func(speed float64) bool { return alike(d.ratio, speed) })
		return ref.subjects[d.subject].isUncertain && !isClear && (d.evidence != void || c.words == nil)
	})
	for n, d := range found {
		found[n].by = c
		found[n].name = ref.subjects[d.subject].Name
		found[n].site = ref.subjects[d.subject].Site
	}
	return found
}

// speedsIn gives each subject the speed of the first comparison that has one for it.
func (ref *reference) speedsIn(other run) (all []difference) {
	isAnswered := map[int]bool{}
	for _, c := range comparisons {
		if c.words == nil {
			continue
		}
		for _, d := range c.apply(ref, other, ref.subjectsBut(func(i int) bool { return isAnswered[i] })) {
			isAnswered[d.subject] = true
			if d.evidence != void {
				all = append(all, d)
			}
		}
	}
	return all
}

// otherDifferencesIn runs the other comparisons, on the subjects that are in none of a display's groups.
func (ref *reference) otherDifferencesIn(other run, d Display) map[*comparison][]difference {
	otherDifferences := map[*comparison][]difference{}
	for _, c := range comparisons {
		if c.words == nil {
			otherDifferences[c] = c.apply(ref, other, ref.subjectsBut(d.hasSpeedOf))
		}
	}
	return otherDifferences
}

func (ref *reference) subjectsBut(isLeftOut func(int) bool) (subjects []int) {
	for i := range ref.subjects {
		if !isLeftOut(i) {
			subjects = append(subjects, i)
		}
	}
	return subjects
}
