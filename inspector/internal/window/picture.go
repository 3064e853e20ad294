package window

import (
	"bytes"

	"github.com/AllenDang/cimgui-go/imgui"
	"github.com/AllenDang/giu"

	"github.com/loopscope/loopscope/inspector/internal/in/gamepicture"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/widgets"
)

// gamePicture is the picture of a game that draws elsewhere.
type gamePicture struct {
	wanted, loaded []byte // Both are JPEG files.
	texture        *imgui.TextureRef
	size           imgui.Vec2
}

// load makes a texture of the wanted picture. It must run between frames, on
// the thread that draws.
func (p *gamePicture) load() {
	if bytes.Equal(p.wanted, p.loaded) {
		return
	}
	p.loaded = bytes.Clone(p.wanted)
	if p.texture != nil {
		giu.Context.Backend().DeleteTexture(*p.texture)
		p.texture = nil
	}
	if pixels, err := gamepicture.Decode(p.loaded); err == nil {
		size := pixels.Bounds().Size()
		p.texture = new(giu.Context.Backend().CreateTextureRgba(pixels, size.X, size.Y))
		p.size = imgui.Vec2{X: float32(size.X), Y: float32(size.Y)}
	}
}

// draw shows a JPEG at the left of a place, and returns the part that it took.
func (p *gamePicture) draw(jpeg []byte, r ui.Rect) ui.Rect {
	p.wanted = jpeg
	if jpeg == nil || p.texture == nil {
		return ui.Rect{X: r.X, Y: r.Y}
	}
	zoom := min(r.Width/float64(p.size.X), r.Height/float64(p.size.Y))
	r = r.Centered(float64(p.size.Y) * zoom)
	r.Width = float64(p.size.X) * zoom
	ui.MoveTo(r)
	imgui.Image(*p.texture, p.size.Mul(float32(zoom)*widgets.Scale()))
	ui.Spot("picture")
	return r
}
