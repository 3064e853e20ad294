// Package gamepicture decodes the JPEG screenshots that come from a game or a recording. It rejects any that
// would take too much time or memory. Of our packages it imports only loopcore.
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
	// LongestSide limits a picture's width and height, in pixels. It is four times the size that a game is asked
	// to send. Without it, a tiny file could claim a huge size and use up memory.
	LongestSide = 1600
	// maxScans limits the scans in a progressive JPEG, to three times what normal encoders write. A scan of only
	// a dozen bytes can make the decoder visit every pixel.
	maxScans = 32
	// scanMarker starts each scan. Compressed pixel data never contains these two bytes, so they can simply be counted.
	scanMarker = "\xff\xda"
)

// Check returns an error if a picture is not a JPEG or exceeds a limit. It decodes no pixels, so it is fast.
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
	if scans := bytes.Count(data, []byte(scanMarker)); scans > maxScans {
		return fmt.Errorf("it has %d scans, over the limit of %d", scans, maxScans)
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

// DecodeStill is like Decode, but has no limit on bytes. It is for the stills of a film, which are never stored
// in a recording.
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
