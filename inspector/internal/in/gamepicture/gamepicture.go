// Package gamepicture reads the JPEG pictures that come from a game or a
// recording, within limits. Of our packages it imports only loopcore.
package gamepicture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"

	"github.com/loopscope/loopscope/loopcore"
)

const (
	// LongestSide is in pixels, and is four times what a game is asked to send. It keeps
	// a few bytes from asking for a huge texture.
	LongestSide = 1600
	// mostScans is three times what encoders write in a progressive JPEG. A scan
	// can be a dozen bytes long, and still make the decoder go over every pixel.
	mostScans = 32
	// scanMarker starts each scan. The coded pixels never hold these two bytes.
	scanMarker = "\xff\xda"
)

// Check says why a picture cannot be shown. It decodes no pixels, so it is quick.
func Check(data []byte) error {
	if len(data) > loopcore.MaxPicture {
		return fmt.Errorf("it has %d bytes, over the limit of %d KiB", len(data), loopcore.MaxPicture>>10)
	}
	return checkPixels(data)
}

func checkPixels(data []byte) error {
	config, err := jpeg.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("it is not a JPEG that can be read: %w", err)
	}
	if min(config.Width, config.Height) == 0 {
		return errors.New("it has no pixels")
	}
	if max(config.Width, config.Height) > LongestSide {
		return fmt.Errorf("it is %d by %d px, over the limit of %d px on a side", config.Width, config.Height, LongestSide)
	}
	if scans := bytes.Count(data, []byte(scanMarker)); scans > mostScans {
		return fmt.Errorf("it has %d scans, over the limit of %d", scans, mostScans)
	}
	return nil
}

// Decode returns the pixels of a picture that passes Check.
func Decode(data []byte) (*image.RGBA, error) {
	if err := Check(data); err != nil {
		return nil, err
	}
	return DecodeStill(data)
}

// DecodeStill is Decode for a film's still, which may have more bytes, as it goes into no recording.
func DecodeStill(data []byte) (*image.RGBA, error) {
	if err := checkPixels(data); err != nil {
		return nil, err
	}
	decoded, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	pixels := image.NewRGBA(decoded.Bounds())
	draw.Draw(pixels, pixels.Bounds(), decoded, image.Point{}, draw.Src)
	return pixels, nil
}
