package window

import (
	"image"
	"testing"
)

func TestTheWindowMakesRoomForTheBrowser(t *testing.T) {
	for _, c := range []struct{ screen, x, width int }{{3840, 1300, 1280}, {2400, 1300, 1100}, {1920, 950, 970}, {800, 0, 970}} {
		if x, width := besideBrowser(image.Rect(0, 0, c.screen, 1000), 1300, 1280, 970); x != c.x || width != c.width {
			t.Errorf("on a screen of %d px, it is at %d and %d px wide", c.screen, x, width)
		}
	}
}
