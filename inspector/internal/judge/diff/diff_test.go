package diff

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/captures"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/loopcore"
)

// game makes frames whose noise wanders. Sizes are shares of a frame.
type game struct {
	periodMS, seconds float64
	noise, wander     float64
	memory            float64 // Each frame keeps this share of the last one's wander.
	betweenRuns       float64
	stallsPerMinute   float64
	missedShare       float64 // With this set, frames take one refresh or two.
	// scenes, if set, gives the load at each share of the run.
	scenes func(share float64) float64
	edit   func(ms float64, r *loopcore.Report)
}

func (g game) run(t *testing.T, random *rand.Rand, slowdown float64) *Run {
	var r reader
	level := slowdown * math.Exp(g.betweenRuns*random.NormFloat64())
	drift := g.wander * random.NormFloat64()
	frame := loopcore.Report{Frame: loopcore.Frame{Flags: loopcore.Captured, Slow: 1}}
	for frame.Time.Seconds() < g.seconds {
		drift = g.memory*drift + g.wander*math.Sqrt(1-g.memory*g.memory)*random.NormFloat64()
		ms := g.periodMS * level * math.Exp(drift+g.noise*random.NormFloat64())
		if g.scenes != nil {
			ms *= g.scenes(frame.Time.Seconds() / g.seconds)
		}
		if g.missedShare > 0 {
			ms = g.periodMS * (1 + 0.002*random.NormFloat64())
			if random.Float64() < g.missedShare*math.Exp(10*drift) {
				ms *= 2
			}
		}
		if random.Float64() < g.stallsPerMinute*ms/msPerMinute {
			ms += 40 + 60*random.ExpFloat64()
		}
		frame.Index++
		frame.Interval = time.Duration(ms * 1e6)
		frame.Time += frame.Interval
		frame.Display = frame.Time
		if g.edit != nil {
			g.edit(ms, &frame)
		}
		r.Add(&frame)
	}
	return r.finish("run", func() summary.Summary { return r.Summary(t.Context(), findings.Subject{}) })
}

func (g game) runs(t *testing.T, random *rand.Rand, count int, slowdown float64) (runs []*Run) {
	for range count {
		runs = append(runs, g.run(t, random, slowdown))
	}
	return runs
}

// benchmark is a menu, and then a route with light and heavy places.
func benchmark(share float64) float64 {
	if share < 0.2 {
		return 0.6
	}
	return 1 + 0.2*math.Sin(25*share)
}

func withZones(random *rand.Rand) func(float64, *loopcore.Report) {
	return func(ms float64, r *loopcore.Report) {
		r.Flags = loopcore.OwnLoop
		r.Zones = r.Zones[:0]
		for _, name := range []string{"physics", "ai", "sound"} {
			r.Zones = append(r.Zones, loopcore.Zone{Name: name, Length: time.Duration(ms * 2e5 * math.Exp(0.2*random.NormFloat64()))})
		}
	}
}

// shares returns how often each verdict came, over every pair of some runs from before and after.
func shares(t *testing.T, g game, seed uint64, runsOnASide int, slowdown float64) map[Verdict]float64 {
	const pool, trials = 30, 150
	random := rand.New(rand.NewPCG(seed, 7))
	var before, after [pool][]*Run
	for i := range pool {
		before[i] = g.runs(t, random, runsOnASide, 1)
		after[i] = g.runs(t, random, runsOnASide, slowdown)
	}
	counts := map[Verdict]float64{}
	for n := range trials {
		counts[Compare(before[n%pool], after[(n+n/pool)%pool]).Verdict] += 1.0 / trials
	}
	return counts
}

func TestTwoRunsOfTheSameThingSeldomDiffer(t *testing.T) {
	usual := game{periodMS: 1000.0 / 60, seconds: 60, noise: 0.05, wander: 0.05, memory: 0.95}
	cases := map[string]struct {
		change func(*game)
		runs   int
	}{
		"wandering":              {func(*game) {}, 1},
		"wandering far":          {func(g *game) { g.wander, g.memory = 0.15, 0.98 }, 1},
		"wandering slowly":       {func(g *game) { g.wander, g.memory = 0.1, 0.995 }, 1},
		"short":                  {func(g *game) { g.seconds, g.wander = 8, 0.1 }, 1},
		"stalls at random":       {func(g *game) { g.stallsPerMinute = 6 }, 1},
		"a benchmark":            {func(g *game) { g.scenes = benchmark }, 1},
		"vsync":                  {func(g *game) { g.missedShare = 0.01 }, 1},
		"zones":                  {func(g *game) { g.edit = withZones(rand.New(rand.NewPCG(1, 1))) }, 1},
		"runs that differ a lot": {func(g *game) { g.seconds, g.betweenRuns = 10, 0.08 }, 3},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := usual
			c.change(&g)
			all := shares(t, g, 1, c.runs, 1)
			differ := all[Better] + all[Worse] + all[Mixed]
			t.Logf("%s: they differ in %.1f%%", name, 100*differ)
			if differ > 0.05 {
				t.Fail()
			}
		})
	}
}

func TestASlowdownIsFoundInAMinute(t *testing.T) {
	for _, g := range []game{
		{periodMS: 1000.0 / 60, seconds: 60, noise: 0.05, wander: 0.05, memory: 0.95},
		{periodMS: 1000.0 / 60, seconds: 60, noise: 0.1, wander: 0.08, memory: 0.9, stallsPerMinute: 3},
		{periodMS: 1000.0 / 144, seconds: 60, noise: 0.05, wander: 0.03, memory: 0.99},
		{periodMS: 1000.0 / 60, seconds: 60, noise: 0.05, wander: 0.02, memory: 0.95, scenes: benchmark},
	} {
		t.Run(fmt.Sprint(g.wander), func(t *testing.T) {
			t.Parallel()
			// One run cannot show 5%, as real repeats differ by as much.
			inOneRun := shares(t, g, 2, 1, 1.1)[Worse]
			g.seconds /= 4
			inFourRuns := shares(t, g, 2, 4, 1.05)[Worse]
			t.Logf("10%% is found in one run in %.1f%%, and 5%% in four in %.1f%%", 100*inOneRun, 100*inFourRuns)
			if min(inOneRun, inFourRuns) < 0.9 {
				t.Fail()
			}
		})
	}
}

func TestAChangeUnderTwoPercentIsNoVerdict(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	g := game{periodMS: 10, seconds: 10, noise: 0.002}
	for slowdown, want := range map[float64]Verdict{1.015: Same, 1.025: Worse, 0.975: Better} {
		r := Compare(g.runs(t, random, 3, 1), g.runs(t, random, 3, slowdown))
		mean, fps := r.Figures["frame_ms"], r.Figures["fps"]
		const rounding = 0.002
		if change := 10 * (slowdown - 1); r.Verdict != want || fps.Verdict != want || float64(mean.Low) > change+rounding || float64(mean.High) < change-rounding {
			t.Errorf("%v: %s, %+v", slowdown, r.Verdict, mean)
		}
		if change := fps.After - fps.Before; !r.Conclusive || float64(fps.Low) > change || float64(fps.High) < change {
			t.Errorf("%v: %+v", slowdown, fps)
		}
	}
}

func TestOneRunCannotShowWhatRepeatsDifferBy(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	g := game{periodMS: 10, seconds: 10, noise: 0.002}
	for _, slowdown := range []float64{1, 1.025, 0.945, 1.055} {
		for _, runsBefore := range []int{1, 3} {
			r := Compare(g.runs(t, random, runsBefore, 1), g.runs(t, random, 1, slowdown))
			if r.Verdict != Same || r.Conclusive || r.VerdictText() != cannotTell || !strings.Contains(r.Summary, "runs like these on each side") {
				t.Errorf("%v: %s, %s", slowdown, r.Verdict, r.Summary)
			}
		}
	}
	run := g.runs(t, random, 1, 1)
	if r := Compare(run, run); !r.Conclusive {
		t.Errorf("a run beside itself: %s", r.Summary)
	}
}

func TestTheRunsThatAreAskedForSettleADoubt(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	g := game{periodMS: 20, seconds: 5, noise: 0.02, betweenRuns: 0.08}
	var doubts, settled int
	for range 30 {
		r := Compare(g.runs(t, random, 3, 1), g.runs(t, random, 3, 1.15))
		if r.Conclusive {
			continue
		}
		if r.Figures["fps"].VerdictText() != cannotTell {
			t.Errorf("%+v", r.Figures["fps"])
		}
		doubts++
		runs := r.Reasons[0].runsNeeded
		if Compare(g.runs(t, random, runs, 1), g.runs(t, random, runs, 1.15)).Verdict == Worse {
			settled++
		}
	}
	if doubts < 10 || settled < doubts*2/3 {
		t.Errorf("%d of %d doubts were settled", settled, doubts)
	}
}

func TestThreeRunsThatScatterStillShowAHeavyLoss(t *testing.T) {
	random := rand.New(rand.NewPCG(10, 10))
	g := game{periodMS: 1000.0 / 60, seconds: 60, noise: 0.01}
	before := g.runs(t, random, 3, 1)
	var slower, stalling []*Run
	for _, fps := range []float64{40, 45, 35} {
		slower = append(slower, g.run(t, random, 60/fps))
	}
	if r := Compare(before, slower); r.Verdict != Worse {
		t.Errorf("%s: %s", r.Verdict, r.Summary)
	}
	for _, g.stallsPerMinute = range []float64{10, 25, 40} {
		stalling = append(stalling, g.run(t, random, 0.8))
	}
	if r := Compare(before, stalling); r.Verdict == Better || r.Figures["fps"].Verdict != Better {
		t.Errorf("quicker, but with stalls, is %s: %s", r.Verdict, r.Summary)
	}
}

// showing displays one frame in so many.
func showing(oneIn int64) func(float64, *loopcore.Report) {
	var waitedMS float64
	return func(ms float64, r *loopcore.Report) {
		waitedMS += ms
		r.Watches = []loopcore.Watch{{Name: captures.ShownWatch}}
		if r.Index%oneIn == 0 {
			r.Watches[0].Value = waitedMS
			waitedMS = 0
		}
	}
}

func TestTheVerdictIsOfWhatWasDisplayed(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	runs := func(periodMS float64, shownOneIn int64) []*Run {
		return game{periodMS: periodMS, seconds: 10, noise: 0.01, edit: showing(shownOneIn)}.runs(t, random, 3, 1)
	}
	before := runs(10, 1)
	for want, after := range map[Verdict][]*Run{Worse: runs(8, 4), Same: runs(5, 2), Better: runs(8, 1)} {
		r := Compare(before, after)
		fps, displayed := r.Figures["fps"], r.Figures["displayed_fps"]
		if r.Verdict != want || displayed.Verdict != want || fps.IsOverruled == (want == Better) || math.Abs(displayed.Before-100) > 0.1 {
			t.Errorf("want %s, got %s: %+v", want, r.Verdict, r.Figures)
		}
		if slices.ContainsFunc(r.Reasons, func(f Figure) bool { return f.Verdict != want || f.Label == fps.Label }) {
			t.Errorf("%s rests on %+v", want, r.Reasons)
		}
	}
}

func TestStallsThatGrowIntoAPatternAreNoCure(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 9))
	runs := func(missedShare float64) []*Run {
		return game{periodMS: 1000.0 / 60, seconds: 30, missedShare: missedShare}.runs(t, random, 5, 1)
	}
	if r := Compare(runs(0.012), runs(0.3)); r.Verdict != Worse || !r.Figures["stalls_per_min"].IsOverruled {
		t.Errorf("%s: %s", r.Verdict, r.Summary)
	}
}

// withLongFrames makes every nth frame take so many ms.
func withLongFrames(everyNth int64, ms time.Duration) func(float64, *loopcore.Report) {
	return func(_ float64, r *loopcore.Report) {
		if r.Index%everyNth == 0 {
			r.Time += ms*time.Millisecond - r.Interval
			r.Interval, r.Display = ms*time.Millisecond, r.Time
		}
	}
}

func TestStallsCountOnlyIfThereAreMoreLongFrames(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 11))
	runs := func(periodMS float64, edit func(float64, *loopcore.Report)) []*Run {
		return game{periodMS: periodMS, seconds: 20, noise: 0.01, edit: edit}.runs(t, random, 3, 1)
	}
	slow, fast := runs(1000.0/30, nil), runs(1000.0/120, withLongFrames(50, 25))
	for want, r := range map[Verdict]Result{Better: Compare(slow, fast), Worse: Compare(fast, slow)} {
		stalls := r.Figures["stalls_per_min"]
		if r.Verdict != want || stalls.VerdictText() != "not counted" || !strings.Contains(r.Summary, "Frames of 22 ms or more") {
			t.Errorf("want %s, got %s: %s", want, r.Verdict, r.Summary)
		}
	}
	if r := Compare(slow, runs(1000.0/120, withLongFrames(200, 80))); r.Verdict != Mixed || r.Figures["stalls_per_min"].Verdict != Worse {
		t.Errorf("stalls that are longer than every frame before are %s: %s", r.Verdict, r.Summary)
	}

	// The game draws evenly, but the display stalls. The runs before have no display times.
	displayStalls := runs(1000.0/120, func(ms float64, r *loopcore.Report) {
		r.Watches = []loopcore.Watch{{Name: captures.ShownWatch, Value: ms}}
		if r.Index%200 == 0 {
			r.Watches[0].Value = 80
		}
	})
	if r := Compare(slow, displayStalls); r.Figures["stalls_per_min"].Verdict != Worse {
		t.Errorf("stalls on the display are not counted: %s", r.Summary)
	}

	// Both sides start in a menu at 30 fps, whose frames are as long as the stalls that come later.
	withMenu := game{periodMS: 1000.0 / 120, seconds: 40, noise: 0.01, scenes: func(share float64) float64 {
		if share < 0.25 {
			return 4
		}
		return 1
	}}
	before := withMenu.runs(t, random, 3, 1)
	withMenu.edit = withLongFrames(200, 30)
	if r := Compare(before, withMenu.runs(t, random, 3, 1)); r.Figures["stalls_per_min"].Verdict != Worse {
		t.Errorf("a slow menu hides new stalls: %s", r.Summary)
	}
}

func TestTheSummaryExplainsWhatSeemsToContradictTheVerdict(t *testing.T) {
	random := rand.New(rand.NewPCG(12, 12))
	var pool [][]*Run
	for _, g := range []game{
		{periodMS: 1000.0 / 30, noise: 0.01},
		{periodMS: 1000.0 / 60, noise: 0.05, stallsPerMinute: 10},
		{periodMS: 1000.0 / 60, missedShare: 0.012},
		{periodMS: 1000.0 / 60, missedShare: 0.3},
		{periodMS: 1000.0 / 120, noise: 0.01, edit: withLongFrames(50, 25)},
		{periodMS: 10, noise: 0.01, edit: showing(1)},
		{periodMS: 5, noise: 0.01, edit: showing(2)},
		{periodMS: 8, noise: 0.01, edit: showing(4)},
	} {
		g.seconds = 15
		pool = append(pool, g.runs(t, random, 1, 1), g.runs(t, random, 3, 1))
	}
	var explained int
	for _, before := range pool {
		for _, after := range pool {
			r := Compare(before, after)
			if !r.Conclusive || r.Verdict == Mixed {
				continue
			}
			caveats := strings.ToLower(strings.Join(r.Caveats, " "))
			for _, f := range r.FigureList {
				gain := f.Before - f.After
				if f.Unit == "fps" {
					gain = -gain
				}
				isContrary := map[Verdict]bool{Better: gain < -0.03*f.Before, Worse: gain > 0.03*f.Before, Same: math.Abs(gain) > 0.35*f.Before}[r.Verdict]
				if !isContrary || f.Label == meanLabel {
					continue
				}
				explained++
				if !strings.Contains(caveats, f.Label) && !strings.Contains(caveats, " more.") {
					t.Errorf("%s goes from %.1f to %.1f beside %q: %s", f.Label, f.Before, f.After, r.Verdict, r.Summary)
				}
			}
			contrary := map[Verdict][]string{Better: r.FindingsNew, Worse: r.FindingsGone, Same: slices.Concat(r.FindingsNew, r.FindingsGone)}[r.Verdict]
			for _, id := range contrary {
				if !strings.Contains(caveats, id) {
					t.Errorf("the finding %s is not explained beside %q: %s", id, r.Verdict, r.Summary)
				}
			}
		}
	}
	if explained < 50 {
		t.Errorf("only %d figures went against a verdict", explained)
	}
}

func TestAStallThatIsCuredAndAZoneThatGrows(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	zoned := func(physicsMS float64, saves bool) *Run {
		g := game{periodMS: 1000.0 / 60, seconds: 20, noise: 0.01, edit: func(_ float64, r *loopcore.Report) {
			r.Flags = loopcore.OwnLoop
			r.Zones = []loopcore.Zone{{Name: "physics", Length: time.Duration(physicsMS * 1e6 * (1 + 0.1*random.NormFloat64()))}}
			if r.Index == 1 {
				r.Flags |= loopcore.Restarted
			}
			if r.Index == 3 {
				r.Interval = time.Second
			}
			if saves && r.Index%150 == 100 {
				r.Zones = append(r.Zones, loopcore.Zone{Name: "autosave", Start: 1, Length: 60 * time.Millisecond})
			} else if saves && r.Index%150 == 101 {
				r.Interval += 50 * time.Millisecond
			}
		}}
		return g.run(t, random, 1)
	}
	before := []*Run{zoned(2, true)}
	r := Compare(before, []*Run{zoned(2, false)})
	if r.Verdict != Better || r.Figures["stalls_per_min"].Verdict != Better || !slices.Equal(r.FindingsGone, []string{"hitch"}) || len(r.FindingsNew) > 0 {
		t.Errorf("%+v", r)
	}
	if mean := r.Figures["frame_ms"]; r.Zones["autosave"].Verdict != Better || math.Abs(mean.After-1000.0/60) > 0.05 {
		t.Errorf("the start-up counts, or the zone's going does not: %+v", r)
	}
	if r := Compare(before, []*Run{zoned(3, false)}); r.Verdict != Mixed || r.Zones["physics"].Verdict != Worse {
		t.Errorf("%+v", r)
	}
	if _, hasJudder := r.Figures["judder_ms"]; hasJudder || !strings.Contains(r.Warnings[0], "variation between runs is not known") {
		t.Errorf("%+v", r)
	}
}

func TestAddingZonesDoesNotMoveAStall(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	g := game{periodMS: 10, seconds: 60, noise: 0.01, stallsPerMinute: 20}
	before := g.runs(t, random, 1, 1)
	g.edit = func(ms float64, r *loopcore.Report) {
		r.Flags = loopcore.OwnLoop
		r.Render = r.Interval
		r.Zones = []loopcore.Zone{{Name: "save", Length: time.Duration((ms - 9) * 1e6)}}
	}
	after := g.runs(t, random, 1, 1)
	if !hasStalls(before[0]) || !slices.ContainsFunc(after[0].Findings, func(f findings.Finding) bool { return f.Zone == "save" }) {
		t.Fatalf("the findings are %+v and %+v", before[0].Findings, after[0].Findings)
	}
	if r := Compare(before, after); len(r.Gone)+len(r.New) > 0 {
		t.Errorf("%v went, and %v came", r.FindingsGone, r.FindingsNew)
	}
}
