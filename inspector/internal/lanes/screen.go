package lanes

import (
	"fmt"
	"slices"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// SyncOf returns the sync mode that is in effect. It is vsync if the loop ignores the setting.
func SyncOf(s loopcore.Settings) loopcore.Sync {
	if s.Ignores("sync") != "" {
		return loopcore.VSync
	}
	return s.Sync
}

// DescribeSync returns words such as " with vsync off", to append to a description of a modelled display. It returns "" for the
// default settings.
func DescribeSync(s loopcore.Settings) string {
	switch sync := SyncOf(s); {
	case sync == loopcore.SyncOff:
		return " with vsync off"
	case sync == loopcore.VRR:
		return fmt.Sprintf(" with variable refresh and a queue of %d", max(s.Queue, 1))
	case s.Queue > 0:
		return fmt.Sprintf(" with vsync and a queue of %d", s.Queue)
	}
	return ""
}

// mostPictures limits the frames that a Screen holds. It covers two refreshes at 30 Hz, at the highest frame rate. On a slower
// display the oldest frames are dropped, so the top of a torn picture shows a frame that is too new.
const mostPictures = 70

// Band is a horizontal strip of the screen that shows one frame. It reaches down to the next band. A picture with tearing has
// several bands.
type Band struct {
	Top    float64 // This is a fraction of the screen's height, from 0 at the top.
	Canvas *loopcore.Canvas
}

// Screen delays drawn frames until a modelled display would show them. So the user feels that display's latency, and sees its
// tearing. The zero value is ready to use.
type Screen struct {
	pictures []picture // The oldest is first.
}

type picture struct {
	onScreen time.Duration
	canvas   *loopcore.Canvas // It is never changed, so any goroutine may read it.
}

// Present adds a frame that was just drawn. If the frame has no OnScreen time, the display is not being modelled, and the Screen
// is emptied.
func (s *Screen) Present(f *loopcore.Frame, c *loopcore.Canvas) {
	if f.OnScreen == 0 {
		s.pictures = nil
		return
	}
	s.pictures = slices.DeleteFunc(s.pictures, func(p picture) bool { return p.onScreen >= f.OnScreen }) // After a change of settings, a new frame can be due before older frames, which are then never shown.
	drawn := *c
	drawn.Shapes = slices.Clone(c.Shapes)
	s.pictures = append(s.pictures, picture{onScreen: f.OnScreen, canvas: &drawn})
	if len(s.pictures) > mostPictures {
		s.pictures = slices.Delete(s.pictures, 0, 1)
	}
}

// At returns the bands that the display shows at time t, from the top down. With vsync off, it returns the last complete refresh.
// It returns nil if the Screen holds no frame.
func (s *Screen) At(t time.Duration, settings loopcore.Settings) []Band {
	if len(s.pictures) == 0 {
		return nil
	}
	scanStart, scanEnd := t, t
	if SyncOf(settings) == loopcore.SyncOff {
		period := float64(time.Second) / settings.Refresh
		refreshes := float64(int64(float64(t) / period))
		// The modelled display rounds refresh times up. Adding 1 ns matches that, so a frame presented exactly at a refresh makes
		// no tear.
		scanStart = time.Duration((refreshes-1)*period) + 1
		scanEnd = time.Duration(refreshes * period)
	}
	for len(s.pictures) > 1 && s.pictures[1].onScreen <= scanStart {
		s.pictures = slices.Delete(s.pictures, 0, 1)
	}
	bands := []Band{{Canvas: s.pictures[0].canvas}}
	for _, p := range s.pictures[1:] {
		if p.onScreen < scanEnd {
			bands = append(bands, Band{Top: float64(p.onScreen-scanStart) / float64(scanEnd-scanStart), Canvas: p.canvas})
		}
	}
	return bands
}
