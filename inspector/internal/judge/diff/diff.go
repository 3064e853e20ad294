// Package diff compares runs from before and after a change, and says whether a
// difference is more than noise. docs/comparing.md gives the method.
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

// Verdict is the answer for one figure, or for all.
type Verdict string

// The verdicts. Only the whole can be Mixed.
const (
	Better Verdict = "better"
	Worse  Verdict = "worse"
	Mixed  Verdict = "mixed"
	Same   Verdict = "same"
)

// Figure is one number, before and after. Its JSON is a promise to users.
type Figure struct {
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	// These bound After less Before. They are unknown if there are too few frames.
	Low  stats.Measure `json:"low"`
	High stats.Measure `json:"high"`
	// These are the same in percent of Before, and unknown if that is 0.
	ChangePercent stats.Measure `json:"change_percent"`
	LowPercent    stats.Measure `json:"low_percent"`
	HighPercent   stats.Measure `json:"high_percent"`
	Verdict       Verdict       `json:"verdict"`
	// Conclusive is false if the verdict is Same only for want of evidence.
	Conclusive bool `json:"conclusive"`

	Label string `json:"-"`
	Unit  string `json:"-"`
	// IsOverruled is set if it changed against the whole verdict, in which it has no say.
	IsOverruled bool `json:"-"`

	// direction is the way the figure moved, whether or not that is noise. It is Same for a tiny change.
	direction Verdict
	// marginsMoved is the size of the change, divided by how much two runs of the same thing may differ.
	marginsMoved float64

	isAside    bool // It has no say in the whole verdict.
	isLarge    bool // It moved by more than two runs of the same thing do.
	mayBeWorse bool // It is likely worse, but not surely.
	runsToTell int
}

// Side tells what was compared.
type Side struct {
	Runs      int     `json:"runs"`
	Frames    int64   `json:"frames"`
	DurationS float64 `json:"duration_s"`
}

// Result is a comparison. Its JSON is a promise to users.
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
	// These are in the order in which they are shown.
	FigureList, ZoneList []Figure           `json:"-"`
	Gone, New            []findings.Finding `json:"-"`
	// Reasons are the figures and zones that the verdict rests on.
	Reasons []Figure `json:"-"`
}

// leastRuns on each side are the fewest that show how much runs differ.
const leastRuns = 3

// leastZoneMS is under a thousandth of a frame at 60 fps.
const leastZoneMS = 0.01

// idleZones are those of our probe in which a game does no work. More time in them is no harm.
var idleZones = []string{"sleep", "wait", "swap", "loopscope's picture"}

// comparison is two sides.
type comparison struct {
	before, after *side
	isTooShort    bool
	// lacksRepeats is set if a side has one run, and another such run might have differed.
	lacksRepeats bool
}

// Compare takes at least one run on each side, each of which has been Judged.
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
	c.lacksRepeats = min(len(before), len(after)) == 1 && !allAre((*Run).isModelled) && !allAre(before[0].isTwinOf)
	known := slices.DeleteFunc(slices.Clone(measures), func(m measure) bool { return m.isKnown != nil && !allAre(m.isKnown) })
	isDisplayed := allAre(tellsOfDisplay)
	var long longFrames
	for _, m := range known {
		f := c.figure(m)
		f.isAside = m.isDrawn && isDisplayed
		if m.label == stallsLabel {
			long = c.countLongFrames(f)
			f.isAside = !long.confirmsStalls
		}
		r.FigureList = append(r.FigureList, f)
	}
	r.ZoneList = c.zones()
	r.Gone, r.New = onlyIn(before, after), onlyIn(after, before)
	r.decide()
	for i, f := range r.FigureList {
		if f.isAside && r.seemsToContradict(f) {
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
	r.Explanation, r.Caveats = r.inWords(c.lacksRepeats), r.caveats(long)
	r.Summary = strings.Join(append([]string{r.Explanation}, r.Caveats...), " ")
	return r
}

func (r *Run) isModelled() bool { return r.settings["clock"] == string(loopcore.Modelled) }

// decide gives the whole verdict. Its main figure is the first rate that has a say.
func (r *Result) decide() {
	counted := slices.DeleteFunc(slices.Concat(r.FigureList, r.ZoneList), func(f Figure) bool { return f.isAside })
	r.Verdict = verdictOf(counted)
	for i := range r.FigureList {
		if f := &r.FigureList[i]; f.isAside && f.Verdict != Same && f.Verdict != r.Verdict {
			f.Verdict = Same
			f.Conclusive = false
			f.IsOverruled = true
		}
	}
	r.Conclusive = true
	// A gain is no verdict while something else may have been lost for it.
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

func (c comparison) figure(m measure) Figure {
	before, after := m.estimate(c.before), m.estimate(c.after)
	beforeRuns, afterRuns := len(c.before.runs), len(c.after.runs)
	switch {
	case beforeRuns == 1 && afterRuns > 1:
		before = before.borrowing(after, afterRuns)
	case afterRuns == 1 && beforeRuns > 1:
		after = after.borrowing(before, beforeRuns)
	}
	low, high := change(before, after, m.chance, beforeRuns > 1 && beforeRuns == afterRuns)
	f := Figure{Label: m.label, Unit: m.unit, Before: c.before.exact(m, before), After: c.after.exact(m, after), Verdict: Same}
	// The interval moves with the figures, as they are made exact.
	shift := f.After - f.Before - (after.value - before.value)
	low, high = low+shift, high+shift
	moved := f.After - f.Before
	margin := max(m.margin*f.Before, m.least)
	variance := before.err*before.err*float64(beforeRuns) + after.err*after.err*float64(afterRuns)
	if c.lacksRepeats {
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
	// Chance alone passes two standard errors in about one comparison of twenty.
	f.mayBeWorse = f.Verdict == Same && f.isLarge && moved > 2*math.Hypot(before.err, after.err)
	f.Conclusive = f.Verdict != Same || hasInterval && (max(-low, high) < margin || low == high)
	if !f.Conclusive {
		f.runsToTell = runsToTell(max(leastRuns, beforeRuns+1, afterRuns+1), variance, max(size, margin), m.chance)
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

func (s *side) exact(m measure, e estimate) float64 {
	if m.exact != nil && len(s.runs) == 1 && len(s.runs[0].StartUp) == 0 {
		return m.exact(s.runs[0])
	}
	return e.value
}

// zones lists the one that changed most first. If a side has no zone at all, nobody measured them there.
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

// onlyIn lists the findings that over half of some runs have, and none of the others.
// A hitch with another sampled cause is another finding. So is one in another zone, unless a run has no zones to tell that by.
func onlyIn(runs, others []*Run) (found []findings.Finding) {
	tellsZones := !slices.ContainsFunc(slices.Concat(runs, others), func(run *Run) bool { return len(run.Zones) == 0 })
	isLike := func(a, b findings.Finding) bool {
		if a.Spent != "" && b.Spent != "" {
			return a.Where == b.Where
		}
		return a.ID == b.ID && (a.Zone == b.Zone || !tellsZones)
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
