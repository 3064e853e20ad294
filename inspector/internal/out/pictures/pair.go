package pictures

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"maps"
	"math"
	"slices"

	"golang.org/x/image/draw"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/film"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets/chart"
)

// MostGIFBytes is under the 10 MB that GitHub takes for a picture in an issue.
const MostGIFBytes = 8 << 20

const (
	// The game's pictures are 3.3 gifUnits apart. A mix of 3 and 4 would add judder that the game does not have, so every delay is
	// 4.
	stillDelay = 4
	// The last picture stays for a second, so that the viewer notices when the animation starts again.
	lastDelay = 100

	pairMargin = 10
	pairLine   = loopcore.TextHeight + 6
	// leastPairWidth is the width in px that the captions need.
	leastPairWidth = 760
)

// pairSize sets a GIF's size. side is the longer side of each game picture, in px. A stride of n keeps every nth moment.
type pairSize struct{ side, stride int }

// pairSizes are tried in order until the GIF is small enough. At the last size, even random noise takes only 1 MB.
var pairSizes = []pairSize{{480, 1}, {400, 2}, {300, 3}, {170, 4}}

// GIFOfPair animates both displays side by side, under a title. It uses smaller and fewer pictures until the GIF fits in
// mostBytes.
func GIFOfPair(ctx context.Context, pair *film.Pair, title string, mostBytes int) ([]byte, error) {
	var encoded bytes.Buffer
	for _, size := range pairSizes {
		animation, err := pairFrame{pair: pair, title: title, size: size}.animate(ctx)
		if err != nil {
			return nil, err
		}
		encoded.Reset()
		if err := gif.EncodeAll(&encoded, animation); err != nil {
			return nil, err
		}
		if encoded.Len() <= mostBytes {
			break
		}
	}
	return encoded.Bytes(), nil
}

// pairFrame lays out and paints the frames of the GIF.
type pairFrame struct {
	pair  *film.Pair
	title string
	size  pairSize

	painter     *painter
	left, right image.Rectangle
}

func (s pairFrame) animate(ctx context.Context) (*gif.GIF, error) {
	// The palette is chosen from three moments: the first, the clearest and the last. So it still fits if the scene changes.
	counts := map[color.RGBA]int{}
	for _, moment := range []int{0, s.pair.ClearestMoment(), len(s.pair.Moments) - 1} {
		if err := s.paint(moment); err != nil {
			return nil, err
		}
		for at := 0; at < len(s.painter.image.Pix); at += 4 {
			pixel := s.painter.image.Pix[at:]
			counts[color.RGBA{R: pixel[0], G: pixel[1], B: pixel[2], A: 255}]++
		}
	}
	colors := &quantizer{palette: append(paletteOf(counts), color.NRGBA{}), nearest: map[color.RGBA]uint8{}}
	whole := s.painter.image.Rect
	out := &gif.GIF{Config: image.Config{ColorModel: colors.palette, Width: whole.Dx(), Height: whole.Dy()}}
	for moment := 0; moment < len(s.pair.Moments); moment += s.size.stride {
		if err := cmp.Or(ctx.Err(), s.paint(moment)); err != nil {
			return nil, err
		}
		out.Image = append(out.Image, colors.next(s.painter.image))
		out.Delay = append(out.Delay, stillDelay*s.size.stride)
	}
	out.Delay[len(out.Delay)-1] = lastDelay
	return out, nil
}

func (s *pairFrame) layOut(still image.Point) {
	zoom := float64(s.size.side) / float64(max(still.X, still.Y))
	size := image.Pt(int(math.Ceil(float64(still.X)*zoom)), int(math.Ceil(float64(still.Y)*zoom)))
	width := max(2*size.X+3*pairMargin, leastPairWidth)
	top := pairMargin + pairLine
	if s.title != "" {
		top += pairLine
	}
	s.left = image.Rectangle{Max: size}.Add(image.Pt((width-pairMargin)/2-size.X, top))
	s.right = s.left.Add(image.Pt(size.X+pairMargin, 0))
	s.painter = newPainter(width, s.left.Max.Y+2*pairLine+pairMargin, 1, chart.Dark())
}

func (s *pairFrame) paint(moment int) error {
	reference, other, err := OfMoment(s.pair, moment)
	if err != nil {
		return err
	}
	if s.painter == nil {
		s.layOut(reference.Rect.Size())
	}
	sheet := s.painter.image
	s.painter.clear()
	draw.ApproxBiLinear.Scale(sheet, s.left, reference, reference.Rect, draw.Src, nil)
	draw.ApproxBiLinear.Scale(sheet, s.right, other, other.Rect, draw.Src, nil)

	c := &loopcore.Canvas{Width: float64(sheet.Rect.Dx()), Height: float64(sheet.Rect.Dy())}
	c.Text(pairMargin, pairMargin, s.title, loopcore.Ink)
	labels := float64(s.left.Min.Y - pairLine)
	c.Text(float64(s.left.Min.X), labels, "60 Hz", loopcore.Blue)
	rateColor := loopcore.Ink
	if s.pair.WasCompared {
		rateColor = loopcore.Red // The boxes on this display have the same colour.
	}
	c.Text(float64(s.right.Min.X), labels, fmt.Sprintf("%g Hz", s.pair.Rate), rateColor)
	foot := float64(s.left.Max.Y + pairMargin)
	c.Text(pairMargin, foot, s.pair.CaptionAt(moment), loopcore.Muted)
	speed := readable.Rounded(1/(probe.FilmRate*stillDelay*gifUnit.Seconds()), 2)
	c.Text(pairMargin, foot+pairLine, fmt.Sprintf("%.2f s into the play, shown at x%s", s.pair.TimeOf(moment).Seconds(), speed), loopcore.Muted)
	c.AlignedText(c.Width-pairMargin, foot+pairLine, 1, "loopscope", loopcore.Muted)
	s.painter.paint(c, 0)

	// JPEG noise makes millions of distinct colours, and each needs a slow search of the palette. Dropping the low bits leaves far
	// fewer.
	const keptBits = 0xfc
	for i := range sheet.Pix {
		sheet.Pix[i] &= keptBits
	}
	return nil
}

// paletteOf chooses up to 255 colours, which leaves one entry for transparency. It first takes colours that are far apart, so that
// a small bright object keeps its colour. Later rounds add closer colours. Each round takes the most common colours first.
func paletteOf(counts map[color.RGBA]int) (palette color.Palette) {
	const room = 255
	key := func(c color.RGBA) int { return int(c.R)<<16 | int(c.G)<<8 | int(c.B) }
	commonest := slices.SortedFunc(maps.Keys(counts), func(a, b color.RGBA) int { return cmp.Or(counts[b]-counts[a], key(a)-key(b)) })
	var chosen []color.RGBA
	for _, leastGap := range []uint8{64, 32, 4} {
		for _, c := range commonest {
			gap := func(a, b uint8) uint8 { return max(a, b) - min(a, b) }
			isNear := func(other color.RGBA) bool {
				return max(gap(c.R, other.R), gap(c.G, other.G), gap(c.B, other.B)) < leastGap
			}
			if len(chosen) < room && !slices.ContainsFunc(chosen, isNear) {
				chosen = append(chosen, c)
				palette = append(palette, c)
			}
		}
	}
	return palette
}
