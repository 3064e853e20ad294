package pictures

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"math/rand/v2"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/judge/film"
)

func sideOf(t *testing.T, picture image.Image, marks ...film.Mark) film.Side {
	var still bytes.Buffer
	if err := jpeg.Encode(&still, picture, nil); err != nil {
		t.Fatal(err)
	}
	return film.Side{JPEG: still.Bytes(), Marks: marks}
}

func TestTheGhostIsFaintAndLeavesTheThingItself(t *testing.T) {
	sideWith := func(box image.Rectangle) film.Side {
		picture := image.NewGray(image.Rect(0, 0, 160, 96))
		draw.Draw(picture, box, image.White, image.Point{}, draw.Src)
		return sideOf(t, picture, film.Mark{Box: box.Inset(-4), IsThing: true})
	}
	pair := &film.Pair{Moments: []film.Moment{{Reference: sideWith(image.Rect(16, 16, 64, 48)), Other: sideWith(image.Rect(48, 16, 96, 48))}}}
	_, other, err := OfMoment(pair, 0)
	if err != nil {
		t.Fatal(err)
	}
	if ghost, thing := other.RGBAAt(28, 32).R, other.RGBAAt(72, 32).R; ghost < 80 || ghost > 120 || thing < 250 {
		t.Errorf("the ghost's brightness is %d, and the thing's %d", ghost, thing)
	}
	if got := color.NRGBAModel.Convert(other.At(72, 12)); got != otherColor {
		t.Errorf("the thing's box is %v", got)
	}
}

func TestAGIFOfNoiseIsMadeSmallerToFit(t *testing.T) {
	pair := &film.Pair{Rate: 144}
	for seed := range uint8(4) {
		noise := image.NewGray(image.Rect(0, 0, 400, 400))
		_, _ = rand.NewChaCha8([32]byte{seed}).Read(noise.Pix)
		pair.Moments = append(pair.Moments, film.Moment{Reference: sideOf(t, noise), Other: sideOf(t, noise)})
	}
	const room = 100 << 10
	data, err := GIFOfPair(t.Context(), pair, "noise", room)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := gif.DecodeAll(bytes.NewReader(data)); err != nil || len(data) > room {
		t.Errorf("it has %d bytes: %v", len(data), err)
	}
}
