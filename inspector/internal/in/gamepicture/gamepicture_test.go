package gamepicture

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"slices"
	"strings"
	"testing"

	"github.com/loopscope/loopscope/loopcore"
)

var red = color.RGBA{R: 254, A: 255}

func redPicture(t testing.TB, width, height int) []byte {
	pixels := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(pixels, pixels.Rect, image.NewUniform(red), image.Point{}, draw.Src)
	var data bytes.Buffer
	if err := jpeg.Encode(&data, pixels, nil); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

// claiming returns a small picture whose header gives another size.
func claiming(t testing.TB, width, height uint16) []byte {
	data := redPicture(t, 8, 8)
	const frameMarker, heightPlace, widthPlace = "\xff\xc0", 5, 7
	header := data[bytes.Index(data, []byte(frameMarker)):]
	binary.BigEndian.PutUint16(header[heightPlace:], height)
	binary.BigEndian.PutUint16(header[widthPlace:], width)
	return data
}

// progressive returns a grey picture, 1280 px on a side. Each of its scans takes 12
// bytes to say that it adds nothing to any of the 25,600 blocks.
func progressive(scans int) []byte {
	start := "\xff\xd8"
	quantisation := "\xff\xdb\x00\x43\x00" + strings.Repeat("\x01", 64)
	frame := "\xff\xc2\x00\x0b\x08\x05\x00\x05\x00\x01\x01\x11\x00"
	// The only code, a 0 bit, stands for a long run of empty blocks.
	codes := "\xff\xc4\x00\x14\x10\x01" + strings.Repeat("\x00", 15) + "\xe0"
	scan := scanMarker + "\x00\x08\x01\x01\x00\x01\x3f\x10" + "\x48\x01"
	end := "\xff\xd9"
	return []byte(start + quantisation + frame + codes + strings.Repeat(scan, scans) + end)
}

func TestAPictureWithinTheLimitsIsDecoded(t *testing.T) {
	pixels, err := Decode(redPicture(t, LongestSide, 8))
	if err != nil {
		t.Fatal(err)
	}
	if pixels.Rect != image.Rect(0, 0, LongestSide, 8) || pixels.RGBAAt(5, 5) != red {
		t.Errorf("it is %v, and %v", pixels.Rect, pixels.RGBAAt(5, 5))
	}
	if _, err := Decode(progressive(2)); err != nil {
		t.Errorf("a progressive picture: %v", err)
	}
}

func TestAPictureOverALimitIsRefusedBeforeItIsDecoded(t *testing.T) {
	for want, data := range map[string][]byte{
		"over the limit of 64 KiB":                     slices.Concat(redPicture(t, 8, 8), make([]byte, loopcore.MaxPicture)),
		"1601 by 8 px, over the limit of 1600 px":      claiming(t, LongestSide+1, 8),
		"65535 by 65535 px, over the limit of 1600 px": claiming(t, 65535, 65535),
		"no pixels":                        claiming(t, 8, 0),
		"5000 scans, over the limit of 32": progressive(5000),
		"not a JPEG":                       []byte("\x89PNG"),
	} {
		if err := Check(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzPicture(f *testing.F) {
	f.Add(redPicture(f, 20, 9))
	f.Add(claiming(f, 65535, 65535))
	f.Add(progressive(1))
	f.Fuzz(func(t *testing.T, data []byte) {
		pixels, err := Decode(data)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "it ") {
				t.Fatalf("%q does not say what is wrong with the picture", err)
			}
			return
		}
		// The window hands these bytes to the graphics card, with this size.
		size := pixels.Rect.Size()
		if pixels.Rect.Empty() || max(size.X, size.Y) > LongestSide || len(pixels.Pix) != 4*size.X*size.Y {
			t.Fatalf("it is %v, in %d bytes", pixels.Rect, len(pixels.Pix))
		}
		if config, _ := jpeg.DecodeConfig(bytes.NewReader(data)); size != image.Pt(config.Width, config.Height) {
			t.Fatalf("it is %v, and its header says %d by %d", size, config.Width, config.Height)
		}
	})
}
