package widgets

import "github.com/AllenDang/cimgui-go/imgui"

// Option is one line of a Choice.
type Option struct {
	Label string
	Hint  string
}

// Choice draws a drop-down list at imgui's current item width. It calls options only while the list is open. It returns the
// index of the option that the user has just picked.
func Choice(id, current string, options func() []Option) (picked int, ok bool) {
	imgui.PushIDStr(id)
	defer imgui.PopID()
	lo := imgui.CursorScreenPos()
	list := imgui.WindowDrawList()
	hi := lo.Add(imgui.Vec2{X: imgui.CalcItemWidth() - imgui.FrameHeight(), Y: imgui.FrameHeight()})
	if imgui.BeginComboV("##choice", "", imgui.ComboFlagsHeightLarge) {
		for i, option := range options() {
			imgui.PushIDInt(int32(i))
			width := max(TextWidth(option.Label)+8*Scale(), hi.X-lo.X)
			if imgui.SelectableBoolV("##option", option.Label == current, 0, imgui.Vec2{X: width}) {
				picked, ok = i, true
			}
			writeOver(option.Label, 0)
			Hint(option.Hint)
			imgui.PopID()
		}
		imgui.EndCombo()
	}
	// The current label is painted here, so that imgui does not read it as an ID.
	list.PushClipRectV(lo, hi, true)
	list.AddTextVec2(lo.Add(imgui.CurrentStyle().FramePadding()), imgui.ColorU32Col(imgui.ColText), printable(current))
	list.PopClipRect()
	return picked, ok
}
