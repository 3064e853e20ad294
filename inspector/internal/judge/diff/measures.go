package diff

import "slices"

const (
	// leastChange is the smallest share by which a figure must change to get a verdict.
	leastChange = 0.02

	// The intervals must all hold together, 95 times in 100. So they share a chance of missing, with
	// a little left over for the method's own error. The mean gets the most, as it is what most changes move.
	meanChance   = 0.022
	stallsChance = 0.008
	otherChance  = 0.002
	zonesChance  = 0.006

	// Real repeats of one benchmark on one machine differed by up to 5.5% in their mean, and 10% in a percentile.
	// Their lows differed by far more, but that comes from stalls, which a single run's own interval allows for.
	meanMargin       = 0.06
	percentileMargin = 0.12
	tailMargin       = 0.25
)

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
	// margin is the share by which two runs of the same thing may differ.
	margin float64
	// isRate is set for a time that is shown as frames a second.
	isRate bool
	// isDrawn is set for a figure that gives way to those of the display, where the runs tell them.
	isDrawn bool
}

func tellsOfDisplay(r *Run) bool {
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
		name: "displayed_fps", label: "displayed rate", unit: "fps", chance: meanChance, margin: meanMargin, isRate: true, isKnown: tellsOfDisplay,
		estimate: func(s *side) estimate {
			return s.ratio(func(b *block) (float64, float64) { return b.wholeMS, b.pictures })
		},
	},
	{
		name: "displayed_p99_ms", label: "displayed time, p99", unit: "ms", chance: otherChance, margin: percentileMargin, isKnown: tellsOfDisplay,
		estimate: func(s *side) estimate { return s.percentile(shown, 0.01) },
	},
	{
		name: "displayed_low_1_fps", label: "displayed 1% low", unit: "fps", chance: otherChance, margin: tailMargin, isRate: true, isKnown: tellsOfDisplay,
		estimate: func(s *side) estimate { return s.slowestMean(shown, 0.01) },
	},
	{name: "frame_ms", label: meanLabel, unit: "ms", chance: meanChance, margin: meanMargin, estimate: meanTime, isDrawn: true},
	{name: "fps", label: fpsLabel, unit: "fps", chance: meanChance, margin: meanMargin, estimate: meanTime, isRate: true, isDrawn: true},
	{
		name: "p95_ms", label: "frame time, p95", unit: "ms", chance: otherChance, margin: percentileMargin, isDrawn: true,
		estimate: func(s *side) estimate { return s.percentile(drawn, 0.05) }, exact: func(r *Run) float64 { return r.FrameMS.P95 },
	},
	{
		name: "p99_ms", label: "frame time, p99", unit: "ms", chance: otherChance, margin: percentileMargin, isDrawn: true,
		estimate: func(s *side) estimate { return s.percentile(drawn, 0.01) }, exact: func(r *Run) float64 { return r.FrameMS.P99 },
	},
	{
		name: "low_1_fps", label: "1% low", unit: "fps", chance: otherChance, margin: tailMargin, isRate: true, isDrawn: true,
		estimate: func(s *side) estimate { return s.slowestMean(drawn, 0.01) }, exact: func(r *Run) float64 { return 1000 / float64(r.Low1FPS) },
	},
	{
		name: "low_01_fps", label: "0.1% low", unit: "fps", chance: otherChance, margin: tailMargin, isRate: true, isDrawn: true,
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
			e.value = max(e.value, 0) // A game that ends a step ahead has lost nothing.
			return e
		},
		isKnown: func(r *Run) bool { return r.LoopFigures != nil && r.DroppedS.Known() },
	},
}
