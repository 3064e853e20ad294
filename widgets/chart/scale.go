package chart

import (
	"math"
	"strconv"
)

// zeroNotch is the fraction of a slider's track that stands for 0.
const zeroNotch = 0.05

// Scale converts between a slider's values and positions on its track, which run from 0 to 1.
//
// Deprecated: Scale is plumbing for loopscope's own sliders. It goes on working.
type Scale struct {
	// The track is logarithmic if Min is above 0, and otherwise linear.
	Min, Max float64
	// ZeroLow and ZeroHigh add a notch for 0 at that end of the track.
	ZeroLow, ZeroHigh bool
}

// ends returns the part of the track that runs from Min to Max.
func (s Scale) ends() (from, to float64) {
	from, to = 0, 1
	if s.ZeroLow {
		from = zeroNotch
	}
	if s.ZeroHigh {
		to = 1 - zeroNotch
	}
	return from, to
}

// Place returns where a value lies on the track, from 0 to 1.
func (s Scale) Place(v float64) float64 {
	switch {
	case v == 0 && s.ZeroHigh:
		return 1
	case v == 0 && s.ZeroLow:
		return 0
	}
	share := (v - s.Min) / (s.Max - s.Min)
	if s.Min > 0 {
		share = math.Log(max(v, s.Min)/s.Min) / math.Log(s.Max/s.Min)
	}
	if !(share > 0) { // true for NaN too
		share = 0
	}
	from, to := s.ends()
	return from + min(share, 1)*(to-from)
}

// Value is the inverse of Place, rounded to a few significant digits.
func (s Scale) Value(place float64) float64 {
	inLowNotch := s.ZeroLow && place < zeroNotch/2
	inHighNotch := s.ZeroHigh && place > 1-zeroNotch/2
	if inLowNotch || inHighNotch {
		return 0
	}
	from, to := s.ends()
	share := min(max((place-from)/(to-from), 0), 1)
	v := s.Min + share*(s.Max-s.Min)
	digits := 3
	if s.Min > 0 {
		v = s.Min * math.Pow(s.Max/s.Min, share)
		digits = 2
	}
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	return min(max(v, s.Min), s.Max)
}
