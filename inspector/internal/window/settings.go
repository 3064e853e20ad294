package window

import (
	"fmt"
	"slices"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/base/glossary"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/trial"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
)

// The "Loop and scene" section starts open if the panel is at least this high. It then fits under the sliders.
const roomyHeight = 620

// settingsPanel has the three main sliders, the other settings in collapsible sections, and the preset at the bottom.
type settingsPanel struct {
	run      *session.Run
	settings *session.Settings
	notices  *session.Notices
	game     *session.Game

	controls    *controls
	preset      *presetPanel
	breakpoints *breakpointPanel
	displays    *checkOffer
}

func (p *settingsPanel) draw(r ui.Rect) {
	isRoomy := r.Height >= roomyHeight
	if p.run.Can().Settings.OK() {
		foot := r.CutBottom(presetHeight)
		ui.Panel("preset", foot, func() { p.preset.draw(foot) })
	}
	ui.Scroll("settings", r, func() {
		p.drawLaneChips()
		p.drawSliders()
		p.drawSections(isRoomy)
	})
}

func (p *settingsPanel) drawSliders() {
	if can := p.run.Can().Settings; !can.OK() {
		ui.Strong.Line("No settings", ui.Muted)
		ui.Small.Paragraph(readable.Sentence(can.WhyNot()), ui.Muted)
		ui.Space(ui.Gap)
		return
	}
	if p.settings.Setup().Frames != nil && p.run.About().RunsSetup {
		ui.Small.Paragraph("The frame times come from a file.", ui.Muted)
		if (ui.Button{Label: "Stop using the file", Kind: ui.Link}).Draw() {
			p.settings.DropFrames()
		}
		ui.Space(ui.Gap)
	}
	main := []string{"fps", "step", "slow"}
	for _, key := range main {
		p.controls.draw(key)
	}
	for _, key := range main {
		if !p.controls.applies(key) {
			p.explainMissing(key)
		}
	}
}

func (p *settingsPanel) explainMissing(key string) {
	ui.Strong.Line(session.LabelOf(key), ui.Muted)
	switch {
	case key == "step" && p.game.IsPage():
		ui.Small.Paragraph("The page sets its own step. Add one line to control it from here.", ui.Muted)
		if (ui.Button{Label: "Copy the line", Hint: trial.StepLine, Kind: ui.Link}).Draw() {
			imgui.SetClipboardText(trial.StepLine)
			p.notices.Tell("Copied. Run it in each frame, and use its step: " + trial.StepLine)
		}
	case key == "step" && p.run.About().Attached:
		ui.Small.Paragraph(`The game sets its own step. To control it from here, add a client: see "loopscope client".`, ui.Muted)
	default:
		ui.Small.Paragraph(readable.Sentence(p.settings.WhyNoControl(key)), ui.Muted)
	}
	ui.Space(ui.Gap)
}

// section draws a collapsible section of controls. It draws nothing if none of the keys applies.
func (p *settingsPanel) section(title, summary string, open bool, keys ...string) {
	if !slices.ContainsFunc(keys, p.controls.applies) || !ui.Section(title, summary, open) {
		return
	}
	for _, key := range keys {
		p.controls.draw(key)
	}
	ui.Space(ui.Gap)
}

func (p *settingsPanel) drawSections(isRoomy bool) {
	about := p.run.About()
	if p.displays.applies() && ui.Section(p.displays.title(), "", true) {
		p.displays.draw()
		p.controls.draw("refresh")
	}
	// The drag scene is about input latency, so open the Display section for it.
	isDragged := about.Builtin && lanes.TakesPointer(p.settings.Spec().Settings)
	p.section("Loop and scene", p.settings.Spec().Settings.Loop, isRoomy && about.RunsSetup && !isDragged, "loop", "blend", "scene")
	var params []string
	for _, param := range p.run.Lane().Status.Params {
		params = append(params, lanes.ParamKey(param.Name))
	}
	p.section("Parameters", "", !about.Builtin, params...)
	if !p.displays.applies() {
		p.section("Display", "", isDragged, "refresh", "sync", "queue", "clock", "jitter", "seed")
	}
	p.section("Add load and stalls", "", false, "update_cost", "render_cost", "hitch", "hitch_every")
	p.section("Limits", "", false, "max_frame", "max_updates")
	if p.breakpoints.applies() && ui.Section("Breakpoints", p.breakpoints.summary(), false) {
		p.breakpoints.draw()
		ui.Space(ui.Gap)
	}
	if p.run.Can().Lanes.OK() && ui.Section("Lanes", "to compare settings", false) {
		p.drawLaneControls()
	}
}

// drawLaneChips draws a button for each lane, to choose which lane the controls edit.
func (p *settingsPanel) drawLaneChips() {
	if len(p.run.Lanes()) == 1 {
		return
	}
	for i, lane := range p.run.Lanes() {
		chip := ui.Button{Label: fmt.Sprint("Lane ", i+1), Hint: lane.Title, Kind: ui.Chip, On: i == p.run.Selected()}
		if i > 0 {
			imgui.SameLineV(0, 0)
		}
		if chip.Draw() {
			p.run.Select(i)
		}
	}
}

func (p *settingsPanel) drawLaneControls() {
	ui.Small.Paragraph(glossary.Lane.Meaning, ui.Muted)
	if (ui.Button{Label: "Add a lane", Hint: "Run a copy of this lane below it, on the same modelled frames"}).Draw() {
		p.notices.Report(p.settings.AddLane(nil))
		p.settings.SetOnlySelected(true)
	}
	if len(p.run.Lanes()) == 1 {
		return
	}
	if (ui.Button{Label: "Remove", Hint: "Remove the selected lane", Beside: true}).Draw() {
		p.settings.RemoveLane()
	}
	if ui.Checkbox("Change this lane only", "Otherwise a setting that the lanes share changes in all of them", p.settings.OnlySelected()) {
		p.settings.SetOnlySelected(!p.settings.OnlySelected())
	}
}
