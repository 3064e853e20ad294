package window

import (
	"bytes"
	"image"
	"image/draw"
	"image/jpeg"

	"github.com/AllenDang/cimgui-go/imgui"
	"github.com/AllenDang/giu"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/widgets"
)

// largestPicture, in pixels on a side, keeps a damaged file from asking for a huge texture.
const largestPicture = 4 * source.PictureSize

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
	if pixels, ok := decodePicture(p.loaded); ok {
		size := pixels.Bounds().Size()
		p.texture = new(giu.Context.Backend().CreateTextureRgba(pixels, size.X, size.Y))
		p.size = imgui.Vec2{X: float32(size.X), Y: float32(size.Y)}
	}
}

func decodePicture(data []byte) (*image.RGBA, bool) {
	config, err := jpeg.DecodeConfig(bytes.NewReader(data))
	if err != nil || max(config.Width, config.Height) > largestPicture {
		return nil, false
	}
	decoded, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil || decoded.Bounds().Empty() {
		return nil, false
	}
	pixels := image.NewRGBA(decoded.Bounds())
	draw.Draw(pixels, pixels.Bounds(), decoded, image.Point{}, draw.Src)
	return pixels, true
}

// drawPicture shows the game as of the frame on view, if it has sent pictures,
// and leaves the cursor beside it.
func (a *app) drawPicture(width, height float64) {
	v := a.view()
	position, _ := v.Now()
	if v.graph.HasSelected {
		position = v.graph.Selected
	}
	a.picture.wanted = v.PictureAt(position)
	if a.picture.wanted == nil || a.picture.texture == nil {
		return
	}
	size := a.picture.size
	scale := min(float32(width)/size.X, float32(height)/size.Y) * widgets.Scale()
	imgui.Image(*a.picture.texture, size.Mul(scale))
	a.spot("picture")
	widgets.Hint("The game, a few times a second and at each step")
	imgui.SameLine()
}
