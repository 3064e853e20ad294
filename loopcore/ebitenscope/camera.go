package ebitenscope

import (
	"bytes"
	"image"
	"image/jpeg"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/loopscope/loopscope/loopcore"
)

// These limits on pictures come from docs/protocol.md.
const (
	pictureSize     = 400 // This is the longer side, in pixels.
	pictureInterval = 250 * time.Millisecond
)

// qualities are tried in turn until a JPEG is small enough. The first suits
// nearly every game, and the last fits even a screen full of noise.
var qualities = [...]int{70, 35, 10}

// camera takes small pictures of the game, in three stages. The GPU shrinks the
// screen. The result is read back a frame later, when the GPU has finished it.
// Another goroutine then encodes it. The zero value is ready.
type camera struct {
	lastShot time.Time
	small    *ebiten.Image
	pixels   *image.RGBA
	unread   bool        // small holds a picture that is yet to be read back.
	encoded  chan []byte // It is nil unless the pixels are being encoded.
	lastJPEG []byte
}

// capture starts a new picture, if one is due and the previous picture is finished.
func (c *camera) capture(screen *ebiten.Image) {
	if c.unread || c.encoded != nil || time.Since(c.lastShot) < pictureInterval {
		return
	}
	c.lastShot = time.Now()
	from := screen.Bounds().Size()
	to := shrink(from)
	if c.small == nil || c.small.Bounds().Size() != to {
		c.resize(to)
	}
	// Mipmaps are off, because they would be built again for each picture.
	options := ebiten.DrawImageOptions{Filter: ebiten.FilterLinear, Blend: ebiten.BlendCopy, DisableMipmaps: true}
	options.GeoM.Scale(float64(to.X)/float64(from.X), float64(to.Y)/float64(from.Y))
	c.small.DrawImage(screen, &options)
	c.unread = true
}

func (c *camera) resize(size image.Point) {
	if c.small != nil {
		c.small.Deallocate()
	}
	bounds := image.Rectangle{Max: size}
	// An unmanaged image stays out of the atlases that the game's own images share.
	c.small = ebiten.NewImageWithOptions(bounds, &ebiten.NewImageOptions{Unmanaged: true})
	c.pixels = image.NewRGBA(bounds)
}

// readBack reads the picture from the GPU, and starts to encode it. Call it before the game draws, or the
// read would also wait for the GPU to finish that drawing.
func (c *camera) readBack() {
	c.unread = false
	c.small.ReadPixels(c.pixels.Pix)
	encoded, pixels := make(chan []byte, 1), c.pixels
	go func() { encoded <- encode(pixels) }()
	c.encoded = encoded
}

// finishedJPEG returns the JPEG when encoding has finished. It returns nil before then, and for a picture that
// equals the previous picture.
func (c *camera) finishedJPEG() []byte {
	select {
	case picture := <-c.encoded:
		c.encoded = nil
		if bytes.Equal(picture, c.lastJPEG) {
			return nil
		}
		c.lastJPEG = picture
		return picture
	default:
		return nil
	}
}

func shrink(size image.Point) image.Point {
	longer := max(size.X, size.Y)
	if longer <= pictureSize {
		return size
	}
	return image.Pt(max(size.X*pictureSize/longer, 1), max(size.Y*pictureSize/longer, 1))
}

// encode returns nil if no quality makes the picture small enough.
func encode(pixels *image.RGBA) []byte {
	var out bytes.Buffer
	for _, quality := range qualities {
		out.Reset()
		err := jpeg.Encode(&out, pixels, &jpeg.Options{Quality: quality})
		if err == nil && out.Len() <= loopcore.MaxPicture {
			return out.Bytes()
		}
	}
	return nil
}
