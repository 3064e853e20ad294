package probe

import "time"

const (
	// FilmRate is how many stills a film has for each second. That is every frame of the slowest usual display.
	FilmRate = 30
	// StillSize is the longer side of a still, in px. It fills half of a large window.
	StillSize = 800
	// StillQuality keeps the edges of flat colours clean, as two stills are compared.
	StillQuality = 85
	// stillSlack lets a still have the frame that is due at its moment, though a modelled display is a little slow.
	stillSlack = time.Millisecond
)

// Still is what the display showed at one moment of a film.
type Still struct {
	JPEG []byte
	// RandomState is the same in two runs that have drawn as many random numbers. It is nil where that is not known.
	RandomState *int32
}

// StillTimes lists the moments of a plan's film, from the change of display.
func (p Plan) StillTimes() (times []time.Duration) {
	if !p.WantsFilm {
		return nil
	}
	for n := range int(p.Watch * FilmRate / time.Second) {
		times = append(times, time.Duration(n)*time.Second/FilmRate+stillSlack)
	}
	return times
}
