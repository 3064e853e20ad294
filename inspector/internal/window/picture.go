package window

import (
	"bytes"
	"image"

	"github.com/AllenDang/cimgui-go/imgui"
	"github.com/AllenDang/giu"

	"github.com/loopscope/loopscope/inspector/internal/in/gamepicture"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
)

// texture is a picture on the GPU. A picture that is set appears in the next frame, after load has run.
type texture struct {
	size    image.Point
	waiting *image.RGBA
	isStale bool
	loaded  *imgui.TextureRef
}

// set queues new pixels for load. Pass nil for no picture.
func (t *texture) set(pixels *image.RGBA) {
	t.waiting = pixels
	t.isStale = true
	t.size = image.Point{}
	if pixels != nil {
		t.size = pixels.Rect.Size()
	}
}

// load uploads the pixels from the last set. Call it between frames, on the thread that draws.
func (t *texture) load() {
	if !t.isStale {
		return
	}
	if t.loaded != nil {
		giu.Context.Backend().DeleteTexture(*t.loaded)
		t.loaded = nil
	}
	if t.waiting != nil {
		t.loaded = new(giu.Context.Backend().CreateTextureRgba(t.waiting, t.size.X, t.size.Y))
	}
	t.waiting = nil
	t.isStale = false
}

// fit returns the largest rectangle inside r that has the picture's aspect ratio. Its width is 0 if there is no picture.
func (t *texture) fit(r ui.Rect, align float64) ui.Rect {
	if t.size.X == 0 {
		return ui.Rect{X: r.X, Y: r.Y}
	}
	zoom := min(r.Width/float64(t.size.X), r.Height/float64(t.size.Y))
	width := float64(t.size.X) * zoom
	r = r.Centered(float64(t.size.Y) * zoom)
	r.X += (r.Width - width) * align
	r.Width = width
	return r
}

// drawIn draws the picture with an outline, so that a white game does not merge into a white card.
func (t *texture) drawIn(r ui.Rect) {
	if t.loaded == nil || r.Width == 0 {
		return
	}
	ui.MoveTo(r)
	imgui.Image(*t.loaded, r.Size())
	ui.Spot("picture")
	ui.Outline(r, ui.Line, 0)
}

// gamePicture is a screenshot of a game that draws in its own window.
type gamePicture struct {
	texture
	jpeg []byte
}

// show decodes a JPEG, if it differs from the last one. Nil or an invalid JPEG gives no picture.
func (p *gamePicture) show(jpeg []byte) {
	if !bytes.Equal(jpeg, p.jpeg) {
		p.jpeg = bytes.Clone(jpeg)
		pixels, _ := gamepicture.Decode(jpeg)
		p.set(pixels)
	}
}
