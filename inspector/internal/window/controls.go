package window

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/readable"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/scenes"
	"github.com/loopscope/loopscope/loopcore/timestep"
	"github.com/loopscope/loopscope/widgets"
)

// sliderExtras is what a control has beyond its setting's definition.
var sliderExtras = map[string]struct {
	label     string
	shortcuts []widgets.Shortcut
	// zeroIsHighest is for a limit, which 0 lifts.
	zeroIsHighest bool
}{
	"fps":         {label: "fps (drawing)", shortcuts: shortcuts("10", "10", "25", "25", "60", "60", "144", "144", "uncapped", "0"), zeroIsHighest: true},
	"step":        {label: "step (updating)", shortcuts: shortcuts("30 Hz", "1/30", "50 Hz", "1/50", "60 Hz", "1/60")},
	"slow":        {label: "slow factor", shortcuts: shortcuts("1", "1", "5", "5")},
	"refresh":     {label: "refresh", shortcuts: shortcuts("none", "0", "59.94", "59.94", "60", "60", "120", "120", "144", "144")},
	"max_updates": {zeroIsHighest: true},
}

func shortcuts(pairs ...string) (list []widgets.Shortcut) {
	for pair := range slices.Chunk(pairs, 2) {
		list = append(list, widgets.Shortcut{Label: pair[0], Text: pair[1]})
	}
	return list
}

func (a *app) settingsPanel() {
	can := a.Run.Can().Settings
	if !can.OK() {
		widgets.Paragraph("No settings: "+can.WhyNot()+".", loopcore.Muted)
	}
	a.laneBar()
	if a.Settings.Setup().Frames != nil && can.OK() && a.button(widgets.Button{Label: "Drop the file's frames", Hint: "Run on a clock again"}) {
		a.Settings.DropFrames()
	}
	a.control("fps")
	a.control("step")
	widgets.Greyed(a.disabled("step"), func() {
		widgets.Beside(widgets.TextWidth("step follows fps") + imgui.FrameHeight() + 4*widgets.Scale())
		if a.checkbox("step follows fps", "Keep step at 1 / fps, while there is a cap", a.Settings.StepFollowsFPS()) {
			a.Settings.FollowFPS(!a.Settings.StepFollowsFPS())
		}
	})
	a.control("slow")
	imgui.Separator()
	for _, key := range []string{"loop", "blend", "scene", "clock"} {
		a.control(key)
	}
	imgui.Separator()
	a.presetPanel()
	if params := a.Run.Lane().Status.Params; len(params) > 0 && a.section("Parameters", true) {
		for _, p := range params {
			a.control(lanes.ParamKey(p.Name))
		}
	}
	for _, group := range [][]string{
		{"Display", "refresh", "jitter", "seed"},
		{"Costs and hitches", "update_cost", "render_cost", "hitch", "hitch_every"},
		{"Limits", "max_frame", "max_updates"},
	} {
		if a.section(group[0], false) {
			for _, key := range group[1:] {
				a.control(key)
			}
		}
	}
}

func (a *app) section(title string, open bool) bool {
	imgui.SetNextItemOpenV(open, imgui.CondOnce)
	defer a.spot(title)
	return imgui.CollapsingHeaderTreeNodeFlags(title)
}

// disabled says why a key's control is greyed out, or returns "".
func (a *app) disabled(key string) string {
	if takes := a.Run.Source().Takes(key); !takes.OK() {
		return takes.WhyNot()
	}
	return a.Settings.Spec().Settings.Ignores(key)
}

func (a *app) edit(key, text string) {
	delete(a.refusals, key)
	if err := a.Settings.Edit(loopcore.Patch{key: text}); err != nil {
		a.refusals[key] = err.Error()
	}
}

// control draws the control for a setting or a parameter.
func (a *app) control(name string) {
	if lanes.IsParam(name) {
		a.paramControl(name)
	} else if key, err := loopcore.LookupKey(name); err == nil {
		a.settingControl(key)
	}
	if refusal := a.refusals[name]; refusal != "" {
		widgets.Paragraph(refusal, loopcore.Red)
	}
}

func (a *app) settingControl(key loopcore.Key) {
	settings := a.Settings.Spec().Settings
	text := key.Text(settings)
	switch {
	case key.Name == "scene":
		if !a.Settings.Games().Builtin {
			return
		}
		var options []widgets.Option
		for _, scene := range scenes.All() {
			options = append(options, widgets.Option{Label: scene.Name, Hint: scene.Shows})
		}
		a.choice(key.Name, key.Name, key.Help, text, options)
	case len(key.Choices) > 0:
		a.choice(key.Name, key.Name, key.Help, text, optionsOf(key.Choices))
	case key.Max == 0:
		widgets.Greyed(a.disabled(key.Name), func() {
			a.rowLabel(key.Name, key.Name, key.Help)
			if typed, done := a.field(key.Name, 110, text, ""); done {
				a.edit(key.Name, typed)
			}
		})
	default:
		a.slider(key.Name, settingSlider(key, settings))
	}
}

func optionsOf(choices []string) []widgets.Option {
	options := make([]widgets.Option, len(choices))
	for i, name := range choices {
		kind, _ := timestep.Lookup(name)
		options[i] = widgets.Option{Label: name, Hint: kind.Summary}
	}
	return options
}

func settingSlider(key loopcore.Key, settings loopcore.Settings) widgets.Slider {
	v := key.Value(settings)
	s := widgets.Slider{
		Label: cmp.Or(sliderExtras[key.Name].label, key.Name), Hint: key.Help, Shortcuts: sliderExtras[key.Name].shortcuts,
		Min: key.Min, Max: key.Max, Format: key.Format, Default: key.Text(loopcore.Defaults()),
		Value: v, Text: key.Text(settings), Shown: strings.TrimSpace(readable.Number(v) + " " + key.Unit),
	}
	if key.Zero != "" {
		s.ZeroHigh = sliderExtras[key.Name].zeroIsHighest
		s.ZeroLow = !s.ZeroHigh
		s.Min = cmp.Or(key.Min, max(key.Max/1e6, 1e-5))
	}
	switch {
	case v == 0:
		s.Shown = key.Zero
	case key.Name == "step":
		s.Shown = fmt.Sprintf("%s ms = %s Hz", readable.Number(v*1000), readable.Number(1/v))
		s.Format = func(seconds float64) string {
			return timestep.Hz(twoDigits(1 / seconds)).String()
		}
	case key.Name == "slow":
		s.Shown = fmt.Sprintf("%s s per game second", readable.Number(v))
	case key.Unit == "s" && v < 1:
		s.Shown = readable.Number(v*1000) + " ms"
	}
	if key.Whole {
		s.Format = func(v float64) string { return key.Format(math.Round(v)) }
	}
	return s
}

func twoDigits(v float64) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 2, 64), 64)
	return v
}

func (a *app) paramControl(name string) {
	params := a.Run.Lane().Status.Params
	i := slices.IndexFunc(params, func(p loopcore.Param) bool { return lanes.ParamKey(p.Name) == name })
	if i < 0 {
		return
	}
	p := params[i]
	text := cmp.Or(a.Settings.Spec().Params[name], p.Text())
	if len(p.Choices) > 0 {
		a.choice(name, p.Name, p.Help, text, optionsOf(p.Choices))
		return
	}
	v, _ := strconv.ParseFloat(text, 64)
	s := widgets.Slider{
		Label: p.Name, Hint: p.Help, Min: p.Min, Max: p.Max, Default: cmp.Or(a.Settings.DefaultParam(name), text), Value: v, Text: text,
		Shown:  strings.TrimSpace(readable.Number(v) + " " + p.Unit),
		Format: func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) },
	}
	if usual, _ := strconv.ParseFloat(s.Default, 64); p.Min == 0 && p.Max == 0 {
		s.Max = max(4*math.Abs(usual), 1)
		s.Min = min(4*usual, 0)
	} else if p.Min == 0 && p.Max > 1000 {
		s.Min, s.ZeroLow = 1, true
	}
	a.slider(name, s)
}

// slider draws a slider as described, with the typing state of the last frame.
func (a *app) slider(key string, s widgets.Slider) {
	if a.sliders[key] == nil {
		a.sliders[key] = new(widgets.Slider)
	}
	kept := a.sliders[key]
	s.Field = kept.Field
	s.Disabled = a.disabled(key)
	s.Label = s.Label + a.laneSuffix(key)
	if !a.Run.Lane().Knows(key) {
		s.Text = ""
		s.Shown = "not known"
		s.Value = s.Min
	}
	*kept = s
	if text, changed := kept.Draw(key); changed {
		a.edit(key, text)
	}
	a.spot(key)
}

// laneSuffix marks a control that changes the selected lane alone.
func (a *app) laneSuffix(key string) string {
	if len(a.Run.Lanes()) > 1 && a.Settings.IsPerLane(key) {
		return fmt.Sprintf(" [%d]", a.Run.Selected()+1)
	}
	return ""
}

// rowLabel starts a row whose control follows on the same line.
func (a *app) rowLabel(key, text, hint string) {
	left := imgui.CursorPosX()
	imgui.AlignTextToFramePadding()
	widgets.Text(text+a.laneSuffix(key), loopcore.Ink)
	widgets.Hint(hint)
	imgui.SameLine()
	imgui.SetCursorPosX(max(imgui.CursorPosX(), left+70*widgets.Scale()))
}

func (a *app) choice(key, title, hint, current string, options []widgets.Option) {
	reason := a.disabled(key)
	if !a.Run.Lane().Knows(key) {
		current = "not known"
	}
	widgets.Greyed(reason, func() {
		a.rowLabel(key, title, cmp.Or(reason, hint))
		imgui.SetNextItemWidth(-1)
		if i, ok := widgets.Choice(key, current, func() []widgets.Option { return options }); ok {
			a.edit(key, options[i].Label)
		}
		a.spot(key)
		widgets.Hint(cmp.Or(reason, hint))
	})
}

// laneBar picks the lane that the controls show, and adds and removes lanes.
func (a *app) laneBar() {
	if !a.Run.Can().Lanes.OK() {
		return
	}
	imgui.PushIDStr("lanes")
	defer imgui.PopID()
	count := len(a.Run.Lanes())
	if a.button(widgets.Button{Label: "Add lane", Hint: "Run a copy of this lane below it, to compare settings on the same modelled frames"}) {
		a.Notices.Report(a.Settings.AddLane(nil))
		a.Settings.SetOnlySelected(true)
		return
	}
	if count == 1 {
		return
	}
	for i, lane := range a.Run.Lanes() {
		if a.button(widgets.Button{Label: strconv.Itoa(i + 1), Hint: lane.Title, On: i == a.Run.Selected(), Beside: true}) {
			a.Run.Select(i)
		}
	}
	if a.button(widgets.Button{Label: "Remove", Hint: "Remove the selected lane", Beside: true}) {
		a.Settings.RemoveLane()
	}
	if a.checkbox("change this lane only", "Otherwise a setting that the lanes share changes in all of them", a.Settings.OnlySelected()) {
		a.Settings.SetOnlySelected(!a.Settings.OnlySelected())
	}
}
