package check

import (
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/film"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

// RatesToFilm lists the displays that can be shown beside 60 Hz.
func (r Result) RatesToFilm() []float64 {
	rates := slices.DeleteFunc(r.rates(), func(rate float64) bool { return rate == probe.ReferenceRate })
	if len(rates) == 0 {
		return []float64{commonFastRate}
	}
	return rates
}

// FirstShot returns the film to show first: the worst fault, at 144 Hz if that was played. If there is no faulty line,
// it chooses among the displays that have a wrong speed.
func (r Result) FirstShot() film.Shot {
	rates := r.RatesToFilm()
	var offRates []float64
	for _, d := range r.Displays {
		if d.isOff() && d.Refresh != probe.ReferenceRate {
			offRates = append(offRates, d.Refresh)
		}
	}
	if len(offRates) > 0 && len(r.Lines) == 0 {
		rates = offRates
	}
	rate := furthestRate(rates)
	if slices.Contains(rates, commonFastRate) {
		rate = commonFastRate
	}
	if len(r.Lines) > 0 && r.Loop == nil {
		return r.ShotAt(r.StartOf(r.Lines[0]), rate)
	}
	return r.ShotAt(r.Played.Start, rate)
}

// StartOf returns the time in the play from which a film shows the line's effect.
func (r Result) StartOf(line lines.Line) time.Duration {
	if line.AtS <= 0 {
		return r.Played.Start
	}
	return time.Duration(line.AtS * float64(time.Second))
}

// ShotAt returns a film of the play from start, that compares the given refresh rate with 60 Hz.
func (r Result) ShotAt(start time.Duration, rate float64) film.Shot {
	played := r.Played
	played.Start = start
	hasFault := r.Verdict != Same || len(r.Lines) > 0
	return film.Shot{Played: played, Rate: rate, WantsMarks: hasFault}
}
