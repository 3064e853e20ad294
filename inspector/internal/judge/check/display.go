package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

const (
	// tolerance is how far two speeds may differ and count as one. Fits on real
	// games are good to a few percent, and a player hardly feels less.
	tolerance = 0.05
	// An odd speed is believed if so many series share it, and they are this
	// share of all that were fitted. Any one series may fit one by chance.
	leastSupport      = 3
	leastSupportShare = 0.1
	// judderSeries bounds the work of measuring a group's judder.
	judderSeries = 32
)

func alike(a, b float64) bool { return math.Abs(a-b) <= tolerance*b }

// OtherSpeeds describes every group but the largest.
func (d Display) OtherSpeeds() string {
	var others []string
	for _, g := range d.Groups[min(1, len(d.Groups)):] {
		others = append(others, fmt.Sprintf("x%.2f at %s", g.Speed, cmp.Or(g.Where, "an unknown line")))
	}
	return cmp.Or(strings.Join(others, ", "), "none")
}

// KeepsSpeed reports whether it moves as fast as on the reference display.
func (g Group) KeepsSpeed() bool { return alike(g.Speed, 1) }

// fit is one subject's speed on one display.
type fit struct {
	subject int
	motion.Warp
	fallsByFrames bool // Its speed is that of its acceleration.
}

// newDisplay returns one that has no groups yet.
func (c *checker) newDisplay(rate float64, trace probe.Trace) Display {
	unknown := stats.MeasureIf(false, 0)
	return Display{
		Refresh: rate, FPS: c.drawnRate(trace), Speed: unknown, MovesPerS: unknown, JudderMS: unknown,
		Groups: []Group{}, speeds: map[int]float64{}, fittedShare: 1, unfittedPace: 1, addedCalls: trace.AddedCalls,
	}
}

// add takes a cluster of fits as a group. The display's figures are those of its largest.
func (d *Display) add(g Group, cluster []fit) {
	for _, f := range cluster {
		d.speeds[f.subject] = f.Speed
	}
	d.Groups = append(d.Groups, g)
	slices.SortStableFunc(d.Groups, func(a, b Group) int { return b.Count - a.Count })
	largest := d.Groups[0]
	d.Speed = stats.Measure(largest.Speed)
	d.MovesPerS = largest.MovesPerS
	d.JudderMS = largest.JudderMS
}

// judgeReference measures the series that could be fitted on another display. The
// rest may be several things in turn, whose jumps would count as judder.
func (c *checker) judgeReference(reference probe.Trace, others []Display) Display {
	d := c.newDisplay(probe.ReferenceRate, reference)
	var fits []fit
	for i := range c.subjects {
		if slices.ContainsFunc(others, func(other Display) bool { return other.hasSpeedOf(i) }) {
			fits = append(fits, fit{subject: i, Warp: motion.Warp{Speed: 1}})
		}
	}
	if len(fits) > 0 {
		d.add(c.group(fits, reference), fits)
	}
	return d
}

func (d Display) hasSpeedOf(subject int) bool {
	_, fitted := d.speeds[subject]
	return fitted
}

// judgeDisplay takes a trace that follows the subjects.
func (c *checker) judgeDisplay(rate float64, trace probe.Trace) Display {
	d := c.newDisplay(rate, trace)
	var fits []fit
	moving := map[path]bool{}
	fitted := map[path]bool{}
	for i, s := range trace.Series {
		// A series that is not as in the reference even before the change tells nothing.
		if was, now := c.subjects[i].atChange, valueAtChange(trace, s); math.Abs(was-now) > 0 {
			continue
		}
		f, ok := c.fitSubject(i, rate, trace)
		if ok {
			fits = append(fits, f)
		}
		if ok || c.watched(trace, s).Moves() {
			moving[c.subjects[i].path] = true
		}
	}
	for _, cluster := range clusters(fits) {
		if !believed(cluster, len(fits), rate) {
			continue
		}
		d.add(c.group(cluster, trace), cluster)
		for _, f := range cluster {
			fitted[c.subjects[f.subject].path] = true
		}
	}
	d.fittedShare = float64(len(fitted)) / float64(max(len(moving), 1))
	d.unfittedPace = c.unfittedPace(d, trace)
	d.strays = c.strays(d, trace)
	return d
}

func (c *checker) fitSubject(i int, rate float64, trace probe.Trace) (fit, bool) {
	// A fall under another gravity can pass for a poor warp, so its acceleration is asked first.
	fall, falls := c.fitFall(i, rate, trace)
	if fall.fallsByFrames {
		return fall, true
	}
	if warp, ok := c.fitWarp(i, rate, trace); ok {
		return fit{subject: i, Warp: warp}, true
	}
	return fall, falls
}

func (c *checker) fitWarp(i int, rate float64, trace probe.Trace) (motion.Warp, bool) {
	watched := c.watched(trace, trace.Series[i])
	if len(watched.Times) == 0 {
		return motion.Warp{}, false
	}
	s := c.subjects[i]
	if s.reference.IsRepeatedBy(watched) {
		return motion.Warp{Speed: 1}, true
	}
	likely := []float64{1, rate / probe.ReferenceRate}
	if warp, ok := motion.FitSpeed(s.reference, watched, likely...); ok {
		return warp, true
	}
	// A move that is rounded down to nothing stops a thing altogether.
	stopped := !slices.ContainsFunc(watched.Values, func(v float64) bool { return v != s.atChange })
	if stopped && s.reference.MovesThroughout(c.options.Duration.Seconds()) {
		return motion.Warp{}, true
	}
	// The scene may end sooner at another speed, as when the player dies.
	half := (settling + c.options.Duration.Seconds()) / 2
	warp, ok := motion.FitSpeed(s.reference, watched.Between(0, half), likely...)
	if ok && warp.Cost < motion.ExactCost {
		return warp, true
	}
	whole := motion.Series{Times: trace.Times, Values: trace.Series[i].Values}.Between(0, math.Inf(1))
	return motion.FitPiece(s.reference, whole, rate, rate/probe.ReferenceRate)
}

// clusters puts fits of like speed together. Those that keep their speed are one cluster.
func clusters(fits []fit) (all [][]fit) {
	slices.SortStableFunc(fits, func(a, b fit) int { return cmp.Compare(a.Speed, b.Speed) })
	for _, f := range fits {
		last := len(all) - 1
		if last >= 0 && belongTogether(all[last][0].Speed, f.Speed) {
			all[last] = append(all[last], f)
		} else {
			all = append(all, []fit{f})
		}
	}
	return all
}

func belongTogether(slowest, speed float64) bool {
	if alike(slowest, 1) || alike(speed, 1) {
		return alike(slowest, 1) && alike(speed, 1)
	}
	return speed <= slowest*(1+2*tolerance)
}

func speedOf(cluster []fit) float64 { return cluster[len(cluster)/2].Speed }

// believed keeps even one series at the ratio of the rates, as that is motion tied to frames.
func believed(cluster []fit, fitted int, rate float64) bool {
	speed := speedOf(cluster)
	if alike(speed, 1) || speed == rate/probe.ReferenceRate {
		return true
	}
	isExact := slices.ContainsFunc(cluster, func(f fit) bool { return f.Cost < motion.ExactCost })
	isCommon := float64(len(cluster)) >= leastSupportShare*float64(fitted)
	return isCommon && (isExact || len(cluster) >= leastSupport)
}

func (c *checker) group(cluster []fit, trace probe.Trace) Group {
	g := Group{Speed: stats.Thousandths(speedOf(cluster)), Count: len(cluster), wholeMoves: true, fallsByFrames: true}
	var measures []motion.Measure
	for n, f := range cluster {
		g.members = append(g.members, f.subject)
		s := c.drawnFrames(trace, trace.Series[f.subject])
		// The tiles at a screen's edge move in whole pixels too, but only now and then.
		movesOften := c.subjects[f.subject].reference.MovesThroughout(c.options.Duration.Seconds())
		g.wholeMoves = g.wholeMoves && movesOften && movesInWholePixels(s.Between(settling, math.Inf(1)))
		g.fallsByFrames = g.fallsByFrames && f.fallsByFrames
		if n%(len(cluster)/judderSeries+1) != 0 {
			continue
		}
		if m, ok := s.MeanMeasure(settling); ok {
			measures = append(measures, m)
		}
	}
	g.Where, g.Name = c.commonestPlace(g.members)
	measure, measured := motion.MedianMeasure(motion.WithoutTheTooSlow(measures))
	g.JudderMS = stats.MeasureIf(measured, stats.Thousandths(measure.Judder*1000))
	g.MovesPerS = stats.MeasureIf(measured, stats.Thousandths(measure.MovesPerSecond))
	return g
}

// commonestPlace returns the line that draws most of some subjects, and what it draws.
func (c *checker) commonestPlace(members []int) (where, name string) {
	counts := map[string]int{}
	best := c.subjects[members[0]]
	for _, i := range members {
		s := c.subjects[i]
		counts[s.Where]++
		if s.Where != "" && (best.Where == "" || counts[s.Where] > counts[best.Where]) {
			best = s
		}
	}
	return cmp.Or(best.Where, best.Name), best.Name
}

// drawnFrames leaves out the refreshes at which the game did not draw, and all after the watch.
func (c *checker) drawnFrames(t probe.Trace, s probe.Series) (drawn motion.Series) {
	for i, at := range t.Times {
		if t.Drawn[i] && at >= 0 && at <= c.options.Duration.Seconds() {
			drawn.Times = append(drawn.Times, at)
			drawn.Values = append(drawn.Values, s.Values[i])
		}
	}
	return drawn
}

// drawnRate is the frames a second while the game draws. It may stop, as when it is lost.
func (c *checker) drawnRate(t probe.Trace) float64 {
	// A game that draws less than five times a second is not animating.
	const longestFrame = 0.2
	times := c.drawnFrames(t, probe.Series{Values: t.Times}).Between(settling, math.Inf(1)).Times
	var frames, seconds, allSeconds float64
	for i := 1; i < len(times); i++ {
		interval := times[i] - times[i-1]
		allSeconds += interval
		if interval <= longestFrame {
			frames++
			seconds += interval
		}
	}
	if frames == 0 && allSeconds > 0 {
		return stats.Thousandths(float64(len(times)-1) / allSeconds)
	}
	if frames == 0 {
		return 0
	}
	return math.Round(frames/seconds*100) / 100
}

func movesInWholePixels(s motion.Series) bool {
	for i := 1; i < len(s.Values); i++ {
		// A 32-bit float holds a position to about a thousandth of a pixel.
		if move := s.Values[i] - s.Values[i-1]; math.Abs(move-math.Round(move)) > 1e-3 {
			return false
		}
	}
	return true
}
