package window

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/out/slides"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
	"github.com/loopscope/loopscope/widgets"
)

const presetHeight = 62

// presetPanel shows the active preset and its last reload, and picks, edits and saves presets.
type presetPanel struct {
	run      *session.Run
	presets  *session.Presets
	settings *session.Settings
	notices  *session.Notices
	dialogs  *dialogs

	differing []string // These keys have values that differ from the preset's.
	checked   time.Time
}

func presetLabel(e presets.Entry) string {
	if e.Path != "" {
		return e.Name + " (yours)"
	}
	return e.Name
}

func (p *presetPanel) draw(r ui.Rect) {
	if time.Since(p.checked) >= slides.ReadingInterval {
		p.checked = time.Now()
		p.differing = p.presets.Differences()
	}
	ui.Fill(r.CutTop(1), ui.Line, 0)
	r = r.Inset(ui.Pad, ui.Gap)
	row := r.CutTop(ui.ControlHeight)
	label := row.CutLeft(labelWidth - ui.Gap)
	ui.Strong.WriteIn(label, ui.Left, "Preset", ui.Ink)
	ui.HintOver(label, "A set of settings in a file. Each save of that file applies at once")

	more := ui.Button{Label: "•••", Name: "Preset actions", Hint: "Edit, save or revert", Kind: ui.Quiet}
	if more.DrawIn(row.CutRight(more.Width())) {
		imgui.OpenPopupStr("actions")
	}
	ui.Popup("actions", func() { items(p.actions()...) })
	row.CutRight(ui.Tight)
	ui.Panel("list", row, p.drawList)

	r.CutTop(ui.Tight)
	text, color := p.news()
	ui.Small.WriteIn(r, ui.Left, text, color)
	ui.HintOver(r, text) // The line may be cut short, so a tooltip has all of it.
}

func (p *presetPanel) drawList() {
	entries := slices.Concat(p.presets.Own(), p.presets.Builtin())
	current := "the game's own"
	if active, ok := p.presets.Active(); ok {
		current = presetLabel(active)
	}
	i, picked := ui.Dropdown("preset", current, p.presets.Content().Description, func() (options []widgets.Option) {
		for _, e := range entries {
			options = append(options, widgets.Option{Label: presetLabel(e), Hint: cmp.Or(e.Path, p.presets.BuiltinContent(e).Description)})
		}
		return options
	})
	if picked {
		p.presets.Pick(entries[i])
	}
}

// news returns the status line under the list of presets, and its colour.
func (p *presetPanel) news() (string, loopcore.Color) {
	if p.presets.Err() != nil {
		return "Its last save has an error", ui.Fault
	}
	var parts []string
	color := ui.Muted
	reload, hasReloaded := p.presets.LastReload()
	if hasReloaded {
		parts = append(parts, "Reloaded at "+reload.At.Format(time.TimeOnly))
	}
	if untaken := p.settings.Untaken(); len(untaken) > 0 {
		color = ui.Notice
		parts = append(parts, "The game does not support "+strings.Join(untaken, ", "))
	}
	if len(p.differing) > 0 {
		color = ui.Notice
		parts = append(parts, "Changed: "+strings.Join(p.differing, ", "))
	}
	if len(parts) > 0 {
		return strings.Join(parts, ". "), color
	}
	if _, hasFile := p.presets.Path(); hasFile {
		return "Reloads when you save its file", color
	}
	return "A preset is a saved set of settings", color
}

func (p *presetPanel) actions() []command {
	edit := command{label: "Edit in a file", hint: "Copy this preset to your folder, and apply each save of it at once", do: p.edit}
	if path, hasFile := p.presets.Path(); hasFile {
		edit.label, edit.hint = "Copy its path", path
	}
	return []command{
		edit,
		{label: "Save as...", hint: "Save the present settings as a preset", do: p.askToSave},
		{
			label: "Revert", hint: "Go back to the preset's settings, and keep running", whyNot: unless(len(p.differing) > 0, "nothing differs"),
			do: func() { p.notices.Report(p.presets.Revert()) },
		},
	}
}

func (p *presetPanel) edit() {
	if failed := p.notices.Report(p.presets.EditCopy()); !failed {
		path, _ := p.presets.Path()
		imgui.SetClipboardText(path)
	}
}

func (p *presetPanel) askToSave() {
	active, _ := p.presets.Active()
	name := active.Name
	if p.presets.Page() != nil {
		// A saved preset has no pages. With the lesson's own name, it would hide the lesson.
		name += "-settings"
	}
	p.dialogs.askForName("Save as a preset", "It goes in "+p.presets.Dir(), name, p.presets.SaveAs)
}
