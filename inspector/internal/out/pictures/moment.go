package pictures

import (
	"image"
	"image/color"
	"image/draw"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/gamepicture"
	"github.com/loopscope/loopscope/inspector/internal/judge/film"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets/chart"
)

const (
	// A ghost is a faint copy of an object, drawn on the other display's picture at the place where the object is at 60 Hz.
	// ghostOpacity is out of 255. It makes a ghost visible, but clearly not the object itself.
	ghostOpacity = 100
	// A box's line is the picture's longer side divided by linesAcross, so that it looks the same at any size.
	linesAcross = 260
	// If more than mostPaths objects are marked, their paths are not drawn, because the dots would hide the game.
	mostPaths = 4
)

// Boxes are drawn on the game's own picture. So they have the same bright colours in both themes, and a dark edge for contrast.
var (
	markColors     = chart.Dark()
	referenceColor = markColors.Resolve(loopcore.Blue)
	otherColor     = markColors.Resolve(loopcore.Red)
	edgeColor      = color.NRGBA{A: 0x90}
)

// OfMoment returns the pictures of both displays at one moment. It draws boxes around what differs, the paths of the boxed
// objects, and their ghosts.
func OfMoment(pair *film.Pair, moment int) (reference, other *image.RGBA, err error) {
	m := pair.Moments[moment]
	if reference, err = gamepicture.DecodeStill(m.Reference.JPEG); err != nil {
		return nil, nil, err
	}
	if other, err = gamepicture.DecodeStill(m.Other.JPEG); err != nil {
		return nil, nil, err
	}
	paintGhosts(other, reference, m)
	left, right := &painter{image: reference}, &painter{image: other}
	line := max(max(reference.Rect.Dx(), reference.Rect.Dy())/linesAcross, 1)
	for _, earlier := range pathMoments(pair, moment) {
		left.paintPathDots(earlier.Reference, m.Reference, line, referenceColor)
		right.paintPathDots(earlier.Reference, m.Other, line, referenceColor)
		right.paintPathDots(earlier.Other, m.Other, line, otherColor)
	}
	for _, mark := range m.Reference.Marks {
		left.paintBox(mark.Box, line, referenceColor)
		if mark.IsThing {
			right.paintFrame(mark.Box, (line+1)/2, referenceColor)
		}
	}
	for _, mark := range m.Other.Marks {
		right.paintBox(mark.Box, line, otherColor)
	}
	return reference, other, nil
}

// paintGhosts copies the marked objects faintly from the 60 Hz picture onto the other picture. It never covers the other picture's
// own marked objects.
func paintGhosts(other, reference *image.RGBA, m film.Moment) {
	mask := image.NewAlpha(other.Rect)
	fill := func(marks []film.Mark, opacity uint8) {
		for _, mark := range thingMarks(marks) {
			draw.Draw(mask, mark.Box, image.NewUniform(color.Alpha{A: opacity}), image.Point{}, draw.Src)
		}
	}
	fill(m.Reference.Marks, ghostOpacity)
	fill(m.Other.Marks, 0)
	draw.DrawMask(other, other.Rect, reference, image.Point{}, mask, image.Point{}, draw.Over)
}

func thingMarks(marks []film.Mark) []film.Mark {
	return slices.DeleteFunc(slices.Clone(marks), func(mark film.Mark) bool { return !mark.IsThing })
}

// pathMoments returns the earlier moments, from which paths are drawn. It returns nil if any moment has more than mostPaths marks.
func pathMoments(pair *film.Pair, moment int) []film.Moment {
	isBusy := func(m film.Moment) bool { return max(len(m.Reference.Marks), len(m.Other.Marks)) > mostPaths }
	if slices.ContainsFunc(pair.Moments, isBusy) {
		return nil
	}
	return pair.Moments[:moment]
}

// paintPathDots draws a dot where each object was at an earlier moment, unless the dot would fall inside a current box. The dots
// of all the earlier moments form the object's path.
func (p *painter) paintPathDots(earlier, now film.Side, size int, ink color.Color) {
	for _, thing := range thingMarks(earlier.Marks) {
		middle := thing.Box.Min.Add(thing.Box.Max).Div(2)
		if !slices.ContainsFunc(now.Marks, func(mark film.Mark) bool { return middle.In(mark.Box) }) {
			p.fill(p.image.Rect, image.NewUniform(ink), circle(point{float64(middle.X), float64(middle.Y)}, float64(size), 1))
		}
	}
}

func (p *painter) paintBox(box image.Rectangle, thickness int, ink color.Color) {
	p.paintFrame(box.Inset(-1), thickness+2, edgeColor)
	p.paintFrame(box, thickness, ink)
}

// paintFrame draws a rectangle's outline, just inside the box.
func (p *painter) paintFrame(box image.Rectangle, thickness int, ink color.Color) {
	inner := box.Inset(thickness)
	for _, side := range []image.Rectangle{
		image.Rect(box.Min.X, box.Min.Y, box.Max.X, inner.Min.Y), image.Rect(box.Min.X, inner.Max.Y, box.Max.X, box.Max.Y),
		image.Rect(box.Min.X, inner.Min.Y, inner.Min.X, inner.Max.Y), image.Rect(inner.Max.X, inner.Min.Y, box.Max.X, inner.Max.Y),
	} {
		draw.Draw(p.image, side, image.NewUniform(ink), image.Point{}, draw.Over)
	}
}
