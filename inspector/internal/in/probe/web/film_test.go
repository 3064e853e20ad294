package web

import (
	"image"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/gamepicture"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

func TestAFilmShowsTheCanvasAtEachMoment(t *testing.T) {
	t.Parallel()
	// A white bar grows by 2 px in each frame, on a canvas of which a window of 320 by 200 px shows only a part.
	page := pageWith(t, `
		pen.canvas.style.cssText = "position: absolute; left: 50px; top: 40px; width: 300px; height: 300px";
		let frames = 0;
		eachFrame(() => {
			frames++;
			pen.fillStyle = "black";
			pen.fillRect(0, 0, 300, 150);
			pen.fillStyle = "white";
			pen.fillRect(0, 0, 2 * frames, 150);
		});`)
	plan := probe.Plan{Start: time.Second / 2, Watch: time.Second / 5, Refresh: 120, Follow: []probe.SeriesID{}, WantsFilm: true}
	trace, err := playPage(t, page, plan, probe.DefaultTimeout)
	if err != nil || len(trace.Film) != 6 {
		t.Fatalf("it has %d stills: %v", len(trace.Film), err)
	}
	for i, still := range trace.Film {
		picture, err := gamepicture.DecodeStill(still.JPEG)
		if err != nil {
			t.Fatal(err)
		}
		var bar int
		for picture.RGBAAt(bar, 100).R > 128 {
			bar++
		}
		if want := 2 * (30 + 4*i); bar != want || picture.Rect.Size() != image.Pt(270, 160) {
			t.Errorf("still %d is %v, and its bar has %d px, not %d", i, picture.Rect.Size(), bar, want)
		}
	}
}

func TestAFilmTellsWhetherItsRandomNumbersAreTheSame(t *testing.T) {
	t.Parallel()
	page := pageWith(t, `start();`)
	states := map[int32]bool{}
	// Each of these starts from another word, which may have its top bit set.
	for _, hasOtherSeed := range []bool{false, true} {
		for _, reseed := range []bool{false, true} {
			plan := probe.Plan{Start: time.Second / 2, Watch: time.Second / 10, Refresh: 60, WantsFilm: true, HasOtherSeed: hasOtherSeed, Reseed: reseed}
			trace, err := playPage(t, page, plan, probe.DefaultTimeout)
			if err != nil {
				t.Fatal(err)
			}
			states[*trace.Film[0].RandomState] = true
		}
	}
	if len(states) != 4 {
		t.Errorf("four runs with other numbers have the states %v", states)
	}
}
