package window

import (
	"fmt"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/widgets"
)

// labelWidth is the width of the labels beside drop-down lists. A shared width lines the lists up.
const labelWidth = 62

// controls draws the control of any setting or parameter.
type controls struct {
	run      *session.Run
	settings *session.Settings

	runNumber int // The maps below are reset when Run.Number differs from this.
	fields    map[string]widgets.Field
	refusals  map[string]string // For each key, this holds the error from the last value that was rejected.
}

func (c *controls) applies(key string) bool { return c.settings.WhyNoControl(key) == "" }

func (c *controls) edit(key, text string) {
	delete(c.refusals, key)
	if err := c.settings.Choose(key, text); err != nil {
		c.refusals[key] = err.Error()
	}
}

// draw draws the control for a key, or nothing if the key does not apply.
func (c *controls) draw(key string) {
	if c.runNumber != c.run.Number() {
		c.runNumber = c.run.Number()
		c.fields = map[string]widgets.Field{}
		c.refusals = map[string]string{}
	}
	control, ok := c.settings.Control(key)
	if !ok {
		return
	}
	if !lanes.IsParam(key) {
		control.Hint += fmt.Sprintf(".\nA preset file sets this with the key %q.", key)
	}
	switch {
	case control.Options != nil:
		c.drawList(key, control)
	case control.Format != nil:
		c.drawSlider(key, control)
	default:
		c.drawBox(key, control)
	}
	ui.Small.Paragraph(c.refusals[key], ui.Fault)
}

func (c *controls) drawBox(key string, control session.Control) {
	drawLabel(control)
	imgui.SetNextItemWidth(-1)
	field := c.fields[key]
	typed, done := field.Draw(key, control.Text, "")
	ui.Spot(key)
	c.fields[key] = field
	if done {
		c.edit(key, typed)
	}
}

func (c *controls) drawSlider(key string, control session.Control) {
	scale := control.Scale
	s := widgets.Slider{
		Label: control.Label, Hint: control.Hint, Caption: control.Caption, Color: control.Color,
		Min: scale.Min, Max: scale.Max, ZeroLow: scale.ZeroLow, ZeroHigh: scale.ZeroHigh, Format: control.Format,
		Default: control.Default, Value: control.Value, Text: control.Text, Shown: control.Shown, Field: c.fields[key],
	}
	for _, shortcut := range control.Shortcuts {
		s.Shortcuts = append(s.Shortcuts, widgets.Shortcut(shortcut))
	}
	if control.Caption != "" {
		s.Font = ui.Strong.Font()
	}
	text, changed := s.Draw(key)
	ui.Spot(key)
	c.fields[key] = s.Field
	ui.Space(ui.Gap - 2)
	if changed {
		c.edit(key, text)
	}
}

// drawLabel starts a row whose control follows on the same line.
func drawLabel(control session.Control) {
	row := ui.Room()
	row.Height = ui.ControlHeight
	place := row.CutLeft(min(max(labelWidth, ui.Body.Width(control.Label)+ui.Gap), row.Width/2))
	ui.Body.WriteIn(place, ui.Left, control.Label, ui.Muted)
	ui.HintOver(place, control.Hint)
	ui.MoveTo(row)
}

func (c *controls) drawList(key string, control session.Control) {
	drawLabel(control)
	options := func() (all []widgets.Option) {
		for _, option := range control.Options {
			all = append(all, widgets.Option{Label: option.Label, Hint: option.Hint})
		}
		return all
	}
	if i, ok := ui.Dropdown(key, control.Text, control.Hint, options); ok {
		c.edit(key, control.Options[i].Label)
	}
}
