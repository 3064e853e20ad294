package window

import (
	"errors"
	"io/fs"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

const dialogWidth = 480

// dialog is a modal box. With act set, it asks for a name or a path, and asks
// again before act may replace a file.
type dialog struct {
	title string
	body  func()
	verb  string
	text  string
	act   func(text string, replace bool) error

	err         error
	drawnBefore bool // It is false in the first window frame of the dialog.
}

func (a *app) ask(title, prompt, verb, text string, act func(text string, replace bool) error) {
	a.dialog = &dialog{
		title: title,
		body:  func() { widgets.Paragraph(prompt, loopcore.Muted) },
		verb:  verb,
		text:  text,
		act:   act,
	}
}

func (a *app) showDialog() {
	d := a.dialog
	if d == nil {
		return
	}
	if !imgui.IsPopupOpenStr("##dialog") {
		imgui.OpenPopupStr("##dialog")
	}
	screen := imgui.CurrentIO().DisplaySize()
	imgui.SetNextWindowPosV(screen.Mul(0.5), imgui.CondAlways, imgui.Vec2{X: 0.5, Y: 0.5})
	imgui.SetNextWindowSize(imgui.Vec2{X: min(dialogWidth*widgets.Scale(), screen.X)})
	if !imgui.BeginPopupModalV("##dialog", nil, imgui.WindowFlagsNoTitleBar|imgui.WindowFlagsNoResize|imgui.WindowFlagsNoMove) {
		return
	}
	defer imgui.EndPopup()
	widgets.Text(d.title, loopcore.Blue)
	d.body()
	closeButton := widgets.Button{Label: "Close"}
	// F1 closes a dialog that asks nothing, but not the same press that opened it.
	done := d.drawnBefore && d.act == nil && imgui.IsKeyPressedBoolV(imgui.KeyF1, false)
	if d.act != nil {
		done = a.askBody(d)
		closeButton = widgets.Button{Label: "Cancel", Beside: true}
	}
	if a.button(closeButton) || done || imgui.IsKeyPressedBool(imgui.KeyEscape) {
		a.dialog = nil
		imgui.CloseCurrentPopup()
	}
	d.drawnBefore = true
}

func (a *app) askBody(d *dialog) (done bool) {
	if !d.drawnBefore {
		imgui.SetKeyboardFocusHere()
	}
	imgui.SetNextItemWidth(-1)
	before := d.text
	entered := imgui.InputTextWithHint("##text", "", &d.text, imgui.InputTextFlagsEnterReturnsTrue|imgui.InputTextFlagsAutoSelectAll, nil)
	if d.text != before {
		d.err = nil
	}
	exists := errors.Is(d.err, fs.ErrExist)
	confirm := widgets.Button{Label: d.verb}
	if exists {
		widgets.Paragraph("There is a file of that name already. Replace it?", loopcore.Red)
		confirm.Label = "Replace"
	} else if d.err != nil {
		widgets.Paragraph(d.err.Error(), loopcore.Red)
	}
	// Only the button replaces a file. Enter never does.
	confirmedByEnter := entered && !exists
	if a.button(confirm) || confirmedByEnter {
		d.err = d.act(d.text, exists)
		return d.err == nil
	}
	return false
}
