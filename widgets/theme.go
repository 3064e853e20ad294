// Package widgets holds loopscope's immediate-mode widgets, one to a file. The
// caller owns their state. Call them inside a giu frame, from giu.Custom for
// instance.
//
// Sizes are in pixels at 100% scale. Any text is safe to pass: none is read as
// a format or as an ID.
package widgets

import (
	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets/chart"
)

// theme is global because it must match imgui's style, which is global too.
var theme = chart.Dark()

// Scale returns the current UI scale: the number of screen pixels in one unscaled pixel.
//
// Deprecated: Scale is plumbing for loopscope's own window. It goes on working.
func Scale() float32 { return imgui.FontSize() / loopcore.TextHeight }

// Packed resolves a colour with the current theme, and packs it into the uint32 that imgui's draw lists take.
func Packed(c loopcore.Color) uint32 {
	rgba := theme.Resolve(c)
	return uint32(rgba.A)<<24 | uint32(rgba.B)<<16 | uint32(rgba.G)<<8 | uint32(rgba.R)
}

// tint returns the background colour mixed with a fraction of c.
func tint(c loopcore.Color, share float32) imgui.Vec4 {
	a, b := theme.Resolve(loopcore.Paper), theme.Resolve(c)
	mix := func(x, y uint8) float32 { return (float32(x) + (float32(y)-float32(x))*share) / 255 }
	return imgui.Vec4{X: mix(a.R, b.R), Y: mix(a.G, b.G), Z: mix(a.B, b.B), W: 1}
}

// SetTheme restyles all of imgui, at a scale where 1 is 100%. Call it between
// frames. A program with a style of its own need not call it.
func SetTheme(t chart.Theme, scale float32) {
	theme = t
	style := imgui.CurrentStyle()
	colors := style.Colors()
	set := func(color imgui.Vec4, slots ...imgui.Col) {
		for _, slot := range slots {
			colors[slot] = color
		}
	}
	set(tint(loopcore.Ink, 1), imgui.ColText, imgui.ColInputTextCursor)
	set(tint(loopcore.Muted, 1), imgui.ColTextDisabled)
	set(tint(loopcore.Ink, 0), imgui.ColWindowBg)
	set(imgui.Vec4{}, imgui.ColChildBg, imgui.ColScrollbarBg, imgui.ColTableRowBg)
	set(tint(loopcore.Ink, 0.05), imgui.ColPopupBg, imgui.ColTableRowBgAlt)
	set(tint(loopcore.Faint, 1), imgui.ColBorder, imgui.ColSeparator, imgui.ColTableBorderLight, imgui.ColTableBorderStrong)
	set(tint(loopcore.Ink, 0.11), imgui.ColFrameBg, imgui.ColTab, imgui.ColTableHeaderBg, imgui.ColTitleBg, imgui.ColTitleBgActive)
	set(tint(loopcore.Ink, 0.17), imgui.ColFrameBgHovered, imgui.ColFrameBgActive)
	set(tint(loopcore.Ink, 0.3), imgui.ColScrollbarGrab, imgui.ColScrollbarGrabHovered, imgui.ColScrollbarGrabActive)
	set(tint(loopcore.Blue, 0.2), imgui.ColButton, imgui.ColHeader)
	set(tint(loopcore.Blue, 0.36), imgui.ColButtonHovered, imgui.ColHeaderHovered, imgui.ColTabHovered, imgui.ColTabSelected, imgui.ColTextSelectedBg)
	set(tint(loopcore.Blue, 0.5), imgui.ColButtonActive, imgui.ColHeaderActive, imgui.ColSliderGrab, imgui.ColSliderGrabActive, imgui.ColPlotHistogram)
	set(tint(loopcore.Blue, 1), imgui.ColCheckMark)
	set(imgui.Vec4{W: 0.5}, imgui.ColModalWindowDimBg)
	style.SetColors(&colors)

	px := func(n float32) float32 { return float32(int(n*scale + 0.5)) }
	pair := func(x, y float32) imgui.Vec2 { return imgui.Vec2{X: px(x), Y: px(y)} }
	style.SetFontSizeBase(loopcore.TextHeight)
	style.SetFontScaleDpi(1)
	style.SetFontScaleMain(scale)
	style.SetWindowPadding(pair(8, 6))
	style.SetFramePadding(pair(6, 3))
	style.SetItemSpacing(pair(6, 4))
	style.SetItemInnerSpacing(pair(4, 4))
	style.SetCellPadding(pair(4, 1))
	style.SetScrollbarSize(px(10))
	style.SetGrabMinSize(px(12))
	style.SetFrameRounding(px(3))
	style.SetGrabRounding(px(3))
	style.SetTabRounding(px(3))
	style.SetWindowRounding(0)
	style.SetWindowBorderSize(0)
	style.SetDisabledAlpha(0.5)
}
