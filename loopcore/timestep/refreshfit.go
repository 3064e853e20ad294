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

// refreshFit estimates when each refresh really was, by recursive least squares
// on the timestamps. Times are in seconds, relative to the newest timestamp.
type refreshFit struct {
	correction float64 // what to add to the newest timestamp
	period     float64
	samples    float64 // timestamps in the line
	chances    int     // timestamps seen, ever
	restarts   int

	last, start   time.Duration
	offset        float64 // the line, less the newest timestamp
	ptt, ptp, ppp float64 // covariance of offset and period, per unit of noise
	noise         float64 // mean distance of a timestamp from the line
	strayed       bool    // the newest timestamp was an outlier
	upsets        float64 // a fading count of outliers
	cadence       cadence
}

func newRefreshFit() refreshFit { return refreshFit{noise: firstNoise} }

func (f *refreshFit) age() float64 { return (f.last - f.start).Seconds() }

// erratic reports whether frames keep leaving the line, or lie further from it
// than a timer's noise would put them.
func (f *refreshFit) erratic() bool {
	return f.upsets > 2.5 || f.noise > min(f.period/6, mostNoise)
}

// uneven reports whether the frames really come unevenly.
func (f *refreshFit) uneven() bool {
	return f.cadence.recurring > 0 || f.cadence.correlated > 0 || f.erratic()
}

// doubt bounds the error of the corrected timestamp.
func (f *refreshFit) doubt() float64 {
	switch {
	case !f.uneven():
		return min(12/math.Sqrt(f.samples), 6) * f.noise
	case f.erratic() || f.noise > 0.75*firstNoise:
		return 0
	}
	return 4 * f.noise // it may yet be a timer, such as one that counts whole milliseconds
}

// restart draws a new line through the last two timestamps.
func (f *refreshFit) restart(interval float64) {
	f.period, f.offset, f.correction = interval, 0, 0
	f.ptt, f.ptp, f.ppp = 1, 1, 2
	f.samples, f.start, f.strayed = 2, f.last, false
	f.restarts++
}

func (f *refreshFit) see(t time.Duration) {
	interval := (t - f.last).Seconds()
	f.last = t
	f.chances++
	if f.period == 0 {
		f.restart(interval)
		return
	}
	ptt, ptp := f.ptt+2*f.ptp+f.ppp, f.ptp+f.ppp
	miss := interval - f.offset - f.period
	spread := math.Sqrt(1 + ptt)
	bound := 5 * f.noise
	f.cadence.seeInterval(interval, f.noise)
	f.upsets = max(f.upsets*(1-1.0/64), 1e-9)
	f.noise += (min(math.Abs(miss)/spread, bound) - f.noise) / float64(min(f.chances+4, 32))
	f.noise = max(f.noise, leastNoise)

	if math.Abs(miss) > bound*min(spread, 2) {
		f.upsets++
		// One late frame says nothing about the display: believe it, and keep
		// the line. Two in a row mean that the line is wrong.
		if f.strayed || f.samples < 4 {
			f.restart(interval)
			return
		}
		f.offset, f.correction, f.strayed = -miss, 0, true
		f.ptt, f.ptp = ptt, ptp
		return
	}

	if f.samples >= 4 {
		f.cadence.seeDeparture(interval - f.period)
	}
	const fade = 1 / (1 - 2.0/fitMemory)
	gain := 1 / (1 + ptt)
	f.offset = -miss * gain
	f.period = max(f.period+miss*ptp*gain, 0)
	f.ptt, f.ptp, f.ppp = ptt*gain*fade, ptp*gain*fade, (f.ppp-ptp*ptp*gain)*fade
	f.samples, f.strayed = min(f.samples+1, fitMemory), false
	f.correction = f.offset
	if f.uneven() {
		f.correction = 0
	}
}
