package homework

import (
	"math"
	"slices"
	"strings"
)

// Idea is one part of a correct loop, and earns partial credit. A loop can have the idea even if another mistake
// fails the idea's stage. The JSON fields are public, and must not change.
type Idea struct {
	Name  string `json:"name"`
	Found bool   `json:"found"`
}

// Ideas holds the result for each idea. It is empty for a game that is not the homework.
type Ideas []Idea

// Found lists the names of the ideas that the loop has.
func (ideas Ideas) Found() (names []string) {
	for _, idea := range ideas {
		if idea.Found {
			names = append(names, idea.Name)
		}
	}
	return names
}

// Sentence names the ideas that the loop has. It is empty if there are none.
func (ideas Ideas) Sentence() string {
	found := ideas.Found()
	if len(found) == 0 {
		return ""
	}
	return "Ideas found: " + strings.Join(found, ", ") + "."
}

// evidence holds the runs of one loop: at SlowRate, at FastRate, and at quickRate without and with a stall. The two
// runs at quickRate are nil if the loop broke in them, or if it meets every stage.
type evidence struct {
	slow, fast          run
	quick, quickStalled *run
}

// ideaRules lists the ideas. A loop has an idea if it meets the idea's stage. If it fails that stage, shows looks
// for the idea in its runs.
var ideaRules = []struct {
	name, stage string
	shows       func(evidence) bool
}{
	{"measures dt", SameSpeed, evidence.measuresDT},
	{"caps dt", SurvivesStall, evidence.capsDT},
	{"fixed step", FixedStep, func(e evidence) bool { return hasOneStep(e.slow, e.fast, *e.quick) }},
	{"several updates in a frame", FixedStep, evidence.catchesUp},
	{"interpolates", SmoothMotion, evidence.interpolates},
}

// IdeaCount returns how many ideas a correct loop has.
func IdeaCount() int { return len(ideaRules) }

func ideasIn(e evidence, stages Stages) (ideas Ideas) {
	// A loop that updates only after a long frame does nothing at quickRate. The run at FastRate is used instead.
	if e.fast.all != nil && (e.quick == nil || e.quick.settled.growth().updates == 0) {
		e.quick = &e.fast
		e.quickStalled = nil
	}
	// A loop that never reads the clock gets no ideas. The starter has a fixed step and survives a stall, but only
	// because it ignores time.
	readsClock := e.quick != nil && (e.quick.all.gainVaries() || e.fast.isAtItsCap())
	for _, rule := range ideaRules {
		isProved := slices.ContainsFunc(stages, func(s Stage) bool { return s.Name == rule.stage && s.Met })
		ideas = append(ideas, Idea{Name: rule.name, Found: isProved || readsClock && rule.shows(e)})
	}
	return ideas
}

func (e evidence) measuresDT() bool {
	// A loop that measures dt adds more game time per frame at 30 Hz than at 480 Hz. Even if it runs only one
	// update of 1/240 s per frame, the ratio is 2.
	const leastRatio = 1.5
	return !e.dtGrows() && e.slow.settled.gainPerFrame() > leastRatio*e.quick.settled.gainPerFrame()
}

// capsDT reports whether a stall adds no more than longestLeap of play. It compares the same number of frames with
// and without the stall. The difference is divided by the loop's speed, so a loop with the wrong units can still
// pass.
func (e evidence) capsDT() bool {
	if e.quickStalled == nil {
		return false
	}
	frames := min(len(e.quick.all), len(e.quickStalled.all))
	madeUp := e.quickStalled.all[frames-1].gameTime - e.quick.all[frames-1].gameTime
	return madeUp/e.quick.settled.speed() <= longestLeap
}

func (e evidence) catchesUp() bool {
	runs := []*run{&e.slow, e.quickStalled}
	return slices.ContainsFunc(runs, func(r *run) bool { return r != nil && r.all.mostUpdates() > 1 })
}

// interpolates reports whether the step is fixed, and the drawn motion is at least twice as even as the updates. A
// correct alpha removes nearly all of the unevenness.
func (e evidence) interpolates() bool {
	const mostLeft = 0.5
	shown := e.quick.all.roughness(func(r reading) float64 { return r.shownTime })
	updated := e.quick.all.roughness(func(r reading) float64 { return r.gameTime })
	return hasOneStep(*e.quick) && shown < mostLeft*updated
}

// gainPerFrame is the mean game time that a drawn frame adds.
func (rs readings) gainPerFrame() float64 {
	growth := rs.growth()
	return growth.gameTime / growth.renders
}

// gainVaries reports whether some drawn frames add more game time than others.
func (rs readings) gainVaries() bool {
	least, most := math.Inf(1), 0.0
	last := rs[0]
	for _, r := range rs[1:] {
		if r.renders > last.renders {
			gain := readings{last, r}.gainPerFrame()
			least = min(least, gain)
			most = max(most, gain)
			last = r
		}
	}
	// The readings have seven significant digits, so rounding changes a steady gain by far less than 10%.
	const slack = 0.1
	return least < (1-slack)*most
}

// roughness measures how unevenly a value moves. It sums the differences between each frame's movement and the
// previous frame's.
func (rs readings) roughness(of func(reading) float64) (sum float64) {
	for i := 2; i < len(rs); i++ {
		sum += math.Abs(of(rs[i]) - 2*of(rs[i-1]) + of(rs[i-2]))
	}
	return sum
}

// isAtItsCap reports whether an average frame adds more game time than the longest allowed step. On a fast display,
// this means that dt is too large, and only the loop's cap limits it.
func (r run) isAtItsCap() bool { return r.settled.gainPerFrame() > longestStep }
