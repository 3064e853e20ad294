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
	// ghostOpacity, of 255, is enough to see, and too little to be taken for the thing itself.
	ghostOpacity = 100
	// A mark's line is one part in this many of the picture, so that it looks the same at any size.
	linesAcross = 260
	// The paths of more things than this would hide the game.
	mostPaths = 4
)

// Marks lie on the game's own picture, so they have the same bright colours in both themes, and a dark edge.
var (
	markColors     = chart.Dark()
	referenceColor = markColors.Resolve(loopcore.Blue)
	otherColor     = markColors.Resolve(loopcore.Red)
	edgeColor      = color.NRGBA{A: 0x90}
)

// OfMoment returns what both displays show at one moment of a pair, with the marks and the ghost.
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
	for _, earlier := range pathsUntil(pair, moment) {
		left.paintPlaces(earlier.Reference, m.Reference, line, referenceColor)
		right.paintPlaces(earlier.Reference, m.Other, line, referenceColor)
		right.paintPlaces(earlier.Other, m.Other, line, otherColor)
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

// paintGhosts lays the 60 Hz things faintly on the other picture, but never over that picture's own.
func paintGhosts(other, reference *image.RGBA, m film.Moment) {
	mask := image.NewAlpha(other.Rect)
	fill := func(marks []film.Mark, opacity uint8) {
		for _, mark := range thingsIn(marks) {
			draw.Draw(mask, mark.Box, image.NewUniform(color.Alpha{A: opacity}), image.Point{}, draw.Src)
		}
	}
	fill(m.Reference.Marks, ghostOpacity)
	fill(m.Other.Marks, 0)
	draw.DrawMask(other, other.Rect, reference, image.Point{}, mask, image.Point{}, draw.Over)
}

func thingsIn(marks []film.Mark) []film.Mark {
	return slices.DeleteFunc(slices.Clone(marks), func(mark film.Mark) bool { return !mark.IsThing })
}

// pathsUntil lists the earlier moments, unless the film has too many things for their paths to be told apart.
func pathsUntil(pair *film.Pair, moment int) []film.Moment {
	isBusy := func(m film.Moment) bool { return max(len(m.Reference.Marks), len(m.Other.Marks)) > mostPaths }
	if slices.ContainsFunc(pair.Moments, isBusy) {
		return nil
	}
	return pair.Moments[:moment]
}

// paintPlaces puts a dot where each thing was, unless a thing is there now. Those of all earlier moments make its path.
func (p *painter) paintPlaces(earlier, now film.Side, size int, ink color.Color) {
	for _, thing := range thingsIn(earlier.Marks) {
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

// paintFrame draws just inside a box.
func (p *painter) paintFrame(box image.Rectangle, thickness int, ink color.Color) {
	inner := box.Inset(thickness)
	for _, side := range []image.Rectangle{
		image.Rect(box.Min.X, box.Min.Y, box.Max.X, inner.Min.Y), image.Rect(box.Min.X, inner.Max.Y, box.Max.X, box.Max.Y),
		image.Rect(box.Min.X, inner.Min.Y, inner.Min.X, inner.Max.Y), image.Rect(inner.Max.X, inner.Min.Y, box.Max.X, inner.Max.Y),
	} {
		draw.Draw(p.image, side, image.NewUniform(ink), image.Point{}, draw.Over)
	}
}
