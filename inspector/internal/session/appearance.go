package session

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/timestep"
	"github.com/loopscope/loopscope/widgets/chart"
)

// appearance holds the label, colour and shortcuts of a setting's control. The setting itself is defined in loopcore.
type appearance struct {
	label, caption string
	color          loopcore.Color
	shortcuts      []Shortcut
	zeroIsHighest  bool // The setting is a limit, and 0 means unlimited. So 0 goes at the slider's high end.
}

// followFPS is a shortcut on the step's slider. It sets no value, but toggles the rule that keeps step at 1 / fps.
const followFPS = "match fps"

// The three main sliders match the graphs' colours: blue for rendering, orange for updates and purple for game time.
var appearances = map[string]appearance{
	"fps": {
		label: "Frame rate", caption: "How often the game is drawn", color: loopcore.Blue, zeroIsHighest: true,
		shortcuts: shortcuts("10", "10", "25", "25", "60", "60", "144", "144", "no cap", "0"),
	},
	"step": {
		label: "Step size", caption: "Game time in one update", color: loopcore.Orange,
		shortcuts: shortcuts("30", "1/30", "50", "1/50", "60", "1/60", "120", "1/120", followFPS, followFPS),
	},
	"slow": {
		label: "Slow factor", caption: "Real seconds per game second", color: loopcore.Purple,
		shortcuts: shortcuts("1", "1", "2", "2", "5", "5", "20", "20"),
	},
	"refresh":     {label: "Display rate", shortcuts: shortcuts("none", "0", "59.94", "59.94", "60", "60", "120", "120", "144", "144")},
	"sync":        {label: "Sync"},
	"queue":       {label: "Frames in the queue", shortcuts: shortcuts("none", "0", "1", "1", "2", "2", "3", "3")},
	"loop":        {label: "Loop"},
	"blend":       {label: "Blend"},
	"scene":       {label: "Scene"},
	"clock":       {label: "Clock"},
	"jitter":      {label: "Clock jitter"},
	"seed":        {label: "Seed"},
	"update_cost": {label: "Update cost"},
	"render_cost": {label: "Render cost"},
	"hitch":       {label: "Stall length"},
	"hitch_every": {label: "Stall every"},
	"max_frame":   {label: "Max frame time"},
	"max_updates": {label: "Max updates", zeroIsHighest: true},
}

func shortcuts(pairs ...string) (list []Shortcut) {
	for pair := range slices.Chunk(pairs, 2) {
		list = append(list, Shortcut{Label: pair[0], Text: pair[1]})
	}
	return list
}

// LabelOf names a setting's control.
func LabelOf(key string) string { return cmp.Or(appearances[key].label, key) }

func (c *Control) makeSlider(key loopcore.Key, v float64) {
	look := appearances[key.Name]
	c.Caption = look.caption
	c.Color = look.color
	c.Shortcuts = slices.Clone(look.shortcuts)
	c.Scale = chart.Scale{Min: key.Min, Max: key.Max}
	c.Format = key.Format
	c.Value = v
	c.Shown = strings.TrimSpace(readable.Number(v) + " " + key.Unit)
	if look.shortcuts == nil {
		c.Default = key.Text(loopcore.Defaults())
	}
	if key.Zero != "" {
		c.Scale.ZeroHigh = look.zeroIsHighest
		c.Scale.ZeroLow = !look.zeroIsHighest
		c.Scale.Min = cmp.Or(key.Min, max(key.Max/1e6, 1e-5))
	}
	switch {
	case v == 0 && key.Name == "fps":
		c.Shown = "no cap"
	case v == 0:
		c.Shown = key.Zero
	case key.Name == "step":
		c.Shown = readable.Number(1/v) + " Hz"
		c.Caption += ": " + readable.Rounded(v*1000, 2) + " ms"
		// The step is stored in seconds, but its slider is in Hz, like its text box and shortcuts.
		c.Scale = chart.Scale{Min: 1 / key.Max, Max: 1 / key.Min}
		c.Value = 1 / v
		c.Format = func(rate float64) string { return timestep.Hz(rate).String() }
	case key.Name == "slow":
		c.Shown = readable.Number(v)
	case key.Unit == "s" && v < 1:
		c.Shown = readable.Number(v*1000) + " ms"
	}
	if key.Whole {
		c.Format = func(v float64) string { return key.Format(math.Round(v)) }
	}
}

func (c *Control) makeParamSlider(p loopcore.Param, usualText string) {
	c.Value, _ = strconv.ParseFloat(c.Text, 64)
	c.Scale = chart.Scale{Min: p.Min, Max: p.Max}
	c.Default = cmp.Or(usualText, c.Text)
	c.Shown = strings.TrimSpace(readable.Number(c.Value) + " " + p.Unit)
	c.Format = func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }
	// A range from 0 to more than this gets a logarithmic slider. On a linear slider, small values could not be picked.
	const widestLinear = 1000
	if usual, _ := strconv.ParseFloat(c.Default, 64); p.Min == 0 && p.Max == 0 {
		c.Scale = chart.Scale{Min: min(4*usual, 0), Max: max(4*math.Abs(usual), 1)}
	} else if p.Min == 0 && p.Max > widestLinear {
		c.Scale = chart.Scale{Min: 1, Max: p.Max, ZeroLow: true}
	}
}
