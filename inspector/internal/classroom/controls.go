package classroom

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/site/catalog"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/loopcore"
)

// Control is the widget for one setting. It is a list if it has Options. Otherwise it is a text box, which may have
// a slider.
type Control struct {
	Key     string `json:"key"`
	Label   string `json:"label"`
	Hint    string `json:"hint"`
	Text    string `json:"text"`
	Refusal string `json:"refusal"`
	// IsFolded puts the control under "More settings" in the sandbox.
	IsFolded bool             `json:"isFolded"`
	Options  []session.Option `json:"options"`

	IsSlider  bool               `json:"isSlider"`
	Caption   string             `json:"caption"`
	Color     string             `json:"color"` // The name of a theme colour.
	Place     float64            `json:"place"` // The slider's position, from 0 to 1.
	Shown     string             `json:"shown"` // The text in the box. Unit is shown beside it.
	Unit      string             `json:"unit"`
	Shortcuts []session.Shortcut `json:"shortcuts"`
}

var colorNames = map[loopcore.Color]string{loopcore.Orange: "orange", loopcore.Purple: "purple"}

func (c *Classroom) controls() []Control {
	named := c.page().Controls
	keys := slices.Clone(named)
	if c.visit.lesson.name == catalog.Sandbox {
		for _, param := range c.core.Run.Lane().Status.Params {
			keys = append(keys, lanes.ParamKey(param.Name))
		}
		for _, key := range loopcore.Keys() {
			if !slices.Contains(keys, key.Name) {
				keys = append(keys, key.Name)
			}
		}
	}
	all := []Control{}
	for _, key := range keys {
		if control, ok := c.core.Settings.Control(key); ok && key != "clock" {
			all = append(all, c.describe(key, control, !slices.Contains(named, key)))
		}
	}
	return all
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return err == nil
}

// splitUnit splits "16 ms" into "16" and "ms". It does not split words such as "no cap".
func splitUnit(shown string) (value, unit string) {
	if number, unit, _ := strings.Cut(shown, " "); isNumber(number) {
		return number, unit
	}
	return shown, ""
}

func (c *Classroom) describe(key string, control session.Control, isFolded bool) Control {
	if key == "scene" {
		control.Options = slices.DeleteFunc(control.Options, func(o session.Option) bool {
			return lanes.OnlyCostMatters(loopcore.Settings{Scene: o.Label})
		})
	}
	// The step's last shortcut makes it follow the fps cap. Drop that shortcut if there is no cap.
	if key == "step" && c.core.Settings.Spec().Settings.FPS == 0 {
		control.Shortcuts = control.Shortcuts[:len(control.Shortcuts)-1]
	}
	// A lesson explains its own controls, in plainer words than a setting's help.
	if c.visit.lesson.name != catalog.Sandbox {
		control.Hint = ""
	}
	described := Control{
		Key: key, Label: control.Label, Hint: control.Hint, Text: control.Text, Refusal: c.visit.refusals[key], IsFolded: isFolded,
		Options: control.Options, IsSlider: control.Format != nil, Caption: control.Caption, Color: cmp.Or(colorNames[control.Color], "blue"),
		Shortcuts: control.Shortcuts,
	}
	described.Shown, described.Unit = splitUnit(cmp.Or(control.Shown, control.Text))
	if described.IsSlider {
		described.Place = control.Scale.Place(control.Value)
	}
	return described
}
