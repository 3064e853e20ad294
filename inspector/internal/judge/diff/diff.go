// Package diff compares runs from before and after a change, and says whether a
// difference is more than noise. docs/comparing.md gives the method.
package diff

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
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

const (
	// leastChange is the smallest share by which a figure must change to get a verdict.
	leastChange = 0.02

	// The intervals must all hold together, 95 times in 100. So they share a chance of missing, with
	// a little left over for the method's own error. The mean gets the most, as it is what most changes move.
	meanChance  = 0.022
	otherChance = 0.002
	zonesChance = 0.006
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

	Label string `json:"-"`
	Unit  string `json:"-"`

	isTiny bool // The change is too small to matter, whatever its share.
}

// Side tells what was compared.
type Side struct {
	Runs      int     `json:"runs"`
	Frames    int64   `json:"frames"`
	DurationS float64 `json:"duration_s"`
}

// Result is a comparison. Its JSON is a promise to users.
type Result struct {
	Verdict      Verdict           `json:"verdict"`
	Summary      string            `json:"summary"`
	Before       Side              `json:"before"`
	After        Side              `json:"after"`
	Figures      map[string]Figure `json:"figures"`
	Zones        map[string]Figure `json:"zones"`
	FindingsGone []string          `json:"findings_gone"`
	FindingsNew  []string          `json:"findings_new"`
	Warnings     []string          `json:"warnings"`

	// TooShort is set if a side has too few frames for any verdict.
	TooShort bool `json:"-"`
	// These are in the order in which they are shown.
	FigureList, ZoneList []Figure           `json:"-"`
	Gone, New            []findings.Finding `json:"-"`
}

// measure says how one figure is compared.
type measure struct {
	name, label, unit string
	estimate          func(*side) estimate
	// exact, if set, gives one run's figure as its report does. The estimate is only within a bin of that.
	exact func(*Run) float64
	// isKnown, if set, must hold for every run.
	isKnown func(*Run) bool
	chance  float64
	// A change under least, in the figure's unit, is too small for anyone to notice.
	least float64
	// isRate is set for a time that is shown as frames a second.
	isRate bool
}

func meanTime(s *side) estimate {
	return s.ratio(func(b *block) (float64, float64) { return b.ms, b.frames })
}

var measures = []measure{
	{name: "frame_ms", label: "frame time, mean", unit: "ms", chance: meanChance, estimate: meanTime},
	{name: "fps", label: "frame rate", unit: "fps", chance: meanChance, estimate: meanTime, isRate: true},
	{
		name: "p95_ms", label: "frame time, p95", unit: "ms", chance: otherChance,
		estimate: func(s *side) estimate { return s.percentile(0.05) }, exact: func(r *Run) float64 { return r.FrameMS.P95 },
	},
	{
		name: "p99_ms", label: "frame time, p99", unit: "ms", chance: otherChance,
		estimate: func(s *side) estimate { return s.percentile(0.01) }, exact: func(r *Run) float64 { return r.FrameMS.P99 },
	},
	{
		name: "low_1_fps", label: "1% low", unit: "fps", chance: otherChance, isRate: true,
		estimate: func(s *side) estimate { return s.slowestMean(0.01) }, exact: func(r *Run) float64 { return 1000 / float64(r.Low1FPS) },
	},
	{
		name: "low_01_fps", label: "0.1% low", unit: "fps", chance: otherChance, isRate: true,
		estimate: func(s *side) estimate { return s.slowestMean(0.001) }, exact: func(r *Run) float64 { return 1000 / float64(r.Low01FPS) },
	},
	{name: "stalls_per_min", label: "stalls a minute", chance: otherChance, estimate: (*side).stallRate},
	{
		name: "judder_ms", label: "judder", unit: "ms", chance: otherChance, least: 0.1,
		estimate: func(s *side) estimate {
			return s.ratio(func(b *block) (float64, float64) { return b.judderMS, b.judderFrames })
		},
		isKnown: func(r *Run) bool { return r.Judder != nil && r.Judder.Known() },
	},
	{
		name: "lost_percent", label: "lost time", unit: "%", chance: otherChance, least: 0.2,
		estimate: func(s *side) estimate {
			e := s.ratio(func(b *block) (float64, float64) { return 100 * b.lostMS, b.ms })
			e.value = max(e.value, 0) // A game that ends a step ahead has lost nothing.
			return e
		},
		isKnown: func(r *Run) bool { return r.LoopFigures != nil && r.DroppedS.Known() },
	},
}

// leastZoneMS is under a thousandth of a frame at 60 fps.
const leastZoneMS = 0.01

// idleZones are those of our probe in which a game does no work. More time in them is no harm.
var idleZones = []string{"sleep", "wait", "swap", "loopscope's picture"}

// comparison is two sides.
type comparison struct {
	before, after *side
	isTooShort    bool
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
	for _, m := range measures {
		if m.isKnown == nil || !slices.ContainsFunc(all, func(run *Run) bool { return !m.isKnown(run) }) {
			r.Figures[m.name] = c.figure(m)
			r.FigureList = append(r.FigureList, r.Figures[m.name])
		}
	}
	r.ZoneList = c.zones()
	for _, z := range r.ZoneList {
		r.Zones[z.Label] = z
	}
	r.Gone, r.New = onlyIn(before, after), onlyIn(after, before)
	for i, f := range r.New {
		if f.ID == findings.Hitch && slices.ContainsFunc(before, hasStalls) {
			r.New[i].Title = "The game stalls in another place than before"
		}
	}
	r.FindingsGone, r.FindingsNew = idsOf(r.Gone), idsOf(r.New)
	r.Warnings = c.warnings()
	r.Verdict = verdictOf(slices.Concat(r.FigureList, r.ZoneList))
	r.Summary = r.inWords()
	return r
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
	switch beforeRuns, afterRuns := len(c.before.runs), len(c.after.runs); {
	case beforeRuns == 1 && afterRuns > 1:
		before = before.borrowing(after, afterRuns)
	case afterRuns == 1 && beforeRuns > 1:
		after = after.borrowing(before, beforeRuns)
	}
	low, high := change(before, after, m.chance)
	f := Figure{Label: m.label, Unit: m.unit, Before: c.before.exact(m, before), After: c.after.exact(m, after), Verdict: Same}
	// The interval moves with the figures, as they are made exact.
	shift := f.After - f.Before - (after.value - before.value)
	low, high = low+shift, high+shift
	hasInterval := !c.isTooShort && !math.IsInf(high-low, 0) && !math.IsNaN(high-low)

	size := math.Abs(f.After - f.Before)
	f.isTiny = size < max(leastChange*f.Before, m.least) || size == 0
	if hasInterval && !f.isTiny {
		if low > 0 {
			f.Verdict = Worse
		} else if high < 0 {
			f.Verdict = Better
		}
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
			label: path, unit: "ms", chance: zonesChance / float64(len(paths)), least: leastZoneMS,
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
