package native

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"

	"golang.org/x/image/draw"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/loopcore"
)

// This file measures motion from screenshots, for a game whose draw calls give no positions. It compares each picture
// with the previous one. The leading edge of the changed area serves as a position, in whole pixels. If the whole
// picture changes, only the brightness can be measured.

const (
	edgesKey      = "picture edges"
	brightnessKey = "picture brightness"

	// bands is how many strips the picture is cut into, in each direction. Two moving objects then often fall in
	// different strips.
	bands = 6
	// brightnessStride is the distance between sampled pixels. It leaves a few thousand pixels, enough for a steady
	// mean.
	brightnessStride = 7
)

// extent is the range of pixels that changed in one band, along one axis.
type extent struct {
	first, last int
	isSet       bool
}

func (e *extent) include(first, last int) {
	if e.isSet {
		first, last = min(first, e.first), max(last, e.last)
	}
	*e = extent{first, last, true}
}

// edge tracks the leading side of an extent: the side in the direction of motion.
type edge struct {
	extent
	isBackwards bool
}

func (e *edge) follow(now extent) {
	if !now.isSet {
		return
	}
	if shift := now.first + now.last - e.first - e.last; e.isSet && shift != 0 {
		e.isBackwards = shift < 0
	}
	e.extent = now
}

func (e *edge) place() float32 {
	switch {
	case !e.isSet:
		return float32(math.NaN())
	case e.isBackwards:
		return float32(e.first)
	}
	return float32(e.last)
}

// pictureReader compares each picture with that of the frame before.
type pictureReader struct {
	pixels        []byte
	width, height int
	index         int64

	// isFresh is set if the last two frames both had pictures that can be compared. changed is set if they differ.
	isFresh, changed bool
	// across and down have an edge for each band. The last entry of each covers the whole picture.
	across, down [bands + 1]edge
}

func (p *pictureReader) read(f *frame) (isFresh bool) {
	if len(f.pixels) == 0 {
		p.isFresh = false
		return false
	}
	isSameSize := p.width == int(f.Width) && p.height == int(f.Height)
	p.isFresh = isSameSize && f.Index == p.index+1
	p.changed = !bytes.Equal(p.pixels, f.pixels)
	if p.isFresh && p.changed {
		p.findEdges(f.pixels)
	}
	p.pixels = append(p.pixels[:0], f.pixels...)
	p.width, p.height = int(f.Width), int(f.Height)
	p.index = f.Index
	return p.isFresh
}

func (p *pictureReader) findEdges(pixels []byte) {
	var across, down [bands + 1]extent
	for y := range p.height {
		for column := range bands {
			left, right := column*p.width/bands, (column+1)*p.width/bands
			from, to := pixelBytes*(y*p.width+left), pixelBytes*(y*p.width+right)
			first, last, differs := difference(p.pixels[from:to], pixels[from:to])
			if !differs {
				continue
			}
			for _, row := range []int{y * bands / p.height, bands} {
				across[row].include(left+first/pixelBytes, left+last/pixelBytes)
			}
			down[column].include(y, y)
			down[bands].include(y, y)
		}
	}
	for i := range across {
		p.across[i].follow(across[i])
		p.down[i].follow(down[i])
	}
}

func difference(a, b []byte) (first, last int, differs bool) {
	if bytes.Equal(a, b) {
		return 0, 0, false
	}
	last = len(a) - 1
	for a[first] == b[first] {
		first++
	}
	for a[last] == b[last] {
		last--
	}
	return first, last, true
}

func (p *pictureReader) edges() (places []float32) {
	for i := range p.across {
		places = append(places, p.across[i].place(), p.down[i].place())
	}
	return places
}

// brightness divides the picture into a grid, and returns the mean brightness of each cell.
func (p *pictureReader) brightness() []float32 {
	sums := make([]float32, bands*bands)
	counts := make([]float32, bands*bands)
	for y := 0; y < p.height; y += brightnessStride {
		for x := 0; x < p.width; x += brightnessStride {
			cell := y*bands/p.height*bands + x*bands/p.width
			pixel := p.pixels[pixelBytes*(y*p.width+x):]
			sums[cell] += float32(pixel[0]) + float32(pixel[1]) + float32(pixel[2])
			counts[cell]++
		}
	}
	for cell := range sums {
		sums[cell] /= counts[cell]
	}
	return sums
}

// smallJPEG returns a frame's picture as a JPEG of at most loopcore.MaxPicture bytes, or nil if it does not fit.
func smallJPEG(f *frame) []byte {
	small := scaledPicture(f, source.PictureSize)
	// Quality 70 keeps a typical picture to about 10 KB. Quality 15 is the fallback for a very noisy picture.
	for _, quality := range []int{70, 15} {
		if encoded := encodeJPEG(small, quality); len(encoded) <= loopcore.MaxPicture {
			return encoded
		}
	}
	return nil
}

// scaledPicture returns a frame's picture, scaled down so that neither side is over size pixels.
func scaledPicture(f *frame, size int) *image.RGBA {
	width, height := int(f.Width), int(f.Height)
	whole := &image.RGBA{Pix: f.pixels, Stride: pixelBytes * width, Rect: image.Rect(0, 0, width, height)}
	longer := max(width, height, size)
	small := image.NewRGBA(image.Rect(0, 0, max(width*size/longer, 1), max(height*size/longer, 1)))
	draw.ApproxBiLinear.Scale(small, small.Rect, whole, whole.Rect, draw.Src, nil)
	if f.has(frameBlueFirst) {
		for i := 0; i < len(small.Pix); i += pixelBytes {
			small.Pix[i], small.Pix[i+2] = small.Pix[i+2], small.Pix[i]
		}
	}
	if f.has(frameBottomUp) {
		flipVertically(small)
	}
	return small
}

func encodeJPEG(picture image.Image, quality int) []byte {
	var encoded bytes.Buffer
	_ = jpeg.Encode(&encoded, picture, &jpeg.Options{Quality: quality}) // It fails only for a side of over 65,535 px.
	return encoded.Bytes()
}

func flipVertically(picture *image.RGBA) {
	row := func(y int) []byte { return picture.Pix[y*picture.Stride : (y+1)*picture.Stride] }
	height := picture.Rect.Dy()
	spare := make([]byte, picture.Stride)
	for y := range height / 2 {
		copy(spare, row(y))
		copy(row(y), row(height-1-y))
		copy(row(height-1-y), spare)
	}
}
