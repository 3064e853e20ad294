package inspector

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
	return cmp.Or(e.Name, "the game's own")
}

func (a *app) presetPanel() {
	entries := slices.Concat(a.Entries, a.Builtin())
	a.rowLabel("scene", "preset", "A set of settings in a file")
	imgui.SetNextItemWidth(-1)
	i, picked := widgets.Choice("preset", presetLabel(a.Entry), func() (options []widgets.Option) {
		for _, e := range entries {
			options = append(options, widgets.Option{Label: presetLabel(e), Hint: cmp.Or(e.Path, a.About(e))})
		}
		return options
	})
	a.spot("preset")
	widgets.Hint(a.Preset.Description)
	if picked {
		a.Pick(entries[i])
	}

	edit := widgets.Button{Label: "Edit", Hint: "Copy this preset to your folder, and apply each save of it at once"}
	if a.Entry.Path != "" {
		edit = widgets.Button{Label: "Copy path", Hint: "Put this preset's path on the clipboard, for your editor"}
	}
	if a.button(edit) && !a.Report(a.EditCopy()) {
		imgui.SetClipboardText(a.Entry.Path)
	}
	if a.button(widgets.Button{Label: "Save as", Hint: "Save the present settings as a preset", Disabled: a.Source.Can().Settings, Beside: true}) {
		name := a.Entry.Name
		if a.CurrentPage() != nil { // the pages are not saved, so this must not hide the lesson
			name += "-settings"
		}
		a.ask("Save as a preset", "Its name, in "+a.Options.PresetDir, "Save", name, a.SaveAs)
	}
	if len(a.differs) > 0 && a.Source.Can().Settings == "" {
		if a.button(widgets.Button{Label: "Revert", Hint: "Go back to the preset's settings, and keep running", Beside: true}) {
			a.Report(a.Revert())
		}
		widgets.Paragraph("Differs in: "+strings.Join(a.differs, ", "), loopcore.Orange)
	}
	if a.Entry.Path != "" {
		widgets.Paragraph(a.Entry.Path, loopcore.Muted)
	}
}
