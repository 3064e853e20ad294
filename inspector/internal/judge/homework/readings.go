package homework

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// These are the indexes of the numbers that recorder.js publishes.
const (
	gameTimePlace = iota
	shownTimePlace
	updatesPlace
	rendersPlace
	shortestStepPlace
	longestStepPlace
	badStepsPlace
	badAlphasPlace
	placeCount
)

// reading holds the totals of what the loop has done, from page load until one refresh. Times are in seconds.
type reading struct {
	realTime float64 // It counts from the change of display.
	gameTime float64
	// shownTime is the game time that was last drawn, with alpha taken into account.
	shownTime                 float64
	updates, renders          float64
	shortestStep, longestStep float64
	// badSteps counts the updates whose dt was not a number. badAlphas counts the renders whose alpha was not
	// between 0 and 1.
	badSteps, badAlphas float64
}

// lead is how far game time is ahead of real time.
func (r reading) lead() float64 { return r.gameTime - r.realTime }

// readings has one reading for each refresh, and is never empty.
type readings []reading

func recordedSeries() []probe.SeriesID {
	var ids []probe.SeriesID
	for place := range placeCount {
		ids = append(ids, probe.SeriesID{Key: "#loopscope-readings 1", Index: place})
	}
	return ids
}

// readingsOf reports false for a trace that lacks some of the recorder's numbers.
func readingsOf(trace probe.Trace) (readings, bool) {
	if len(trace.Series) != placeCount {
		return nil, false
	}
	for _, s := range trace.Series {
		if slices.ContainsFunc(s.Values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
			return nil, false
		}
	}
	var all readings
	for row, time := range trace.Times {
		value := func(place int) float64 { return trace.Series[place].Values[row] }
		all = append(all, reading{
			realTime: time, gameTime: value(gameTimePlace), shownTime: value(shownTimePlace),
			updates: value(updatesPlace), renders: value(rendersPlace),
			shortestStep: value(shortestStepPlace), longestStep: value(longestStepPlace),
			badSteps: value(badStepsPlace), badAlphas: value(badAlphasPlace),
		})
	}
	return all, len(all) > 0
}

func (rs readings) last() reading { return rs[len(rs)-1] }

// after returns the readings later than a time. It may return none.
func (rs readings) after(realTime float64) readings {
	return slices.DeleteFunc(slices.Clone(rs), func(r reading) bool { return r.realTime <= realTime })
}

// growth is how much each number grew from the first reading to the last.
func (rs readings) growth() reading {
	first, last := rs[0], rs.last()
	return reading{
		realTime: last.realTime - first.realTime, gameTime: last.gameTime - first.gameTime,
		updates: last.updates - first.updates, renders: last.renders - first.renders,
		badAlphas: last.badAlphas - first.badAlphas,
	}
}

func (rs readings) mean(of func(reading) float64) float64 {
	var sum float64
	for _, r := range rs {
		sum += of(r)
	}
	return sum / float64(len(rs))
}

// speed returns game time divided by real time. It fits a line through all readings, because the first and the last
// can each be off by a whole step.
func (rs readings) speed() float64 {
	middle := rs.mean(func(r reading) float64 { return r.realTime })
	covariance := rs.mean(func(r reading) float64 { return (r.realTime - middle) * (r.gameTime - rs[0].gameTime) })
	variance := rs.mean(func(r reading) float64 { return (r.realTime - middle) * (r.realTime - middle) })
	return covariance / variance
}

// mostUpdates is the largest number of updates in one frame.
func (rs readings) mostUpdates() float64 {
	var most float64
	for i := 1; i < len(rs); i++ {
		most = max(most, rs[i].updates-rs[i-1].updates)
	}
	return most
}

// moveErrors returns the largest and the mean error of a frame's movement, in seconds. The error is how far the
// frame moves, minus how far it would move at a steady speed.
func (rs readings) moveErrors() (worst, mean float64) {
	speed := rs.speed()
	for i := 1; i < len(rs); i++ {
		moved := rs[i].shownTime - rs[i-1].shownTime
		gap := math.Abs(moved - speed*(rs[i].realTime-rs[i-1].realTime))
		worst = max(worst, gap)
		mean += gap / float64(len(rs)-1)
	}
	return worst, mean
}

// movesPerS returns how many frames per second show a different game time than the frame before.
func (rs readings) movesPerS() float64 {
	var moves float64
	for i := 1; i < len(rs); i++ {
		if rs[i].shownTime != rs[i-1].shownTime {
			moves++
		}
	}
	return moves / rs.growth().realTime
}
