// Package diff compares runs from before and after a change, and says whether a difference is more than noise. docs/comparing.md
// says what the result means to a user.
//
// The method has four steps. run.go sums each run's frames into blocks. units.go groups the blocks into units that are roughly
// independent. estimate.go gives each figure a confidence interval from those units. This file turns the intervals into verdicts,
// with the thresholds in measures.go.
package diff

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/loopcore"
)

// Verdict says how one figure changed, or how the game changed overall.
type Verdict string

// These are the verdicts. Only the overall verdict can be Mixed.
const (
	Better Verdict = "better"
	Worse  Verdict = "worse"
	Mixed  Verdict = "mixed"
	Same   Verdict = "same"
)

// Figure is one measurement, such as the frame rate, before and after the change. Users rely on its JSON fields.
type Figure struct {
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	// Low and High are the confidence interval of After minus Before. They are unknown if there are too few frames.
	Low  stats.Measure `json:"low"`
	High stats.Measure `json:"high"`
	// These give the change and its interval in percent of Before. They are unknown if Before is 0.
	ChangePercent stats.Measure `json:"change_percent"`
	LowPercent    stats.Measure `json:"low_percent"`
	HighPercent   stats.Measure `json:"high_percent"`
	Verdict       Verdict       `json:"verdict"`
	// Conclusive is false if the verdict is Same only for want of evidence.
	Conclusive bool `json:"conclusive"`

	Label string `json:"-"`
	Unit  string `json:"-"`
	// IsOverruled is set if the figure is not counted in the overall verdict, and moved against that verdict.
	IsOverruled bool `json:"-"`

	// direction is the way the figure moved, whether or not that is noise. It is Same for a tiny change.
	direction Verdict
	// marginsMoved is the size of the change, divided by how much two runs of the same thing may differ.
	marginsMoved float64

	isUncounted bool // It is shown, but is not counted in the overall verdict.
	isLarge     bool // It moved by more than two runs of an unchanged game may differ.
	mayBeWorse  bool // It is probably worse, but its interval still includes 0.
	runsNeeded  int
}

// Side describes the runs from before the change, or the runs from after it.
type Side struct {
	Runs      int     `json:"runs"`
	Frames    int64   `json:"frames"`
	DurationS float64 `json:"duration_s"`
}

// Result is a finished comparison. Users rely on its JSON fields.
type Result struct {
	Verdict Verdict `json:"verdict"`
	// Conclusive is false if the verdict is Same only for want of evidence.
	Conclusive   bool              `json:"conclusive"`
	Summary      string            `json:"summary"`
	Before       Side              `json:"before"`
	After        Side              `json:"after"`
	Figures      map[string]Figure `json:"figures"`
	Zones        map[string]Figure `json:"zones"`
	FindingsGone []string          `json:"findings_gone"`
	FindingsNew  []string          `json:"findings_new"`
	Warnings     []string          `json:"warnings"`

	// Summary is Explanation followed by Caveats. Explanation says what the verdict is based on.
	// Each caveat says why a figure or a finding that seems to contradict the verdict does not.
	Explanation string   `json:"-"`
	Caveats     []string `json:"-"`
	// TooShort is set if a side has too few frames for any verdict.
	TooShort bool `json:"-"`
	// These lists hold the figures, zones and findings in the order in which they are shown.
	FigureList, ZoneList []Figure           `json:"-"`
	Gone, New            []findings.Finding `json:"-"`
	// Reasons are the figures and zones that decided the verdict.
	Reasons []Figure `json:"-"`
}

// fewestRunsToAskFor is the smallest number of runs on each side that shows how much runs differ.
const fewestRunsToAskFor = 3

// leastZoneMS is the smallest change in a zone that gets a verdict. It is under a thousandth of a frame at 60 fps.
const leastZoneMS = 0.01

// idleZones are the probe's zones in which the game does no work. They are not compared, because more idle time does no harm.
var idleZones = []string{"sleep", "wait", "swap", "loopscope's picture"}

// comparison holds the two sides while their figures are worked out.
type comparison struct {
	before, after *side
	isTooShort    bool
	// lacksRepeats is set if a side has only one run, so the variation between runs must be assumed. It is not set for modelled
	// runs, which repeat exactly, or for a file that is compared with itself.
	lacksRepeats bool
}

// Compare compares the runs. Each side needs at least one run, and Judged must be true for every run.
func Compare(before, after []*Run) Result {
	c := comparison{before: newSide(before), after: newSide(after)}
	pair(c.before, c.after)
	c.isTooShort = min(c.before.all.frames, c.after.all.frames) < leastFrames
	r := Result{
		Before: c.before.describe(), After: c.after.describe(), TooShort: c.isTooShort,
		Figures: map[string]Figure{}, Zones: map[string]Figure{},
	}
	all := slices.Concat(before, after)
	allAre := func(holds func(*Run) bool) bool {
		return !slices.ContainsFunc(all, func(run *Run) bool { return !holds(run) })
	}
	c.lacksRepeats = min(len(before), len(after)) == 1 && !allAre((*Run).isModelled) && !allAre(before[0].hasSameFramesAs)
	known := slices.DeleteFunc(slices.Clone(measures), func(m measure) bool { return m.isKnown != nil && !allAre(m.isKnown) })
	isDisplayed := allAre(hasDisplayTimes)
	var long longFrames
	for _, m := range known {
		f := c.figure(m)
		f.isUncounted = m.isFrameTime && isDisplayed
		if m.label == stallsLabel {
			long = c.countLongFrames(f)
			f.isUncounted = !long.confirmsStalls
		}
		r.FigureList = append(r.FigureList, f)
	}
	r.ZoneList = c.zones()
	r.Gone, r.New = findingsOnlyIn(before, after), findingsOnlyIn(after, before)
	r.decide()
	for i, f := range r.FigureList {
		if f.isUncounted && r.seemsToContradict(f) {
			r.FigureList[i].IsOverruled = true
		}
	}
	for i, m := range known {
		r.Figures[m.name] = r.FigureList[i]
	}
	for _, z := range r.ZoneList {
		r.Zones[z.Label] = z
	}
	for i, f := range r.New {
		if f.ID == findings.Hitch && slices.ContainsFunc(before, hasStalls) {
			r.New[i].Title = "The game stalls in another place than before"
		}
	}
	r.FindingsGone, r.FindingsNew = idsOf(r.Gone), idsOf(r.New)
	r.Warnings = c.warnings()
	r.Explanation, r.Caveats = r.explain(c.lacksRepeats), r.caveats(long)
	r.Summary = strings.Join(append([]string{r.Explanation}, r.Caveats...), " ")
	return r
}

func (r *Run) isModelled() bool { return r.settings["clock"] == string(loopcore.Modelled) }

// decide sets the overall verdict and its Reasons, from the figures and zones that are counted.
func (r *Result) decide() {
	counted := slices.DeleteFunc(slices.Concat(r.FigureList, r.ZoneList), func(f Figure) bool { return f.isUncounted })
	r.Verdict = verdictOf(counted)
	for i := range r.FigureList {
		if f := &r.FigureList[i]; f.isUncounted && f.Verdict != Same && f.Verdict != r.Verdict {
			f.Verdict = Same
			f.Conclusive = false
			f.IsOverruled = true
		}
	}
	r.Conclusive = true
	// If any figure is probably worse, the answer is "can't tell", even if other figures are clearly better.
	if doubt := slices.IndexFunc(counted, func(f Figure) bool { return f.mayBeWorse }); doubt >= 0 && (r.Verdict == Better || r.Verdict == Same) {
		r.Verdict = Same
		r.Conclusive = false
		r.Reasons = []Figure{counted[doubt]}
		return
	}
	if r.Verdict != Same {
		r.Reasons = slices.DeleteFunc(counted, func(f Figure) bool { return f.Verdict == Same || f.Label == meanLabel })
		return
	}
	// Nothing clearly changed. The answer is "same" if the first counted frame rate is known closely, and no other figure made a
	// large but uncertain move. Otherwise it is "can't tell".
	counted = counted[:len(counted)-len(r.ZoneList)]
	reason := counted[slices.IndexFunc(counted, func(f Figure) bool { return f.Unit == "fps" })]
	if doubt := slices.IndexFunc(counted, func(f Figure) bool { return f.isLarge && !f.Conclusive }); doubt >= 0 && (reason.Conclusive || len(r.New) > 0) {
		reason = counted[doubt]
	}
	r.Reasons = []Figure{reason}
	r.Conclusive = reason.Conclusive
}

func (s *side) describe() Side {
	d := Side{Runs: len(s.runs), DurationS: s.all.ms / 1000}
	for _, run := range s.runs {
		d.Frames += run.Frames
	}
	return d
}

// figure compares one measure. It works in a unit in which more is worse, and turns a time into a rate only at the end.
func (c comparison) figure(m measure) Figure {
	before, after := m.estimate(c.before), m.estimate(c.after)
	beforeRuns, afterRuns := len(c.before.runs), len(c.after.runs)
	switch {
	case beforeRuns == 1 && afterRuns > 1:
		before = before.withScatterOf(after, afterRuns)
	case afterRuns == 1 && beforeRuns > 1:
		after = after.withScatterOf(before, beforeRuns)
	}
	low, high := change(before, after, m.chance, beforeRuns > 1 && beforeRuns == afterRuns)
	f := Figure{Label: m.label, Unit: m.unit, Before: c.before.exact(m, before), After: c.after.exact(m, after), Verdict: Same}
	// The exact values differ slightly from the estimates, so the interval is shifted by the same amount.
	shift := f.After - f.Before - (after.value - before.value)
	low, high = low+shift, high+shift
	moved := f.After - f.Before
	margin := max(m.margin*f.Before, m.least)
	variance := before.err*before.err*float64(beforeRuns) + after.err*after.err*float64(afterRuns)
	if c.lacksRepeats {
		// One run cannot show how much runs vary, so the interval is widened by the assumed margin.
		between := m.margin * f.Before
		low, high = moved-math.Hypot(moved-low, between), moved+math.Hypot(high-moved, between)
		// The margin is about two standard deviations of the difference between two runs.
		variance += between * between / 4
	}
	hasInterval := !c.isTooShort && !math.IsInf(high-low, 0) && !math.IsNaN(high-low)

	size := math.Abs(moved)
	switch {
	case size < max(leastChange*f.Before, m.least) || size == 0:
		f.direction = Same
	case moved > 0:
		f.direction = Worse
	default:
		f.direction = Better
	}
	if hasInterval && f.direction != Same {
		if low > 0 {
			f.Verdict = Worse
		} else if high < 0 {
			f.Verdict = Better
		}
	}
	f.isLarge = size > margin
	f.marginsMoved = size / margin
	// Noise alone exceeds two standard errors in only about one comparison in twenty.
	f.mayBeWorse = f.Verdict == Same && f.isLarge && moved > 2*math.Hypot(before.err, after.err)
	f.Conclusive = f.Verdict != Same || hasInterval && (max(-low, high) < margin || low == high)
	if !f.Conclusive {
		f.runsNeeded = runsNeeded(max(fewestRunsToAskFor, beforeRuns+1, afterRuns+1), variance, max(size, margin), m.chance)
	}
	// No figure can fall below 0.
	low = max(low, -f.Before)
	if m.isRate {
		low, high = 1000/(f.Before+high)-1000/f.Before, 1000/(f.Before+low)-1000/f.Before
		f.Before, f.After = 1000/f.Before, 1000/f.After
	}
	f.Low, f.High = stats.MeasureIf(hasInterval, low), stats.MeasureIf(hasInterval, high)
	percent := func(change stats.Measure) stats.Measure {
		return stats.MeasureIf(f.Before > 0, 100*float64(change)/f.Before)
	}
	f.ChangePercent = percent(stats.Measure(f.After - f.Before))
	f.LowPercent, f.HighPercent = percent(f.Low), percent(f.High)
	return f
}

// exact returns the figure as the run's own report gives it, so that the two commands agree. That is possible only for a single
// run with no start-up frames left out. Otherwise it returns the estimate.
func (s *side) exact(m measure, e estimate) float64 {
	if m.exact != nil && len(s.runs) == 1 && len(s.runs[0].StartUp) == 0 {
		return m.exact(s.runs[0])
	}
	return e.value
}

// zones compares the zones, and returns the largest change first. If a side has no zones at all, they were not measured there, and
// nothing is compared.
func (c comparison) zones() (figures []Figure) {
	if len(c.before.all.zoneMS) == 0 || len(c.after.all.zoneMS) == 0 {
		return nil
	}
	paths := slices.Concat(slices.Collect(maps.Keys(c.before.all.zoneMS)), slices.Collect(maps.Keys(c.after.all.zoneMS)))
	slices.Sort(paths)
	paths = slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return c.before.runs[0].isProbed && slices.Contains(idleZones, path) })
	for _, path := range paths {
		figures = append(figures, c.figure(measure{
			label: path, unit: "ms", chance: zonesChance / float64(len(paths)), least: leastZoneMS, margin: meanMargin,
			estimate: func(s *side) estimate { return s.zoneTime(path, c.otherThan(s)) },
		}))
	}
	slices.SortStableFunc(figures, func(a, b Figure) int { return cmp.Compare(math.Abs(b.After-b.Before), math.Abs(a.After-a.Before)) })
	return figures
}

func (c comparison) otherThan(s *side) *side {
	if s == c.before {
		return c.after
	}
	return c.before
}

func verdictOf(figures []Figure) Verdict {
	has := func(v Verdict) bool {
		return slices.ContainsFunc(figures, func(f Figure) bool { return f.Verdict == v })
	}
	switch {
	case has(Better) && has(Worse):
		return Mixed
	case has(Better):
		return Better
	case has(Worse):
		return Worse
	}
	return Same
}

// findingsOnlyIn returns the findings that are in over half of runs, and in none of others. Two hitches are different findings if
// their stacks name different functions. They also differ if they are in different zones, but only if every run has zones.
func findingsOnlyIn(runs, others []*Run) (found []findings.Finding) {
	allHaveZones := !slices.ContainsFunc(slices.Concat(runs, others), func(run *Run) bool { return len(run.Zones) == 0 })
	isLike := func(a, b findings.Finding) bool {
		if a.Spent != "" && b.Spent != "" {
			return a.Where == b.Where
		}
		return a.ID == b.ID && (a.Zone == b.Zone || !allHaveZones)
	}
	count := func(runs []*Run, f findings.Finding) (n int) {
		for _, run := range runs {
			if slices.ContainsFunc(run.Findings, func(g findings.Finding) bool { return isLike(f, g) }) {
				n++
			}
		}
		return n
	}
	for _, run := range runs {
		for _, f := range run.Findings {
			isListed := slices.ContainsFunc(found, func(g findings.Finding) bool { return isLike(f, g) })
			if !isListed && 2*count(runs, f) > len(runs) && count(others, f) == 0 {
				found = append(found, f)
			}
		}
	}
	return found
}

func hasStalls(run *Run) bool {
	return slices.ContainsFunc(run.Findings, func(f findings.Finding) bool { return f.ID == findings.Hitch })
}

func idsOf(found []findings.Finding) []string {
	ids := []string{}
	for _, f := range found {
		if !slices.Contains(ids, f.ID) {
			ids = append(ids, f.ID)
		}
	}
	return ids
}
