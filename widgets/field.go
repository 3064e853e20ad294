package widgets

import "github.com/AllenDang/cimgui-go/imgui"

// Field is a box for typing a value. The zero value is ready.
type Field struct {
	typed  string
	typing bool
}

// Draw shows the value, at the present item width. It returns what was typed
// once Enter is pressed or the box is left.
func (f *Field) Draw(id, value, placeholder string) (typed string, done bool) {
	if !f.typing {
		f.typed = value
	}
	imgui.InputTextWithHint("##"+id, placeholder, &f.typed, imgui.InputTextFlagsAutoSelectAll, nil)
	f.typing = imgui.IsItemActive()
	return f.typed, imgui.IsItemDeactivatedAfterEdit() && f.typed != value
}
