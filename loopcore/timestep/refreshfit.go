package timestep

import (
	"math"
	"time"
)

const (
	fitMemory  = 1024   // timestamps; older ones fade out, so the line can follow a drifting display
	firstNoise = 1e-3   // seconds; the noise assumed before any is measured
	mostNoise  = 1.3e-3 // seconds; the most that counts as timer noise, which is jitter of 2.6 ms either way
	leastNoise = 5e-6   // seconds; a floor, so that tiny errors do not restart the line
)

// Outliers are timestamps that lie far from the line.
const (
	outlierNoises   = 5    // an outlier is this many times the noise away from the line
	mostSpread      = 2    // while the line is uncertain, that distance grows by at most this factor
	outlierMemory   = 64   // timestamps over which the count of outliers fades
	leastOutliers   = 1e-9 // keeps the fading count clear of denormal numbers, which are slow
	erraticOutliers = 2.5  // three outliers close together exceed this count, and two do not
	trustedSamples  = 4    // a line with fewer timestamps restarts at its first outlier
)

// The noise is the running mean distance of the timestamps from the line. The doubt is how wrong a
// corrected timestamp may still be. It is a multiple of the noise.
const (
	noiseMemory      = 32 // timestamps in the mean
	firstNoiseWeight = 4  // firstNoise counts as this many timestamps
	periodsPerNoise  = 6  // noise above the period divided by this is too large to be timer noise

	firstDoubt  = 12 // the multiple is this over the square root of the samples, like the error of a mean
	mostDoubt   = 6  // the largest multiple, which applies while there are few samples
	unevenDoubt = 4  // the multiple when frames look uneven, but the cause may be a coarse timer

	// If uneven frames have more noise than this, a coarse timer is not the cause, and their timestamps are not adjusted.
	coarseTimerNoise = 0.75 * firstNoise
)

// refreshFit estimates when each display refresh really happened. It fits a straight line to the
// timestamps by recursive least squares, so it needs no refresh rate. Frames that the cap skipped count in
// the fit too. Times are in seconds, relative to the newest timestamp.
type refreshFit struct {
	correction     float64 // what to add to the newest timestamp
	period         float64
	samples        float64 // timestamps in the line
	timestampsSeen int     // timestamps seen, ever
	restarts       int

	last, start    time.Duration
	offset         float64 // the line's value minus the newest timestamp
	noise          float64 // mean distance of a timestamp from the line
	lastWasOutlier bool
	outliers       float64 // a fading count of outliers
	cadence        cadence

	// The uncertainty of offset and period, as multiples of the noise's variance.
	offsetVariance, covariance, periodVariance float64
}

func newRefreshFit() refreshFit { return refreshFit{noise: firstNoise} }

func (f *refreshFit) age() float64 { return (f.last - f.start).Seconds() }

// erratic reports whether there have been several recent outliers, or the timestamps are further from the
// line than timer noise can explain.
func (f *refreshFit) erratic() bool {
	return f.outliers > erraticOutliers || f.noise > min(f.period/periodsPerNoise, mostNoise)
}

// uneven reports whether the frames really come unevenly.
func (f *refreshFit) uneven() bool {
	return f.cadence.recurring > 0 || f.cadence.correlated > 0 || f.erratic()
}

// doubt returns how wrong the corrected timestamp may be, in seconds. It is 0 if the frames are clearly uneven.
func (f *refreshFit) doubt() float64 {
	switch {
	case !f.uneven():
		return min(firstDoubt/math.Sqrt(f.samples), mostDoubt) * f.noise
	case f.erratic() || f.noise > coarseTimerNoise:
		return 0
	}
	return unevenDoubt * f.noise // the cause may be a coarse timer, such as one that counts whole milliseconds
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

// see adds a timestamp. It predicts the timestamp from the line, and adjusts the line by the prediction's error.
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
		// One outlier is a late frame, not a change of display. Use its timestamp uncorrected, and keep
		// the line. Two outliers in a row mean that the line is wrong.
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
