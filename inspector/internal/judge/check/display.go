package check

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

const (
	// tolerance is how far two speeds may differ and count as one. Fits on real
	// games are good to a few percent, and a player hardly feels less.
	tolerance = 0.05
	// A single series can fit a wrong speed by accident. So one display is enough to show a wrong speed only if
	// leastSupportShare of all the measured series have that speed. If their fits are loose, there must also be
	// leastSupport of them.
	leastSupport      = 3
	leastSupportShare = 0.1
	// judderSeries is the most series of one group whose judder is measured, to save time.
	judderSeries = 32
)

func alike(a, b float64) bool { return math.Abs(a-b) <= tolerance*b }

func newDisplay(r run) Display {
	unknown := stats.MeasureIf(false, 0)
	return Display{
		Refresh: r.rate, FPS: r.fps(), Speed: unknown, MovesPerS: unknown, JudderMS: unknown,
		Groups: []Group{}, speeds: map[int]float64{}, fittedShare: 1,
	}
}

// add adds a group, which was made from the cluster. The display's own speed and judder are those of its largest group.
func (d *Display) add(g Group, cluster []difference) {
	for _, each := range cluster {
		d.speeds[each.subject] = each.ratio
	}
	d.Groups = append(d.Groups, g)
	slices.SortStableFunc(d.Groups, func(a, b Group) int { return b.Count - a.Count })
	largest := d.Groups[0]
	d.Speed = stats.Measure(largest.Speed)
	d.MovesPerS = largest.MovesPerS
	d.JudderMS = largest.JudderMS
}

func (d Display) hasSpeedOf(subject int) bool {
	_, has := d.speeds[subject]
	return has
}

// display returns the Display for 60 Hz. It measures only the series that have a speed on some other display. Any other
// series may switch from one thing to another, and those jumps would count as judder.
func (ref *reference) display(others []Display) Display {
	d := newDisplay(ref.run)
	d.origins = ref.origins()
	var cluster []difference
	for i := range ref.subjects {
		if slices.ContainsFunc(others, func(other Display) bool { return other.hasSpeedOf(i) }) {
			cluster = append(cluster, difference{subject: i, ratio: 1, by: settledComparison})
		}
	}
	if len(cluster) > 0 {
		d.add(ref.group(cluster, ref.run), cluster)
	}
	return d
}

// judge compares each run with the reference, and returns a Display for each. It takes all the runs together, because a
// wrong speed on one display can confirm a wrong speed on another.
func (ref *reference) judge(runs ...run) (displays []Display) {
	speeds := make([][]difference, len(runs))
	var fitting sync.WaitGroup
	for n, r := range runs {
		fitting.Go(func() { speeds[n] = ref.speedsIn(r) })
	}
	fitting.Wait()
	for n, r := range runs {
		d := newDisplay(r)
		isConfirmed := func(each difference) bool {
			return each.evidence > looseFit && ref.isOffElsewhere(each.subject, r, runs, speeds)
		}
		// An uncertain subject's wrong speed is dropped unless another display confirms it. It must not join a cluster,
		// where it would give or get support from other subjects.
		usable := slices.DeleteFunc(slices.Clone(speeds[n]), func(each difference) bool {
			return ref.subjects[each.subject].isUncertain && !alike(each.ratio, 1) && !isConfirmed(each)
		})
		for _, cluster := range clusters(usable) {
			if hasEnoughEvidence(cluster, len(usable)) || slices.ContainsFunc(cluster, isConfirmed) {
				d.add(ref.group(cluster, r), cluster)
			}
		}
		d.hasSettled = slices.ContainsFunc(speeds[n], func(each difference) bool { return each.by == settledComparison })
		d.fittedShare = ref.fittedShare(d, r)
		d.otherDifferences = ref.otherDifferencesIn(r, d)
		displays = append(displays, d)
	}
	return displays
}

// isOffElsewhere reports whether a subject's speed is clearly wrong on two displays on the same side of 60 Hz as r. A
// real fault shows on both, and an accidental fit seldom does. If that side has only one display, that one is enough.
// An uncertain subject is looked up on all displays instead, so being alone on its side does not help it.
func (ref *reference) isOffElsewhere(subject int, r run, runs []run, speeds [][]difference) bool {
	var displays, off int
	for n, other := range runs {
		isOnOtherSide := (other.rate > probe.ReferenceRate) != (r.rate > probe.ReferenceRate)
		if isOnOtherSide && !ref.subjects[subject].isUncertain {
			continue
		}
		displays++
		if slices.ContainsFunc(speeds[n], func(d difference) bool { return d.subject == subject && d.evidence > looseFit && !alike(d.ratio, 1) }) {
			off++
		}
	}
	return off >= min(displays, 2)
}

// fittedShare returns the fraction of the moving, fittable paths that have a speed on display d.
func (ref *reference) fittedShare(d Display, r run) float64 {
	moving, fitted := map[path]bool{}, map[path]bool{}
	for i, s := range ref.subjects {
		switch {
		case s.seriesKind != fittable || s.isTrail:
		case d.hasSpeedOf(i):
			fitted[s.path] = true
			moving[s.path] = true
		case r.watched(i).Moves():
			moving[s.path] = true
		}
	}
	return float64(len(fitted)) / float64(max(len(moving), 1))
}

// clusters groups similar speeds. All the speeds within tolerance of 1 form one cluster.
func clusters(speeds []difference) (all [][]difference) {
	slices.SortStableFunc(speeds, func(a, b difference) int { return cmp.Compare(a.ratio, b.ratio) })
	for _, d := range speeds {
		last := len(all) - 1
		if last >= 0 && belongTogether(all[last][0].ratio, d.ratio) {
			all[last] = append(all[last], d)
		} else {
			all = append(all, []difference{d})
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

func speedOf(cluster []difference) float64 { return cluster[len(cluster)/2].ratio }

// hasEnoughEvidence reports whether a cluster's speed can be trusted without support from another display. withSpeed is
// the number of subjects that have any speed on this display.
func hasEnoughEvidence(cluster []difference, withSpeed int) bool {
	if alike(speedOf(cluster), 1) || slices.ContainsFunc(cluster, func(d difference) bool { return d.evidence == conclusive }) {
		return true
	}
	fits := slices.DeleteFunc(slices.Clone(cluster), func(d difference) bool { return d.evidence == roughEstimate })
	isCommon := float64(len(fits)) >= leastSupportShare*float64(withSpeed)
	return isCommon && (len(fits) >= leastSupport || slices.ContainsFunc(fits, func(d difference) bool { return d.evidence == exactFit }))
}

func (ref *reference) group(cluster []difference, r run) Group {
	var members, fitted []int
	words := cluster[0].by.words
	for _, d := range cluster {
		members = append(members, d.subject)
		if ref.subjects[d.subject].seriesKind == fittable {
			fitted = append(fitted, d.subject)
		}
		if d.by.words != words {
			words = movesInEachFrame
		}
	}
	g := ref.commonestPlace(members)
	g.Speed = stats.Thousandths(speedOf(cluster))
	// A trail has the ID of the series that it starts from, so the two count as one number.
	numbers := map[probe.SeriesID]bool{}
	for _, i := range members {
		numbers[ref.subjects[i].SeriesID] = true
	}
	g.Count = len(numbers)
	g.members = members
	g.words = words

	// Random motion would count as judder, so only fittable subjects are measured.
	g.wholeMoves = len(fitted) > 0
	var measures []motion.Measure
	for n, i := range fitted {
		s := r.drawn(r.Series[i].Values)
		// Tiles at the screen's edge also move in whole pixels, but only now and then. Rounding is blamed only for a
		// thing that moves in nearly every frame.
		movesOften := ref.subjects[i].reference.MovesThroughout(r.duration)
		g.wholeMoves = g.wholeMoves && movesOften && movesInWholePixels(s.Between(settling, math.Inf(1)))
		if n%(len(fitted)/judderSeries+1) != 0 {
			continue
		}
		if m, ok := s.MeanMeasure(settling); ok {
			measures = append(measures, m)
		}
	}
	measure, measured := motion.MedianMeasure(motion.WithoutTheTooSlow(measures))
	g.JudderMS = stats.MeasureIf(measured, stats.Thousandths(measure.Judder*1000))
	g.MovesPerS = stats.MeasureIf(measured, stats.Thousandths(measure.MovesPerSecond))
	return g
}

// placeOf returns a Group with only the name and the source location set, for use in messages.
func placeOf(name string, site probe.Site) Group {
	return Group{Name: name, Site: site, Where: cmp.Or(site.String(), name)}
}

// commonestPlace returns the source line that draws the most of these subjects, and the name of what it draws.
func (ref *reference) commonestPlace(members []int) Group {
	counts := map[string]int{}
	best := ref.subjects[members[0]]
	for _, i := range members {
		s := ref.subjects[i]
		line, bestLine := s.Site.String(), best.Site.String()
		counts[line]++
		if line != "" && (bestLine == "" || counts[line] > counts[bestLine]) {
			best = s
		}
	}
	return placeOf(best.Name, best.Site)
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
