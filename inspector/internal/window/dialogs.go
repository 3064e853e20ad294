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
	// draw returns true once it has done its job.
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

// rightButton takes a button's room from the right of a row.
func rightButton(row *ui.Rect, b ui.Button) bool {
	const leastWidth = 80
	clicked := b.DrawIn(row.CutRight(max(b.Width(), leastWidth)))
	row.CutRight(ui.Gap)
	return clicked
}

// showText is a dialog that asks nothing.
func (ds *dialogs) showText(title string, body func()) {
	ds.show(&dialog{title: title, width: dialogWidth - 120, height: dialogHeight + 120, draw: func(r ui.Rect, isNew bool) bool {
		buttons := r.CutBottom(ui.ControlHeight)
		r.CutBottom(ui.Gap)
		ui.Scroll("text", r.Inset(-ui.Pad, 0), body)
		// F1 closes it, but not the same press that opened it.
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

// confirmation is the foot of a dialog that acts. It asks again before a file is replaced.
type confirmation struct {
	verb string
	act  func(replace bool) error
	err  error
}

// confirmationHeight has room for three lines of an error.
const confirmationHeight = 52

// draw acts if its button was clicked, or if the user has confirmed in another way.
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

// textBox reports whether Enter was pressed in it.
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
