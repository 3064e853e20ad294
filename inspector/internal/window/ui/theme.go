// Package ui is the window's look: its named colours, sizes and type, and the
// controls that are made of them. It knows nothing of games or sessions.
//
// Sizes are in our pixels, which are the screen's at 100% scale. Any text is safe
// to pass: none is read as a format or as an ID. Like imgui's own, its state is global.
package ui

import (
	"image/color"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
	"github.com/loopscope/loopscope/widgets/chart"
)

// Each colour has one meaning.
const (
	Ink    = loopcore.Ink
	Muted  = loopcore.Muted
	Line   = loopcore.Faint
	Card   = loopcore.Paper
	Accent = loopcore.Blue   // It is for what can be clicked, what is chosen, and a game that runs.
	Notice = loopcore.Orange // It is for a pause, or a doubt.
	Fault  = loopcore.Red
	Wait   = loopcore.Purple
	Proved = loopcore.Green // In text, it is only for a cure that was proved. In a graph, it is a frame that came on time.
)

// These are the sizes of gaps, in px.
const (
	Tight = 4
	Gap   = 8  // It separates cards, and items in a row.
	Pad   = 12 // It is a card's padding.
	Wide  = 16
)

// These are the sizes of cards and controls, in px at 100% scale.
const (
	CardRadius    = 8
	ControlRadius = 5
	ControlHeight = 26
	RowHeight     = 22 // It is for a table, or a list.
	TabHeight     = 36
	MenuHeight    = 28
	scrollbarSize = 9
)

// These are the opacities of the highlights for a hovered item and a chosen item.
const (
	hoverTint  = 0.08
	chosenTint = 0.17
)

// surfaces are the backgrounds.
type surfaces struct {
	backdrop loopcore.Color // It is behind the cards.
	card     loopcore.Color
	well     loopcore.Color // It is for inset areas of a card, such as text boxes.
	raised   loopcore.Color // It is for menus and other popups.
}

var (
	darkSurfaces = surfaces{
		backdrop: loopcore.RGB(0x0f, 0x12, 0x16), card: loopcore.RGB(0x1a, 0x1e, 0x24),
		well: loopcore.RGB(0x11, 0x14, 0x19), raised: loopcore.RGB(0x25, 0x2a, 0x32),
	}
	lightSurfaces = surfaces{
		backdrop: loopcore.RGB(0xe6, 0xea, 0xef), card: loopcore.RGB(0xff, 0xff, 0xff),
		well: loopcore.RGB(0xf1, 0xf4, 0xf7), raised: loopcore.RGB(0xff, 0xff, 0xff),
	}
)

// currentSurfaces returns the light or dark backgrounds, to match the theme of package widgets. A program that embeds the panels
// may have set that theme itself.
func currentSurfaces() surfaces {
	const middleGrey = 0x80
	if uint8(widgets.Packed(Card)) > middleGrey {
		return lightSurfaces
	}
	return darkSurfaces
}

// Backdrop is the colour behind the cards.
func Backdrop() color.NRGBA { return currentSurfaces().backdrop.In(nil) }

// Well returns the background colour for inset areas of a card, such as text boxes.
func Well() loopcore.Color { return currentSurfaces().well }

// SetTheme restyles all of imgui. Call it between frames.
func SetTheme(light bool, scale float32) {
	theme, s := chart.Dark(), darkSurfaces
	if light {
		theme, s = chart.Light(), lightSurfaces
	}
	theme[Card>>32-1] = s.card.In(nil)
	widgets.SetTheme(theme, scale)

	style := imgui.CurrentStyle()
	colors := style.Colors()
	set := func(c loopcore.Color, slots ...imgui.Col) {
		for _, slot := range slots {
			colors[slot] = imgui.ColorConvertU32ToFloat4(widgets.Packed(c))
		}
	}
	set(s.raised, imgui.ColPopupBg)
	set(s.card, imgui.ColMenuBarBg)
	set(s.well, imgui.ColFrameBg, imgui.ColFrameBgActive, imgui.ColButton, imgui.ColButtonActive)
	set(Ink.Fade(hoverTint), imgui.ColFrameBgHovered, imgui.ColButtonHovered, imgui.ColHeaderHovered)
	set(Accent.Fade(chosenTint), imgui.ColHeader, imgui.ColHeaderActive)
	set(Muted.Fade(0.75), imgui.ColTextDisabled)
	style.SetColors(&colors)

	whole := func(n float32) float32 { return float32(int(n*scale + 0.5)) }
	pair := func(x, y float32) imgui.Vec2 { return imgui.Vec2{X: whole(x), Y: whole(y)} }
	style.SetWindowPadding(pair(Gap, Gap))
	style.SetFramePadding(pair(Gap, (ControlHeight-loopcore.TextHeight)/2))
	style.SetItemSpacing(pair(Gap, Tight))
	style.SetItemInnerSpacing(pair(Gap, Tight))
	style.SetCellPadding(pair(Gap, 2))
	style.SetScrollbarSize(whole(scrollbarSize))
	style.SetFrameRounding(whole(ControlRadius))
	style.SetPopupRounding(whole(ControlRadius))
	style.SetWindowRounding(whole(CardRadius))
	style.SetPopupBorderSize(1)
	style.SetWindowMinSize(imgui.Vec2{X: 1, Y: 1})
}
