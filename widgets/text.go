package widgets

import (
	"strings"
	"unicode"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/loopcore"
)

// tooltipWidth is where a tooltip's text wraps, in px.
const tooltipWidth = 380

// printable replaces control characters, except newlines and tabs. A NUL would end the string early in C.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// TextWidth measures a line, in the screen's pixels.
//
// Deprecated: TextWidth is plumbing for loopscope's own window. It goes on working.
func TextWidth(text string) float32 { return imgui.CalcTextSizeV(printable(text), false, -1).X }

// Text writes a line.
func Text(text string, color loopcore.Color) {
	imgui.PushStyleColorU32(imgui.ColText, Packed(color))
	imgui.TextUnformatted(printable(text))
	imgui.PopStyleColor()
}

// Paragraph writes text that wraps at the edge of the panel.
func Paragraph(text string, color loopcore.Color) {
	imgui.PushTextWrapPos()
	Text(text, color)
	imgui.PopTextWrapPos()
}

// Hint shows text while the pointer rests on the last item, even a greyed one.
func Hint(text string) {
	if text != "" && imgui.IsItemHoveredV(imgui.HoveredFlagsForTooltip|imgui.HoveredFlagsAllowWhenDisabled) && hasMovedSinceClick() {
		Tooltip(text)
	}
}

// hasMovedSinceClick reports whether the mouse has moved since the last click. Until it moves, a tooltip could
// cover whatever the click opened.
func hasMovedSinceClick() bool {
	return imgui.MousePos() != imgui.CurrentIO().MouseClickedPos()[imgui.MouseButtonLeft]
}

// tooltipsAreMuted is global, like the theme.
var tooltipsAreMuted bool

// MuteTooltips switches all hints off, or on again.
//
// Deprecated: MuteTooltips is plumbing for loopscope's own window. It goes on working.
func MuteTooltips(muted bool) { tooltipsAreMuted = muted }

// Tooltip shows text at the pointer now.
func Tooltip(text string) {
	if !tooltipsAreMuted && imgui.BeginTooltip() {
		imgui.PushTextWrapPosV(tooltipWidth * Scale())
		Text(text, loopcore.Ink)
		imgui.PopTextWrapPos()
		imgui.EndTooltip()
	}
}

// Beside puts the next item on the same line as the previous item, if it fits. width is the next item's width in screen pixels.
//
// Deprecated: Beside is plumbing for loopscope's own window. It goes on working.
func Beside(width float32) {
	right := imgui.CursorScreenPos().X + imgui.ContentRegionAvail().X
	if imgui.ItemRectMax().X+imgui.CurrentStyle().ItemSpacing().X+width <= right {
		imgui.SameLine()
	}
}

// writeOver writes text over the last item, clipped to it. Align is as for
// loopcore.Canvas.AlignedText.
func writeOver(text string, align float32) {
	lo, hi := imgui.ItemRectMin(), imgui.ItemRectMax()
	list := imgui.WindowDrawList()
	pad := imgui.CurrentStyle().FramePadding().X
	x := lo.X + pad + max(hi.X-lo.X-2*pad-TextWidth(text), 0)*align
	list.PushClipRectV(lo, hi, true)
	list.AddTextVec2(imgui.Vec2{X: x, Y: (lo.Y + hi.Y - imgui.FontSize()) / 2}, imgui.ColorU32Col(imgui.ColText), printable(text))
	list.PopClipRect()
}
