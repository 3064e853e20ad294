package native

import (
	"bytes"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/gamepicture"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

func TestAStillIsTheLastFrameThatWasShownByItsMoment(t *testing.T) {
	m := filmer{untaken: probe.Plan{WantsFilm: true, Watch: time.Second / 5}.StillTimes()}
	// The game draws 20 frames a second, each brighter than the last, and the ring's memory is used again.
	var f frame
	f.Width, f.Height = 8, 8
	f.pixels = make([]byte, 8*8*pixelBytes)
	for n := range 5 {
		copy(f.pixels, bytes.Repeat([]byte{byte(50 * n)}, len(f.pixels)))
		m.add(&f, time.Duration(n)*time.Second/20)
	}
	shown := []uint8{0, 0, 50, 100, 100, 150}
	if len(m.stills) != len(shown) {
		t.Fatalf("it has %d stills", len(m.stills))
	}
	for i, want := range shown {
		picture, err := gamepicture.DecodeStill(m.stills[i].JPEG)
		if err != nil {
			t.Fatal(err)
		}
		if got := picture.RGBAAt(4, 4).R; max(got, want)-min(got, want) > 2 {
			t.Errorf("still %d has the brightness %d, and not %d", i, got, want)
		}
	}
}
