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

// A game that writes its own pixels makes no call that says where things are. But
// the leading edge of what changes from one picture to the next is such a place,
// in whole pixels. Where everything changes, the brightness is all that there is.

const (
	edgesKey      = "picture edges"
	brightnessKey = "picture brightness"

	// With so many bands across and down, two things that move are often in different ones.
	bands = 6
	// brightnessStride leaves a few thousand pixels of a usual picture, whose mean is steady.
	brightnessStride = 7
)

// extent is the first and last place along one axis at which a band has changed.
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

// edge follows the side of an extent that leads.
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

	// isFresh is set if the last frame had a picture, and so had the one before it.
	isFresh, changed bool
	// The last of each is for the whole picture.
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

// brightness returns the mean of each cell of a grid.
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

// smallJPEG returns a frame's picture within the budget for one, or nil.
func smallJPEG(f *frame) []byte {
	small := scaledPicture(f, source.PictureSize)
	// The first keeps a usual picture to about 10 KB. The second is for one that is all noise.
	for _, quality := range []int{70, 15} {
		if encoded := encodeJPEG(small, quality); len(encoded) <= loopcore.MaxPicture {
			return encoded
		}
	}
	return nil
}

// scaledPicture returns a frame's picture with no side over a size, in px.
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
		turnOver(small)
	}
	return small
}

func encodeJPEG(picture image.Image, quality int) []byte {
	var encoded bytes.Buffer
	_ = jpeg.Encode(&encoded, picture, &jpeg.Options{Quality: quality}) // It fails only for a side of over 65,535 px.
	return encoded.Bytes()
}

func turnOver(picture *image.RGBA) {
	row := func(y int) []byte { return picture.Pix[y*picture.Stride : (y+1)*picture.Stride] }
	height := picture.Rect.Dy()
	spare := make([]byte, picture.Stride)
	for y := range height / 2 {
		copy(spare, row(y))
		copy(row(y), row(height-1-y))
		copy(row(height-1-y), spare)
	}
}
