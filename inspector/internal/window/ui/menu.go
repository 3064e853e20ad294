package ui

import (
	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/widgets"
)

// widestMenuLabel keeps a long path from pushing a menu off the screen.
const widestMenuLabel = 420

// MenuBar fills a place with menus.
func MenuBar(r Rect, menus func()) {
	imgui.PushStyleVarVec2(imgui.StyleVarFramePadding, onScreen(Gap, (r.Height-Body.Size)/2))
	imgui.PushStyleVarVec2(imgui.StyleVarItemSpacing, onScreen(Pad+2, Tight))
	child("menus", r, onScreen(Gap, 0), imgui.WindowFlagsMenuBar|imgui.WindowFlagsNoScrollbar|imgui.WindowFlagsNoScrollWithMouse, func() {
		if imgui.BeginMenuBar() {
			menus()
			imgui.EndMenuBar()
		}
	})
	imgui.PopStyleVarV(2)
}

// Menu draws a menu in the menu bar, or a submenu. imgui reads the title as an ID, so never pass a user's text.
func Menu(title string, items func()) {
	open := imgui.BeginMenu(title)
	if !open {
		Spot(title)
		return
	}
	imgui.PushStyleVarVec2(imgui.StyleVarItemSpacing, onScreen(Gap, Tight))
	items()
	imgui.PopStyleVar()
	closeOnEscape()
	imgui.EndMenu()
}

// Popup is a menu that imgui.OpenPopupStr opens.
func Popup(id string, items func()) {
	if imgui.BeginPopup(id) {
		items()
		closeOnEscape()
		imgui.EndPopup()
	}
}

func closeOnEscape() {
	if imgui.IsKeyPressedBool(imgui.KeyEscape) {
		imgui.CloseCurrentPopup()
	}
}

// MenuItem is a line of a menu.
type MenuItem struct {
	Label, Key, Hint string
	Ticked           bool
}

// Draw reports whether it was picked.
func (m MenuItem) Draw() (picked bool) {
	width := IconSize + Gap + min(Body.Width(m.Label), widestMenuLabel) + 2*Wide + Small.Width(m.Key)
	r := Room()
	r.Height = RowHeight
	r.Width = max(r.Width, width)
	imgui.PushIDInt(int32(imgui.CursorPosY()))
	// With this flag, imgui makes the menu as wide as its widest line, and each line as wide as the menu.
	const spanAvailableWidth = imgui.SelectableFlags(imgui.SelectableFlagsSpanAvailWidth)
	picked = imgui.SelectableBoolV("##item", false, spanAvailableWidth, onScreen(width, RowHeight))
	imgui.PopID()
	Spot(m.Label)
	widgets.Hint(m.Hint)
	if mark := r.CutLeft(IconSize); m.Ticked {
		Tick.Draw(mark, Accent)
	}
	r.CutLeft(Gap)
	Small.WriteIn(r.CutRight(Small.Width(m.Key)+1), Right, m.Key, Muted)
	Body.WriteIn(r, Left, m.Label, Ink)
	return picked
}

// MenuNote draws a line of a menu that cannot be clicked, such as a heading.
func MenuNote(text string) {
	r := Room()
	imgui.Dummy(onScreen(IconSize+Gap+Small.Width(text), Small.LineHeight()))
	Small.Write(r.X+IconSize+Gap, r.Y+2, text, Muted)
}

// Dropdown draws a drop-down list across the remaining width. It returns the option that the user has just picked.
func Dropdown(name, current, hint string, options func() []widgets.Option) (picked int, ok bool) {
	r := Room()
	r.Height = ControlHeight
	imgui.PushIDStr(name)
	defer imgui.PopID()
	clicked, hovered := Clickable(name, r)
	widgets.Hint(hint)
	Fill(r, Well(), ControlRadius)
	if hovered {
		Fill(r, Ink.Fade(hoverTint), ControlRadius)
	}
	inside := r.Inset(Gap, 0)
	Unfolded.Draw(inside.CutRight(IconSize), Muted)
	Body.WriteIn(inside, Left, current, Ink)
	if clicked {
		imgui.OpenPopupStr("list")
	}
	if imgui.IsPopupOpenStr("list") {
		imgui.SetNextWindowSizeConstraints(onScreen(r.Width, 0), onScreen(Screen().Width, Screen().Height*3/4))
	}
	Popup("list", func() {
		for i, option := range options() {
			if (MenuItem{Label: option.Label, Hint: option.Hint, Ticked: option.Label == current}).Draw() {
				picked, ok = i, true
			}
		}
	})
	return picked, ok
}
