package homework

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// These are the places of the numbers that recorder.js publishes.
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

// reading is what the loop has done from the page's loading until one refresh. Times are in seconds.
type reading struct {
	realTime float64 // It counts from the change of display.
	gameTime float64
	// shownTime is the game time that was last drawn, with alpha taken into account.
	shownTime                 float64
	updates, renders          float64
	shortestStep, longestStep float64
	// These count the calls whose dt was not a number, and those whose alpha was not one from 0 to 1.
	badSteps, badAlphas float64
}

// lead is how far game time is ahead of real time.
func (r reading) lead() float64 { return r.gameTime - r.realTime }

// readings has one for each refresh, and is never empty.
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

// speed is game time over real time. It is the slope of a fitted line, as the two ends alone can be off by a whole step.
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

// moveErrors gives the largest and the mean gap between how far a frame moves and how far it would at an even speed.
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

// movesPerS counts the frames that show another moment than the frame before.
func (rs readings) movesPerS() float64 {
	var moves float64
	for i := 1; i < len(rs); i++ {
		if rs[i].shownTime != rs[i-1].shownTime {
			moves++
		}
	}
	return moves / rs.growth().realTime
}
