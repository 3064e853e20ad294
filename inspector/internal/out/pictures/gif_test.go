package pictures

import (
	"bytes"
	"image"
	"image/draw"
	"image/gif"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets/chart"
)

// at returns a second of frames, each so many refreshes after the last.
func at(rate float64, pattern ...int) (times []time.Duration) {
	for i, refresh := 0, 0; float64(refresh) <= rate; i, refresh = i+1, refresh+pattern[i%len(pattern)] {
		times = append(times, time.Duration(math.Round(float64(refresh)*1e9/rate)))
	}
	return times
}

func TestEveryDelayIsInProportion(t *testing.T) {
	for name, lanes := range map[string][][]time.Duration{
		"60 Hz": {at(60, 1)}, "59.94 Hz": {at(59.94, 1)}, "10 fps": {at(10, 1)}, "25 on 60": {at(60, 2, 3, 2, 3, 2)},
		"a stall": {at(144, 1, 1, 1, 20)}, "three displays": {at(30, 1), at(60, 1), at(144, 1)},
	} {
		s, _ := newSchedule(lanes)
		if s.rounded != 0 || slices.Min(s.delays) < leastDelay {
			t.Errorf("%s: rounded to %v, with delays %v", name, s.rounded, s.delays)
		}
		for i, gap := range gapsOf(s.times) {
			if shown := float64(s.delays[i]) * float64(gifUnit) * s.speed; math.Abs(shown-float64(gap)) > 1000 {
				t.Fatalf("%s: a gap of %v shows as %v", name, gap, time.Duration(shown))
			}
		}
	}
}

func TestSteadyMotionStaysSteady(t *testing.T) {
	setup := lanes.Setup{Games: lanes.Scenes()}.With(loopcore.Patch{"refresh": "60", "step": "1/50"})
	show, err := OfSetup(setup, Options{Width: layoutWidth, Animated: true, Length: 200 * time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	var data bytes.Buffer
	if err := show.Write(t.Context(), &data); err != nil {
		t.Fatal(err)
	}
	g, err := gif.DecodeAll(&data)
	if err != nil || len(g.Image) != 13 || slices.Min(g.Delay) != slices.Max(g.Delay) {
		t.Fatalf("%v: %d pictures, with delays %v", err, len(g.Image), g.Delay)
	}
	// Follow the white hands of the interpolated logo, by their centre of mass.
	screen := image.NewRGBA(g.Image[0].Rect)
	theme := chart.Dark()
	var centres []float64
	for _, picture := range g.Image {
		draw.Draw(screen, screen.Rect, picture, image.Point{}, draw.Over)
		var mass, moment float64
		for y := heading + sceneHeight*73/100 - 7; y < heading+sceneHeight*73/100-3; y++ {
			for x := 200; x < 270; x++ {
				if c := screen.RGBAAt(x, y); int(c.B)-int(c.R) < 10 && c.R > theme.Resolve(loopcore.Paper).R+90 {
					mass += float64(c.R)
					moment += float64(c.R) * float64(x)
				}
			}
		}
		centres = append(centres, moment/mass)
	}
	for i := 1; i < len(centres); i++ {
		if moved := centres[i] - centres[i-1]; !(math.Abs(moved-100.0/60) < 0.6) {
			t.Fatalf("the logo's centres are %.2f", centres)
		}
	}
}
