package timestep

import (
	"math"
	"time"
)

const (
	fitMemory  = 1024   // timestamps; the line forgets, to follow a drifting display
	firstNoise = 1e-3   // seconds, assumed until some is measured
	mostNoise  = 1.3e-3 // seconds: jitter of 2.6 ms either way
	leastNoise = 5e-6   // seconds; less than this is not worth a restart
)

// Outliers are timestamps that lie far from the line.
const (
	outlierNoises   = 5    // how far that is, in units of the noise
	mostSpread      = 2    // the most that an unsure line may multiply that distance by
	outlierMemory   = 64   // timestamps over which the count of outliers fades
	leastOutliers   = 1e-9 // keeps the fading count clear of denormal numbers, which are slow
	erraticOutliers = 2.5  // passed by three outliers close together, and not by two
	trustedSamples  = 4    // a line with fewer timestamps restarts at its first outlier
)

// The noise is a running mean, and the doubt is a multiple of it.
const (
	noiseMemory      = 32 // timestamps in the mean
	firstNoiseWeight = 4  // firstNoise counts as this many timestamps
	periodsPerNoise  = 6  // noise above a period divided by this is no timer's

	firstDoubt  = 12 // it shrinks with the square root of the samples, as the error of a mean does
	mostDoubt   = 6  // bounds that while there are few samples
	unevenDoubt = 4  // for uneven frames that may yet be a coarse timer

	// Uneven frames with more noise than this are taken as they come.
	coarseTimerNoise = 0.75 * firstNoise
)

// refreshFit estimates when each refresh really was, by recursive least squares
// on the timestamps. Times are in seconds, relative to the newest timestamp.
type refreshFit struct {
	correction     float64 // what to add to the newest timestamp
	period         float64
	samples        float64 // timestamps in the line
	timestampsSeen int     // timestamps seen, ever
	restarts       int

	last, start    time.Duration
	offset         float64 // the line, less the newest timestamp
	noise          float64 // mean distance of a timestamp from the line
	lastWasOutlier bool
	outliers       float64 // a fading count of outliers
	cadence        cadence

	// How unsure the offset and the period are, per unit of noise.
	offsetVariance, covariance, periodVariance float64
}

func newRefreshFit() refreshFit { return refreshFit{noise: firstNoise} }

func (f *refreshFit) age() float64 { return (f.last - f.start).Seconds() }

// erratic reports whether frames keep leaving the line, or lie further from it
// than a timer's noise would put them.
func (f *refreshFit) erratic() bool {
	return f.outliers > erraticOutliers || f.noise > min(f.period/periodsPerNoise, mostNoise)
}

// uneven reports whether the frames really come unevenly.
func (f *refreshFit) uneven() bool {
	return f.cadence.recurring > 0 || f.cadence.correlated > 0 || f.erratic()
}

// doubt bounds the error of the corrected timestamp.
func (f *refreshFit) doubt() float64 {
	switch {
	case !f.uneven():
		return min(firstDoubt/math.Sqrt(f.samples), mostDoubt) * f.noise
	case f.erratic() || f.noise > coarseTimerNoise:
		return 0
	}
	return unevenDoubt * f.noise // it may yet be a timer, such as one that counts whole milliseconds
}

// restart draws a new line through the last two timestamps.
func (f *refreshFit) restart(interval float64) {
	f.period = interval
	f.offset = 0
	f.correction = 0
	f.offsetVariance = 1
	f.covariance = 1
	f.periodVariance = 2
	f.samples = 2
	f.start = f.last
	f.lastWasOutlier = false
	f.restarts++
}

// see predicts a timestamp from the line, and moves the line by the miss.
func (f *refreshFit) see(t time.Duration) {
	interval := (t - f.last).Seconds()
	f.last = t
	f.timestampsSeen++
	if f.period == 0 {
		f.restart(interval)
		return
	}
	offsetVariance := f.offsetVariance + 2*f.covariance + f.periodVariance
	covariance := f.covariance + f.periodVariance
	miss := interval - f.offset - f.period
	spread := math.Sqrt(1 + offsetVariance)
	bound := outlierNoises * f.noise
	f.cadence.seeInterval(interval, f.noise)
	f.outliers = max(f.outliers*(1-1.0/outlierMemory), leastOutliers)
	f.noise += (min(math.Abs(miss)/spread, bound) - f.noise) / float64(min(f.timestampsSeen+firstNoiseWeight, noiseMemory))
	f.noise = max(f.noise, leastNoise)

	if math.Abs(miss) > bound*min(spread, mostSpread) {
		f.outliers++
		// One late frame says nothing about the display: believe it, and keep
		// the line. Two in a row mean that the line is wrong.
		if f.lastWasOutlier || f.samples < trustedSamples {
			f.restart(interval)
			return
		}
		f.offset = -miss
		f.correction = 0
		f.lastWasOutlier = true
		f.offsetVariance = offsetVariance
		f.covariance = covariance
		return
	}

	if f.samples >= trustedSamples {
		f.cadence.seeDeparture(interval - f.period)
	}
	const fade = 1 / (1 - 2.0/fitMemory)
	gain := 1 / (1 + offsetVariance)
	f.offset = -miss * gain
	f.period = max(f.period+miss*covariance*gain, 0)
	f.offsetVariance = offsetVariance * gain * fade
	f.covariance = covariance * gain * fade
	f.periodVariance = (f.periodVariance - covariance*covariance*gain) * fade
	f.samples = min(f.samples+1, fitMemory)
	f.lastWasOutlier = false
	f.correction = f.offset
	if f.uneven() {
		f.correction = 0
	}
}
