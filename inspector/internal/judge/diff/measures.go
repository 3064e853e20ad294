package diff

import "slices"

const (
	// leastChange is the smallest relative change that gets a verdict.
	leastChange = 0.02

	// All the intervals together must hold the true changes in 95 comparisons of 100, so each interval is wider than a 95%
	// interval would be alone. These constants share out the 5% chance of a miss, and leave a little for the method's own error.
	// The mean frame time gets the largest share, because most changes to a game move it. All the zones share zonesChance.
	meanChance   = 0.022
	stallsChance = 0.008
	otherChance  = 0.002
	zonesChance  = 0.006

	// A margin is how much two runs of an unchanged game may differ. With one run on a side, a figure must change by more than its
	// margin. Real repeats of one benchmark on one machine differed by up to 5.5% in their mean, and 10% in a percentile. Their
	// lows differed by far more, but stalls caused that, and a single run's own interval already allows for stalls.
	meanMargin       = 0.06
	percentileMargin = 0.12
	tailMargin       = 0.25
)

// measure says how one figure is compared.
type measure struct {
	name, label, unit string
	estimate          func(*side) estimate
	// exact, if set, returns one run's figure as its report gives it. The estimate comes from a histogram, so it can be off by one
	// bin.
	exact func(*Run) float64
	// isKnown, if set, reports whether a run has this figure. The figure is compared only if every run has it.
	isKnown func(*Run) bool
	// chance is the allowed probability that the interval misses the true change.
	chance float64
	// A change under least, in the figure's unit, is too small for anyone to notice.
	least float64
	// margin is the fraction by which two runs of an unchanged game may differ.
	margin float64
	// isRate is set for a time that is shown as frames a second.
	isRate bool
	// isFrameTime is set for a figure of the game's own frame times. Such a figure is not counted if every run has display times.
	isFrameTime bool
}

func hasDisplayTimes(r *Run) bool {
	return r.DisplayedFPS != nil && slices.ContainsFunc(r.blocks, func(b block) bool { return b.shown.frames > 0 })
}

func meanTime(s *side) estimate { return s.meanTime(drawn) }

// These figures get special treatment. The mean frame time says the same as the frame rate, so a sentence names only one of the two.
const (
	meanLabel   = "frame time, mean"
	fpsLabel    = "frame rate"
	stallsLabel = "stalls a minute"
)

var measures = []measure{
	{
		// This figure leaves out no frame, so it matches a report's. The other two displayed figures leave out the start-up and
		// changes of present mode.
		name: "displayed_fps", label: "displayed rate", unit: "fps", chance: meanChance, margin: meanMargin, isRate: true, isKnown: hasDisplayTimes,
		estimate: func(s *side) estimate {
			return s.ratio(func(b *block) (float64, float64) { return b.wholeMS, b.pictures })
		},
	},
	{
		name: "displayed_p99_ms", label: "displayed time, p99", unit: "ms", chance: otherChance, margin: percentileMargin, isKnown: hasDisplayTimes,
		estimate: func(s *side) estimate { return s.percentile(shown, 0.01) },
	},
	{
		name: "displayed_low_1_fps", label: "displayed 1% low", unit: "fps", chance: otherChance, margin: tailMargin, isRate: true, isKnown: hasDisplayTimes,
		estimate: func(s *side) estimate { return s.slowestMean(shown, 0.01) },
	},
	{name: "frame_ms", label: meanLabel, unit: "ms", chance: meanChance, margin: meanMargin, estimate: meanTime, isFrameTime: true},
	{name: "fps", label: fpsLabel, unit: "fps", chance: meanChance, margin: meanMargin, estimate: meanTime, isRate: true, isFrameTime: true},
	{
		name: "p95_ms", label: "frame time, p95", unit: "ms", chance: otherChance, margin: percentileMargin, isFrameTime: true,
		estimate: func(s *side) estimate { return s.percentile(drawn, 0.05) }, exact: func(r *Run) float64 { return r.FrameMS.P95 },
	},
	{
		name: "p99_ms", label: "frame time, p99", unit: "ms", chance: otherChance, margin: percentileMargin, isFrameTime: true,
		estimate: func(s *side) estimate { return s.percentile(drawn, 0.01) }, exact: func(r *Run) float64 { return r.FrameMS.P99 },
	},
	{
		name: "low_1_fps", label: "1% low", unit: "fps", chance: otherChance, margin: tailMargin, isRate: true, isFrameTime: true,
		estimate: func(s *side) estimate { return s.slowestMean(drawn, 0.01) }, exact: func(r *Run) float64 { return 1000 / float64(r.Low1FPS) },
	},
	{
		name: "low_01_fps", label: "0.1% low", unit: "fps", chance: otherChance, margin: tailMargin, isRate: true, isFrameTime: true,
		estimate: func(s *side) estimate { return s.slowestMean(drawn, 0.001) }, exact: func(r *Run) float64 { return 1000 / float64(r.Low01FPS) },
	},
	{name: "stalls_per_min", label: stallsLabel, chance: stallsChance, margin: tailMargin, estimate: (*side).stallRate},
	{
		name: "judder_ms", label: "judder", unit: "ms", chance: otherChance, least: 0.1, margin: percentileMargin,
		estimate: func(s *side) estimate {
			return s.ratio(func(b *block) (float64, float64) { return b.judderMS, b.judderFrames })
		},
		isKnown: func(r *Run) bool { return r.Judder != nil && r.Judder.Known() },
	},
	{
		name: "lost_percent", label: "lost time", unit: "%", chance: otherChance, least: 0.2, margin: percentileMargin,
		estimate: func(s *side) estimate {
			e := s.ratio(func(b *block) (float64, float64) { return 100 * b.lostMS, b.ms })
			e.value = max(e.value, 0) // A game that ends slightly ahead of real time has lost nothing.
			return e
		},
		isKnown: func(r *Run) bool { return r.LoopFigures != nil && r.DroppedS.Known() },
	},
}
