package window

import (
	"cmp"
	"slices"
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
	"github.com/loopscope/loopscope/widgets"
)

func presetLabel(e presets.Entry) string {
	if e.Path != "" {
		return e.Name + " (yours)"
	}
	return e.Name
}

func (a *app) presetPanel() {
	entries := slices.Concat(a.Presets.Own(), a.Presets.Builtin())
	active, isActive := a.Presets.Active()
	current := "the game's own"
	if isActive {
		current = presetLabel(active)
	}
	a.rowLabel("scene", "preset", "A set of settings in a file")
	imgui.SetNextItemWidth(-1)
	i, picked := widgets.Choice("preset", current, func() (options []widgets.Option) {
		for _, e := range entries {
			hint := cmp.Or(e.Path, a.Presets.BuiltinContent(e).Description)
			options = append(options, widgets.Option{Label: presetLabel(e), Hint: hint})
		}
		return options
	})
	a.spot("preset")
	widgets.Hint(a.Presets.Content().Description)
	if picked {
		a.Presets.Pick(entries[i])
	}

	edit := widgets.Button{Label: "Edit", Hint: "Copy this preset to your folder, and apply each save of it at once"}
	path, hasFile := a.Presets.Path()
	if hasFile {
		edit = widgets.Button{Label: "Copy path", Hint: "Put this preset's path on the clipboard, for your editor"}
	}
	if a.button(edit) {
		failed := a.Notices.Report(a.Presets.EditCopy())
		if !failed {
			path, hasFile = a.Presets.Path()
			imgui.SetClipboardText(path)
		}
	}
	if a.button(widgets.Button{Label: "Save as", Hint: "Save the present settings as a preset", Disabled: a.Run.Can().Settings.WhyNot(), Beside: true}) {
		name := active.Name
		if a.Presets.Page() != nil {
			// The pages are not saved, so the new preset must not hide the lesson.
			name += "-settings"
		}
		a.ask("Save as a preset", "Its name, in "+a.Presets.Dir(), "Save", name, a.Presets.SaveAs)
	}
	if len(a.differingKeys) > 0 && a.Run.Can().Settings.OK() {
		if a.button(widgets.Button{Label: "Revert", Hint: "Go back to the preset's settings, and keep running", Beside: true}) {
			a.Notices.Report(a.Presets.Revert())
		}
		widgets.Paragraph("Differs in: "+strings.Join(a.differingKeys, ", "), loopcore.Orange)
	}
	if untaken := a.Settings.Untaken(); len(untaken) > 0 && a.Run.Can().Settings.OK() {
		widgets.Paragraph("The game does not take: "+strings.Join(untaken, ", "), loopcore.Orange)
	}
	if hasFile {
		widgets.Paragraph(path, loopcore.Muted)
	}
}
