package native

import (
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// filmer collects the screenshots that a plan with WantsFilm asks for.
type filmer struct {
	untaken []time.Duration // These screenshots are still to take. The times count from the change of display.
	stills  []probe.Still
	shown   frame // This is the last frame that had a picture. It owns a copy of the pixels.
}

// add takes the next frame, which appears shownAfter the change of display. Any screenshot due before then shows the
// previous frame.
func (m *filmer) add(f *frame, shownAfter time.Duration) {
	if len(m.untaken) == 0 {
		return
	}
	var picture []byte
	for len(m.untaken) > 0 && m.untaken[0] < shownAfter && len(m.shown.pixels) > 0 {
		if picture == nil {
			picture = encodeJPEG(scaledPicture(&m.shown, probe.StillSize), probe.StillQuality)
		}
		m.stills = append(m.stills, probe.Still{JPEG: picture})
		m.untaken = m.untaken[1:]
	}
	if len(f.pixels) > 0 {
		pixels := append(m.shown.pixels[:0], f.pixels...)
		m.shown = *f
		m.shown.pixels = pixels
	}
}
