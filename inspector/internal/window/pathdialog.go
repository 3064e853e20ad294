package window

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/window/folders"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/widgets"
)

// recentWidth is the width of the list of recent entries, beside the file browser.
const recentWidth = 210

// pathDialog asks for one or two paths. It has a file browser and a list of recent entries.
type pathDialog struct {
	prompt, warning string
	boxes           []pathBox
	recent          []string
	wanted          func(name string) bool // The browser lists these files.
	// takesFolder says whether Enter on a folder confirms it. Otherwise the browser goes into it.
	takesFolder func(path string) bool
	// keepsName is set in a save dialog. The browser picks the folder, and the box holds only the file's name.
	keepsName bool
	// takesText is set if the box may hold something other than a path, such as a command.
	takesText bool
	// keepsGame is a sentence that is added to the warning about leaving the attached game. It names the
	// exception, if there is one.
	keepsGame string

	browser      *browser
	confirmation confirmation
	active       int  // This is the index of the box that a click in the browser fills.
	refocus      bool // The active box gets the keyboard focus in the next frame.
}

type pathBox struct{ label, placeholder, text string }

// path returns the absolute path that a box names. With takesText, text that names no file is returned unchanged.
func (d *pathDialog) path(box int) string {
	text := strings.TrimSpace(d.boxes[box].text)
	if d.takesText {
		return folders.Resolve(text, d.browser.folder)
	}
	return folders.Locate(text, d.browser.folder)
}

func (d *pathDialog) draw(r ui.Rect, isNew bool) (done bool) {
	ui.Small.WriteWrapped(r.CutTop(ui.Small.Height(d.prompt, r.Width)), d.prompt, ui.Muted)
	if d.warning != "" {
		ui.Small.WriteWrapped(r.CutTop(ui.Small.Height(d.warning, r.Width)), d.warning, ui.Notice)
	}
	r.CutTop(ui.Gap)
	confirmed := d.drawBoxes(&r, isNew)
	foot := r.CutBottom(confirmationHeight)
	if len(d.recent) > 0 {
		if entry, isTwice := d.drawRecent(r.CutLeft(min(recentWidth, r.Width/3))); entry != "" {
			confirmed = d.fill(entry, isTwice)
		}
		r.CutLeft(ui.Gap)
	}
	if picked, ok := d.browser.draw(r, d.boxes[d.active].text); ok {
		confirmed = d.take(picked)
	}
	return d.confirmation.draw(foot, confirmed)
}

func (d *pathDialog) drawBoxes(r *ui.Rect, isNew bool) (confirmed bool) {
	takesFocus, active := isNew || d.refocus, d.active
	d.refocus = false
	for i := range d.boxes {
		box := &d.boxes[i]
		row := r.CutTop(ui.ControlHeight)
		r.CutTop(ui.Gap)
		if len(d.boxes) > 1 {
			ui.Body.WriteIn(row.CutLeft(labelWidth), ui.Left, box.label, ui.Muted)
		}
		before := box.text
		entered := textBox(box.label, row, &box.text, box.placeholder, takesFocus && i == active)
		if imgui.IsItemActivated() {
			d.active = i
		}
		if i == d.active {
			ui.Outline(row, ui.Accent, ui.ControlRadius)
		}
		if box.text != before {
			d.confirmation.err = nil
		}
		if entered {
			confirmed = d.enter()
		}
	}
	return confirmed
}

// enter handles Enter in the active box, and reports whether that confirms the dialog.
func (d *pathDialog) enter() bool {
	d.refocus = true
	if path := d.path(d.active); folders.IsFolder(path) && !d.takesFolder(path) {
		d.browser.goTo(path)
		d.boxes[d.active].text = ""
		return false
	}
	return d.moveOn()
}

// moveOn activates another box that is still empty. It returns true if there is none, so that the dialog can be confirmed.
func (d *pathDialog) moveOn() bool {
	empty := slices.IndexFunc(d.boxes, func(b pathBox) bool { return b.text == "" })
	if empty < 0 || empty == d.active {
		return true
	}
	d.active = empty
	return false
}

// fill puts a file in the active box, and reports whether that confirms the dialog.
func (d *pathDialog) fill(text string, isTwice bool) bool {
	d.confirmation.err = nil
	if len(d.boxes) == 1 {
		d.boxes[0].text = text
		return isTwice
	}
	// Ignore a double click's second click, because its first click has already filled a box.
	if !isTwice {
		d.boxes[d.active].text = text
		d.moveOn()
	}
	return false
}

func (d *pathDialog) take(p clickedEntry) (confirmed bool) {
	switch {
	case d.keepsName && p.isFolder:
		d.confirmation.err = nil
	case d.keepsName:
		d.fill(filepath.Base(p.path), false)
	case !p.isFolder:
		return d.fill(p.path, p.isTwice)
	case d.takesFolder(p.path) && len(d.boxes) == 1:
		d.fill(p.path, false)
	}
	return false
}

// drawRecent returns an entry that was clicked, or "".
func (d *pathDialog) drawRecent(r ui.Rect) (picked string, isTwice bool) {
	ui.Small.WriteIn(r.CutTop(ui.ControlHeight+ui.Tight), ui.Left, "Recent", ui.Muted)
	for _, entry := range d.recent {
		if r.Height < ui.RowHeight {
			break
		}
		name := entry
		if filepath.IsAbs(entry) {
			name = filepath.Base(entry)
		}
		clicked, twice := listRow(r.CutTop(ui.RowHeight), "recent: "+entry, name, "", ui.File, ui.Muted, entry == d.boxes[d.active].text)
		widgets.Hint(entry)
		if clicked {
			picked, isTwice = entry, twice
		}
	}
	return picked, isTwice
}
