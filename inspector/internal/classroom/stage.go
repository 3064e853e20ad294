package classroom

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets/chart"
)

// Drawing is a panel's new picture.
type Drawing struct {
	ID    string   `json:"id"`
	Count int      `json:"count"` // How many of Frame.Shapes belong to this drawing.
	Texts []string `json:"texts"` // The string of each text shape, in order.
}

const (
	// shapeBytes is the size of an encoded shape. It has seven 32-bit words: the kind and the colour as integers,
	// and then X, Y, X2, Y2 and Size as floats. paint.js decodes them.
	shapeBytes = 7 * 4
	// shapeBand is a clip command, not a visible shape. It clips the shapes after it to the rows from Y to Y2.
	shapeBand = loopcore.ShapeStrobe + 1
)

// stage draws the panels of the last view.
type stage struct {
	run    *session.Run
	panels []Panel // It is nil until the page's first view.
	slots  map[string]*slot

	canvas loopcore.Canvas
	shapes []byte
}

// slot holds a panel's width on the page, and the drawing that was last sent for it.
type slot struct {
	width   float64
	isDrawn bool
	shapes  []byte
	texts   []string
}

// Resize sets a panel's width. The panel is drawn again in the next frame. A page must be open.
func (c *Classroom) Resize(id string, width float64) {
	c.stage.slots[id] = &slot{width: width}
	c.stage.fitScenes()
}

// fitScenes tells the games how large to draw. All scenes have the size of the first.
func (s *stage) fitScenes() {
	if len(s.panels) == 0 || !s.panels[0].isScene || s.slots[s.panels[0].ID] == nil {
		return
	}
	view := s.run.View()
	view.Width, view.Height = s.slots[s.panels[0].ID].width, s.panels[0].Height
	s.run.SetView(view)
}

// isLaidOut reports whether the page has been shown, and the browser has reported the first panel's width.
func (s *stage) isLaidOut() bool {
	return s.panels != nil && (len(s.panels) == 0 || s.slots[s.panels[0].ID] != nil)
}

// draw returns only the drawings that have changed.
func (s *stage) draw(looks Looks) (drawings []Drawing, shapes []byte) {
	theme := chart.Light()
	if looks.IsDark {
		theme = chart.Dark()
	}
	drawings = []Drawing{}
	s.shapes = s.shapes[:0]
	for _, panel := range s.panels {
		slot := s.slots[panel.ID]
		if slot == nil || slot.width <= 0 {
			continue
		}
		s.canvas = loopcore.Canvas{Width: slot.width, Height: panel.Height, Shapes: s.canvas.Shapes[:0]}
		panel.draw(&s.canvas)
		start := len(s.shapes)
		texts := s.encode(&theme)
		if slot.isDrawn && bytes.Equal(s.shapes[start:], slot.shapes) && slices.Equal(texts, slot.texts) {
			s.shapes = s.shapes[:start]
			continue
		}
		slot.isDrawn = true
		slot.shapes = append(slot.shapes[:0], s.shapes[start:]...)
		slot.texts = texts
		drawings = append(drawings, Drawing{ID: panel.ID, Count: len(slot.shapes) / shapeBytes, Texts: texts})
	}
	return drawings, s.shapes
}

// drawScene copies what a lane's display shows. With tearing, the display has several horizontal bands, each from a
// different frame.
func drawScene(c *loopcore.Canvas, lane *source.Lane) {
	bands := lane.Bands
	if bands == nil {
		bands = []lanes.Band{{Canvas: lane.Canvas}}
	}
	for i, band := range bands {
		bottom := 1.0
		if i+1 < len(bands) {
			bottom = bands[i+1].Top
		}
		c.Shapes = append(c.Shapes, loopcore.Shape{Kind: shapeBand, Y: float32(band.Top * c.Height), Y2: float32(bottom * c.Height)})
		for _, shape := range band.Canvas.Shapes {
			// Text cannot be clipped. So each line of text is drawn only from the band that it starts in.
			isOtherBandsText := shape.Kind == loopcore.ShapeText && (i > 0 && float64(shape.Y) < band.Top*c.Height || float64(shape.Y) >= bottom*c.Height)
			if !isOtherBandsText {
				c.Shapes = append(c.Shapes, shape)
			}
		}
	}
}

// encode adds the canvas to the frame's shapes, and returns its texts.
func (s *stage) encode(theme *chart.Theme) (texts []string) {
	texts = []string{}
	for i := range s.canvas.Shapes {
		shape := &s.canvas.Shapes[i]
		color := theme.Resolve(shape.Color)
		s.shapes = binary.LittleEndian.AppendUint32(s.shapes, uint32(shape.Kind))
		s.shapes = append(s.shapes, color.A, color.B, color.G, color.R)
		for _, number := range [...]float32{shape.X, shape.Y, shape.X2, shape.Y2, shape.Size} {
			s.shapes = binary.LittleEndian.AppendUint32(s.shapes, math.Float32bits(number))
		}
		if shape.Kind == loopcore.ShapeText {
			texts = append(texts, shape.Text)
		}
	}
	return texts
}
