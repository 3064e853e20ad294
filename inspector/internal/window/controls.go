package window

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/scenes"
	"github.com/loopscope/loopscope/widgets"
)

// labelWidth is that of the names beside the lists, so that those line up.
const labelWidth = 62

// controls draws the control of any setting or parameter.
type controls struct {
	run      *session.Run
	settings *session.Settings

	runNumber int // What follows belongs to this run.
	fields    map[string]widgets.Field
	refusals  map[string]string // Each says why a control's last value was refused.
}

// whyNot says why a key has no control now, or returns "".
func (c *controls) whyNot(key string) string {
	if takes := c.run.Source().Takes(key); !takes.OK() {
		return takes.WhyNot()
	}
	if key == "scene" && !c.settings.Games().Builtin {
		return "the game is its own scene"
	}
	return c.settings.Spec().Settings.Ignores(key)
}

func (c *controls) applies(key string) bool { return c.whyNot(key) == "" }

func (c *controls) edit(key, text string) {
	delete(c.refusals, key)
	if key == "step" && text == followFPS {
		c.settings.FollowFPS(!c.settings.StepFollowsFPS())
	} else if err := c.settings.Edit(loopcore.Patch{key: text}); err != nil {
		c.refusals[key] = err.Error()
	}
}

// draw draws nothing for a key that does not apply.
func (c *controls) draw(name string) {
	if c.runNumber != c.run.Number() {
		c.runNumber = c.run.Number()
		c.fields = map[string]widgets.Field{}
		c.refusals = map[string]string{}
	}
	if !c.applies(name) {
		return
	}
	if lanes.IsParam(name) {
		c.drawParam(name)
	} else if key, err := loopcore.LookupKey(name); err == nil {
		c.drawSetting(key)
	}
	ui.Small.Paragraph(c.refusals[name], ui.Fault)
}

func (c *controls) drawSetting(key loopcore.Key) {
	settings := c.settings.Spec().Settings
	text := key.Text(settings)
	switch {
	case key.Name == "scene":
		var options []widgets.Option
		for _, scene := range scenes.All() {
			options = append(options, widgets.Option{Label: scene.Name, Hint: scene.Shows})
		}
		c.choice(key.Name, labelOf(key.Name), hintOf(key), text, options)
	case len(key.Choices) > 0:
		c.choice(key.Name, labelOf(key.Name), hintOf(key), text, optionsOf(key.Choices))
	case key.Max == 0:
		c.label(key.Name, labelOf(key.Name), hintOf(key))
		imgui.SetNextItemWidth(-1)
		field := c.fields[key.Name]
		typed, done := field.Draw(key.Name, text, "")
		ui.Spot(key.Name)
		c.fields[key.Name] = field
		if done {
			c.edit(key.Name, typed)
		}
	default:
		s := settingSlider(key, settings)
		if key.Name == "step" {
			s.Shortcuts[len(s.Shortcuts)-1].On = c.settings.StepFollowsFPS()
		}
		// An attached game with no modelled display is on the real one.
		if key.Name == "refresh" && c.run.About().Attached {
			s.Shortcuts[0].Label = "real"
			if s.Value == 0 {
				s.Shown = "the real one"
			}
		}
		c.slider(key.Name, s)
	}
}

func (c *controls) drawParam(name string) {
	params := c.run.Lane().Status.Params
	i := slices.IndexFunc(params, func(p loopcore.Param) bool { return lanes.ParamKey(p.Name) == name })
	if i < 0 {
		return
	}
	p := params[i]
	text := cmp.Or(c.settings.Spec().Params[name], p.Text())
	if len(p.Choices) > 0 {
		c.choice(name, p.Name, p.Help, text, optionsOf(p.Choices))
	} else {
		c.slider(name, paramSlider(p, text, c.settings.DefaultParam(name)))
	}
}

func (c *controls) slider(key string, s widgets.Slider) {
	s.Field = c.fields[key]
	s.Label += c.laneSuffix(key)
	text, changed := s.Draw(key)
	ui.Spot(key)
	c.fields[key] = s.Field
	ui.Space(ui.Gap - 2)
	if changed {
		c.edit(key, text)
	}
}

// laneSuffix marks a control that changes the selected lane alone.
func (c *controls) laneSuffix(key string) string {
	if len(c.run.Lanes()) > 1 && c.settings.IsPerLane(key) {
		return fmt.Sprintf(", lane %d", c.run.Selected()+1)
	}
	return ""
}

// label starts a row whose control follows on the same line.
func (c *controls) label(key, text, hint string) {
	text += c.laneSuffix(key)
	row := ui.Room()
	row.Height = ui.ControlHeight
	place := row.CutLeft(min(max(labelWidth, ui.Body.Width(text)+ui.Gap), row.Width/2))
	ui.Body.WriteIn(place, ui.Left, text, ui.Muted)
	ui.HintOver(place, hint)
	ui.MoveTo(row)
}

func (c *controls) choice(key, title, hint, current string, options []widgets.Option) {
	c.label(key, title, hint)
	if i, ok := ui.Dropdown(key, current, hint, func() []widgets.Option { return options }); ok {
		c.edit(key, options[i].Label)
	}
}
