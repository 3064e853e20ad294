package widgets

import (
	"cmp"
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"
)

// Button is a push button. Its label is its ID, so two in one scope must differ.
type Button struct {
	Label    string
	Hint     string
	Disabled string // if set, the button is greyed out, and this reason is shown instead of Hint
	On       bool   // drawn as chosen
	Beside   bool   // on the last item's line, if it fits
	Room     string // the button is at least as wide as this text, so it keeps its size when Label changes
}

// Draw reports whether the button was clicked.
func (b Button) Draw() bool {
	width := max(TextWidth(b.Label), TextWidth(b.Room)) + 2*imgui.CurrentStyle().FramePadding().X
	if b.Beside {
		Beside(width)
	}
	imgui.PushIDStr(strings.ReplaceAll(b.Label, "#", "+"))
	defer imgui.PopID()
	if b.On {
		imgui.PushStyleColorU32(imgui.ColButton, imgui.ColorU32Col(imgui.ColButtonActive))
		imgui.PushStyleColorU32(imgui.ColBorder, imgui.ColorU32Col(imgui.ColText))
		imgui.PushStyleVarFloat(imgui.StyleVarFrameBorderSize, 1)
		defer imgui.PopStyleColorV(2)
		defer imgui.PopStyleVar()
	}
	clicked := false
	Greyed(b.Disabled, func() {
		clicked = imgui.ButtonV("##button", imgui.Vec2{X: width})
		writeOver(b.Label, 0.5)
	})
	Hint(cmp.Or(b.Disabled, b.Hint))
	return clicked
}

// Greyed calls draw. If reason is not empty, the controls that it draws are greyed out and disabled.
//
// Deprecated: Greyed is plumbing for loopscope's own window. It goes on working.
func Greyed(reason string, draw func()) {
	imgui.BeginDisabledV(reason != "")
	defer imgui.EndDisabled()
	draw()
}
