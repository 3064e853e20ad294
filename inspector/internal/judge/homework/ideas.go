package homework

import (
	"math"
	"slices"
	"strings"
)

// Idea is one part of a right loop. It can be there though a mistake elsewhere fails its stage. Its JSON is a promise to users.
type Idea struct {
	Name  string `json:"name"`
	Found bool   `json:"found"`
}

// Ideas is empty for a game that is not the homework.
type Ideas []Idea

// Found lists the names of those that are there.
func (ideas Ideas) Found() (names []string) {
	for _, idea := range ideas {
		if idea.Found {
			names = append(names, idea.Name)
		}
	}
	return names
}

// Sentence names those that are there. It is empty if there are none.
func (ideas Ideas) Sentence() string {
	found := ideas.Found()
	if len(found) == 0 {
		return ""
	}
	return "Ideas found: " + strings.Join(found, ", ") + "."
}

// evidence is a loop's runs. The quick ones are nil if the loop broke in them, or if it meets every stage.
type evidence struct {
	slow, fast          run
	quick, quickStalled *run
}

// ideaRules has each idea with the stage that proves it, and with the sign of it in a loop that fails that stage.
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

// IdeaCount is how many ideas a right loop has.
func IdeaCount() int { return len(ideaRules) }

func ideasIn(e evidence, stages Stages) (ideas Ideas) {
	// A loop that needs long frames does nothing on the quick display. The fast one then stands in for that.
	if e.fast.all != nil && (e.quick == nil || e.quick.settled.growth().updates == 0) {
		e.quick = &e.fast
		e.quickStalled = nil
	}
	// The starter has a fixed step and survives a stall, but only by ignoring time.
	readsClock := e.quick != nil && (e.quick.all.gainVaries() || e.fast.isAtItsCap())
	for _, rule := range ideaRules {
		isProved := slices.ContainsFunc(stages, func(s Stage) bool { return s.Name == rule.stage && s.Met })
		ideas = append(ideas, Idea{Name: rule.name, Found: isProved || readsClock && rule.shows(e)})
	}
	return ideas
}

func (e evidence) measuresDT() bool {
	// With one update of the shortest step, a slow frame still gets twice the time of a quick one.
	const leastRatio = 1.5
	return !e.dtGrows() && e.slow.settled.gainPerFrame() > leastRatio*e.quick.settled.gainPerFrame()
}

// capsDT compares as many frames with and without a stall. The difference is in the loop's own units, so it is divided by its speed.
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

// interpolates looks for drawing that moves more evenly than the updates do. A right alpha takes out nearly all of the difference.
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
	// The readings have seven digits, so a steady gain varies by far less than this.
	const slack = 0.1
	return least < (1-slack)*most
}

// roughness sums how much each move of a number differs from the move before.
func (rs readings) roughness(of func(reading) float64) (sum float64) {
	for i := 2; i < len(rs); i++ {
		sum += math.Abs(of(rs[i]) - 2*of(rs[i-1]) + of(rs[i-2]))
	}
	return sum
}

// isAtItsCap reports whether each frame adds more than any step: as much as a cap lets in.
func (r run) isAtItsCap() bool { return r.settled.gainPerFrame() > longestStep }
