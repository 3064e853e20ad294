package window

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/base/glossary"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/widgets"
)

const (
	dialogWidth, dialogHeight = 760, 520
	nameDialogWidth           = 480
	nameDialogHeight          = 210
	dialogTitleHeight         = 30
)

// dialogs shows one modal box at a time.
type dialogs struct {
	current *dialog
	closing bool
}

type dialog struct {
	title         string
	width, height float64
	// draw draws the dialog's body, and returns true to close the dialog. isNew is set in its first frame.
	draw        func(r ui.Rect, isNew bool) (done bool)
	drawnBefore bool
}

func (ds *dialogs) show(d *dialog) {
	ds.current = d
	ds.closing = false
}

func (ds *dialogs) isOpen() bool { return ds.current != nil }

func (ds *dialogs) close() { ds.closing = true }

func (ds *dialogs) draw() {
	d := ds.current
	if d == nil {
		return
	}
	ui.Modal("##dialog", d.width, d.height, func(r ui.Rect) (done bool) {
		ui.Heading.WriteIn(r.CutTop(dialogTitleHeight), ui.Left, d.title, ui.Ink)
		done = d.draw(r, !d.drawnBefore) || ds.closing || imgui.IsKeyPressedBool(imgui.KeyEscape)
		d.drawnBefore = true
		if done {
			ds.current = nil
		}
		return done
	})
}

// rightButton draws a button at the right of a row, and cuts its space from the row. It reports whether the button was clicked.
func rightButton(row *ui.Rect, b ui.Button) bool {
	const leastWidth = 80
	clicked := b.DrawIn(row.CutRight(max(b.Width(), leastWidth)))
	row.CutRight(ui.Gap)
	return clicked
}

// showText opens a dialog that has only text and a Close button.
func (ds *dialogs) showText(title string, body func()) {
	ds.show(&dialog{title: title, width: dialogWidth - 120, height: dialogHeight + 120, draw: func(r ui.Rect, isNew bool) bool {
		buttons := r.CutBottom(ui.ControlHeight)
		r.CutBottom(ui.Gap)
		ui.Scroll("text", r.Inset(-ui.Pad, 0), body)
		// F1 closes the dialog. Skip the first frame, where F1 may be the key press that opened it.
		return rightButton(&buttons, ui.Button{Label: "Close"}) || !isNew && imgui.IsKeyPressedBoolV(imgui.KeyF1, false)
	}})
}

func (ds *dialogs) showKeys(all []command) {
	var rows []ui.Row
	add := func(does, keys string) { rows = append(rows, ui.Row{Cells: []string{does, keys}}) }
	for _, c := range all {
		add(strings.TrimSuffix(c.label, "..."), c.key.name)
	}
	add("Give the game input", "Arrows, W A S D, Z X")
	add("Select a frame, or a range", "Click or drag on a graph")
	add("Zoom", "Scroll on a graph")
	add("Pan", "Drag with Shift or the right button")
	ds.showText("Keys", func() {
		ui.Table{ID: "keys", Rows: rows}.Draw()
		ui.Small.Paragraph("Stepping pauses first. Keys do nothing while you type in a box.", ui.Muted)
	})
}

func (ds *dialogs) showTerms() {
	ds.showText("Terms", func() {
		for _, term := range glossary.All() {
			ui.Strong.Line(term.Word, ui.Ink)
			ui.Body.Paragraph(term.Meaning, ui.Muted)
			ui.Space(ui.Gap)
		}
	})
}

// confirmation is the row of buttons at the bottom of a dialog. It runs the dialog's action, and asks before a file is replaced.
type confirmation struct {
	verb string
	act  func(replace bool) error
	err  error
}

// confirmationHeight has room for three lines of an error.
const confirmationHeight = 52

// draw draws the buttons. It runs the action if the main button is clicked, or if confirmed is set, as after Enter.
func (c *confirmation) draw(r ui.Rect, confirmed bool) (done bool) {
	exists := errors.Is(c.err, fs.ErrExist)
	button := ui.Button{Label: c.verb, Name: "Confirm", Kind: ui.Primary}
	complaint := ""
	if exists {
		complaint = "There is a file of that name already. Replace it?"
		button.Label = "Replace"
	} else if c.err != nil {
		complaint = c.err.Error()
	}
	buttons := r
	buttons = buttons.CutBottom(ui.ControlHeight)
	// Only the button replaces a file. Enter never does.
	if rightButton(&buttons, button) || confirmed && !exists {
		c.err = c.act(exists)
		done = c.err == nil
	}
	cancelled := rightButton(&buttons, ui.Button{Label: "Cancel"})
	r.Width = buttons.Width
	ui.Small.WriteWrapped(r, complaint, ui.Fault)
	return done || cancelled
}

// textBox draws a text box, and reports whether Enter was pressed in it.
func textBox(name string, r ui.Rect, text *string, placeholder string, takesFocus bool) (entered bool) {
	ui.MoveTo(r)
	if takesFocus {
		imgui.SetKeyboardFocusHere()
	}
	imgui.SetNextItemWidth(max(float32(r.Width)*widgets.Scale(), 1))
	entered = imgui.InputTextWithHint("##"+name, placeholder, text, imgui.InputTextFlagsEnterReturnsTrue|imgui.InputTextFlagsAutoSelectAll, nil)
	ui.Spot(name)
	return entered
}

func (ds *dialogs) askForName(title, prompt, name string, save func(name string, replace bool) error) {
	foot := confirmation{verb: "Save", act: func(replace bool) error { return save(name, replace) }}
	ds.show(&dialog{title: title, width: nameDialogWidth, height: nameDialogHeight, draw: func(r ui.Rect, isNew bool) bool {
		ui.Small.WriteWrapped(r.CutTop(2*ui.Small.LineHeight()+ui.Tight), prompt, ui.Muted)
		before := name
		entered := textBox("Name", r.CutTop(ui.ControlHeight), &name, "A name", isNew)
		if name != before {
			foot.err = nil
		}
		return foot.draw(r.CutBottom(confirmationHeight), entered)
	}})
}
