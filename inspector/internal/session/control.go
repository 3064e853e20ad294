package session

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/scenes"
	"github.com/loopscope/loopscope/loopcore/timestep"
	"github.com/loopscope/loopscope/widgets/chart"
)

// Control describes the control for one setting or parameter. The window and the course's site both draw it. It is a drop-down
// list if it has Options, a slider if it has a Format, and otherwise a text box.
type Control struct {
	Label, Hint string
	Text        string // This is the value, as it would be typed.
	Options     []Option

	Caption   string // Only the fps, step and slow sliders have a Caption and a Color.
	Color     loopcore.Color
	Scale     chart.Scale
	Value     float64 // This is the position of the slider's handle, on the Scale.
	Shown     string  // This is the value with its unit.
	Default   string  // It is empty if one of the Shortcuts is the default.
	Shortcuts []Shortcut
	// Format turns a value on the Scale into text that Settings.Choose accepts.
	Format func(float64) string
}

// Option is one entry of a list.
type Option struct {
	Label string `json:"label"`
	Hint  string `json:"hint"`
}

// Shortcut is a common value of a slider.
type Shortcut struct {
	Label string `json:"label"`
	Text  string `json:"text"`
	On    bool   `json:"on"` // Draw the shortcut as selected, even if its Text differs from the slider's.
}

// WhyNoControl says why a key has no control now, or returns "".
func (s *Settings) WhyNoControl(key string) string {
	if takes := s.run.Source().Takes(key); !takes.OK() {
		return takes.WhyNot()
	}
	if key == "scene" && !s.Games().Builtin {
		return "only the built-in games have scenes"
	}
	return s.Spec().Settings.Ignores(key)
}

// Control describes the control for a key. ok is false if the key does not apply to the current game and settings.
func (s *Settings) Control(name string) (c Control, ok bool) {
	if s.WhyNoControl(name) != "" {
		return c, false
	}
	if lanes.IsParam(name) {
		c, ok = s.paramControl(name)
	} else if key, err := loopcore.LookupKey(name); err == nil {
		c, ok = s.settingControl(key), true
	}
	if len(s.run.Lanes()) > 1 && s.IsPerLane(name) {
		c.Label += fmt.Sprintf(", lane %d", s.run.Selected()+1)
	}
	return c, ok
}

// Choose applies the text that the user picked or typed in a key's control.
func (s *Settings) Choose(key, text string) error {
	if key == "step" && text == followFPS {
		s.FollowFPS(!s.StepFollowsFPS())
		return nil
	}
	return s.Edit(loopcore.Patch{key: text})
}

func (s *Settings) settingControl(key loopcore.Key) Control {
	settings := s.Spec().Settings
	c := Control{Label: LabelOf(key.Name), Hint: key.Help, Text: key.Text(settings), Options: optionsOf(key.Choices)}
	if key.Max > 0 {
		c.makeSlider(key, key.Value(settings))
	}
	switch {
	case key.Name == "loop":
		for i, option := range c.Options {
			kind, _ := timestep.Lookup(option.Label)
			c.Options[i].Hint = kind.Summary
		}
	case key.Name == "scene":
		for _, scene := range scenes.All() {
			c.Options = append(c.Options, Option{Label: scene.Name, Hint: scene.Shows})
		}
	case key.Name == "step":
		c.Shortcuts[len(c.Shortcuts)-1].On = s.StepFollowsFPS()
	case key.Name == "refresh" && s.run.About().Attached:
		// An attached game with no modelled display is on the real one.
		c.Shortcuts[0].Label = "real"
		if c.Value == 0 {
			c.Shown = "your monitor"
		}
	}
	return c
}

func (s *Settings) paramControl(name string) (Control, bool) {
	params := s.run.Lane().Status.Params
	i := slices.IndexFunc(params, func(p loopcore.Param) bool { return lanes.ParamKey(p.Name) == name })
	if i < 0 {
		return Control{}, false
	}
	p := params[i]
	c := Control{Label: p.Name, Hint: p.Help, Text: cmp.Or(s.Spec().Params[name], p.Text()), Options: optionsOf(p.Choices)}
	if c.Options == nil {
		c.makeParamSlider(p, s.defaultParam(name))
	}
	return c, true
}

func optionsOf(choices []string) (options []Option) {
	for _, name := range choices {
		options = append(options, Option{Label: name})
	}
	return options
}
