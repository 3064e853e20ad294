package check

import (
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// evidence is how far a measured speed can be trusted. A wrong speed with weak evidence needs support, either from
// other subjects or from other displays. The rules are in hasEnoughEvidence and isOffElsewhere.
type evidence int

const (
	noEvidence    evidence = iota // The run is unreliable for this subject, so later comparisons skip it.
	looseFit                      // The path fits poorly. Only many agreeing subjects can confirm the speed.
	roughEstimate                 // The speed was measured without a fit. Only other displays can confirm it.
	exactFit                      // The path fits to within about one step. Either kind of support is enough.
	conclusive                    // A correct game cannot produce this result, so it needs no support.
)

// difference is how one subject on another display compares with itself on the reference display.
type difference struct {
	subject int
	// ratio is the measurement on the other display, divided by the same measurement at 60 Hz. 1 means no difference.
	ratio    float64
	evidence evidence

	// These name what is drawn, and the comparison that found the difference.
	name string
	site probe.Site
	by   *comparison
}

// comparison is one way to compare two runs. Exactly one of words, doubt and warning is set.
type comparison struct {
	// compare returns a difference for each of the given subjects that it can measure.
	compare func(ref *reference, other run, subjects []int) []difference

	// words is set for a comparison that measures speeds, which decide the verdict. Such a comparison gets only the
	// subjects that no earlier comparison has measured.
	words *wording
	// A comparison with doubt or warning gets the subjects that ended up with no speed, and is used only if no speed is
	// wrong. Text from doubt makes the verdict Unknown. Text from warning is only printed.
	doubt, warning func(*comparison, []Display) string
}

// wording is the text of the finding for a thing whose speed follows the frame rate.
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

// settledComparison is named so that retry can recognise its results: a display on which it finds anything may be
// played again.
var settledComparison = &comparison{compare: settledSpeeds, words: movesInEachFrame}

// comparisons lists the most reliable comparison first. A subject gets its speed from the first one that can measure
// it.
var comparisons = []*comparison{
	// These two apply only after a run with no lead-in. lagsFromStart gives no speed here: it hides its subjects from
	// the comparisons below, so that doubtOfLag gets them.
	{compare: eachFitted(samePathFromStart), words: movesInEachFrame},
	{compare: eachFitted(lagsFromStart), words: movesInEachFrame},
	{compare: seldomInSameFrames, words: countsFrames},
	{compare: sameFrames, words: movesInEachFrame},
	// A fall under the wrong gravity can look roughly like the same fall at another speed. So gravity is tested before
	// any path is fitted.
	{compare: eachFitted(forceInEachFrame), words: fallsInEachFrame},
	{compare: eachFitted(samePath), words: movesInEachFrame},
	{compare: sameHops(hop.isInEachFrame), words: movesInEachFrame},
	settledComparison,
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

// eachFitted turns a function that compares one fittable subject into one that compares all of them.
func eachFitted(look func(s *subject, other run, i int) (difference, bool)) func(*reference, run, []int) []difference {
	return func(ref *reference, other run, subjects []int) (found []difference) {
		for _, i := range subjects {
			// If the series already differs from the reference at the change, the display is not the cause.
			if ref.subjects[i].seriesKind != fittable || !ref.startsAlike(i, other) {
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

// apply runs one comparison, and labels each difference with the comparison and with what is drawn.
func (c *comparison) apply(ref *reference, other run, subjects []int) []difference {
	// An uncertain subject can show any speed by accident. So its speed is kept only if it has a known explanation: it
	// is 1, or the ratio of the refresh rates, or the ratio of the frame rates.
	speeds := []float64{1, other.frameRatio(), other.fps() / ref.fps()}
	found := slices.DeleteFunc(c.compare(ref, other, subjects), func(d difference) bool {
		isClear := c.words != nil && slices.ContainsFunc(speeds, func(speed float64) bool { return alike(d.ratio, speed) })
		return ref.subjects[d.subject].isUncertain && !isClear && (d.evidence != noEvidence || c.words == nil)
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
			if d.evidence != noEvidence {
				all = append(all, d)
			}
		}
	}
	return all
}

// otherDifferencesIn runs the doubt and warning comparisons, on the subjects that have no speed on display d.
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
