package probe

import "time"

const (
	// FilmRate is the number of screenshots per second in a film. It matches the slowest display that is usually
	// checked.
	FilmRate = 30
	// StillSize is the longer side of a film's screenshots, in px. That is enough to fill half of a large window.
	StillSize = 800
	// StillQuality is a JPEG quality that keeps edges clean enough to compare two stills pixel by pixel.
	StillQuality = 85
	// stillSlack delays each still a little. A modelled display runs slightly slow, so without the delay a still would
	// just miss the frame that is due.
	stillSlack = time.Millisecond
)

// Still is one screenshot of a film.
type Still struct {
	JPEG []byte
	// RandomState is the state of the game's random number generator, or nil if that is unknown. It is equal in two
	// runs that have used the same count of random numbers.
	RandomState *int32
}

// StillTimes lists when the plan's screenshots are taken, counted from the change of display.
func (p Plan) StillTimes() (times []time.Duration) {
	if !p.WantsFilm {
		return nil
	}
	for n := range int(p.Watch * FilmRate / time.Second) {
		times = append(times, time.Duration(n)*time.Second/FilmRate+stillSlack)
	}
	return times
}
