package widgets

import "github.com/AllenDang/cimgui-go/imgui"

// Field is a box for typing a value. The zero value is ready.
type Field struct {
	typed  string
	typing bool
}

// Draw draws the box at imgui's current item width. When the user presses Enter or leaves the box, it returns the typed text.
// done is false if the text is unchanged.
func (f *Field) Draw(id, value, placeholder string) (typed string, done bool) {
	if !f.typing {
		f.typed = value
	}
	imgui.InputTextWithHint("##"+id, placeholder, &f.typed, imgui.InputTextFlagsAutoSelectAll, nil)
	f.typing = imgui.IsItemActive()
	return f.typed, imgui.IsItemDeactivatedAfterEdit() && f.typed != value
}
