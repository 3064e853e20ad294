package widgets

import (
	"cmp"
	"math"
	"strconv"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/loopcore"
)

// zeroNotch is the share of a slider's track that stands for 0.
const zeroNotch = 0.05

// Shortcut is a common value of a Slider, one click away.
type Shortcut struct {
	Label string
	Text  string
}

// Slider is a track with a box to type in, a reset, and common values. Values
// go in and out as text, so that an exact one such as "1/60" stays exact.
type Slider struct {
	Label    string
	Hint     string
	Disabled string // why it is greyed out, if it is

	// The track is logarithmic if Min is above 0, and otherwise linear.
	Min, Max float64
	// ZeroLow and ZeroHigh add a notch for 0 at that end of the track.
	ZeroLow, ZeroHigh bool
	// Format spells a dragged value, which has two or three significant digits.
	Format    func(float64) string
	Default   string
	Shortcuts []Shortcut

	Value float64 // where the grip stands
	Text  string  // the value, as it would be typed
	Shown string  // the value with its units, on the track

	Field Field // state; keep it from frame to frame
}

// Draw returns the text of a new value, if the user gave one.
func (s *Slider) Draw(id string) (text string, changed bool) {
	offer := func(t string, ok bool) {
		if ok && t != s.Text {
			text, changed = t, true
		}
	}
	hint := cmp.Or(s.Disabled, s.Hint)
	imgui.PushIDStr(id)
	defer imgui.PopID()
	imgui.BeginGroup()
	defer imgui.EndGroup()
	Greyed(s.Disabled, func() {
		left := imgui.CursorScreenPos().X
		width := imgui.ContentRegionAvail().X
		boxWidth := 62 * Scale()
		boxAndReset := boxWidth + TextWidth("reset") + 18*Scale()
		imgui.AlignTextToFramePadding()
		Text(s.Label, loopcore.Ink)
		Hint(hint)
		Beside(boxAndReset)
		imgui.SetCursorScreenPos(imgui.Vec2{X: left + max(width-boxAndReset, 0), Y: imgui.CursorScreenPos().Y})
		imgui.SetNextItemWidth(boxWidth)
		offer(s.Field.Draw("typed", s.Text, ""))
		Hint(cmp.Or(s.Disabled, "Type an exact value, and press Enter"))
		imgui.SameLine()
		reset := Button{Label: "reset", Hint: "Back to " + s.Default}
		offer(s.Default, reset.Draw())

		place := float32(s.place(s.Value))
		imgui.SetNextItemWidth(max(width, 1))
		if imgui.SliderFloatV("##track", &place, 0, 1, "", imgui.SliderFlagsNoInput|imgui.SliderFlagsNoRoundToFormat) {
			offer(s.Format(s.value(float64(place))), true)
		}
		align := float32(0)
		if place < 0.5 { // away from the grip
			align = 1
		}
		writeOver(s.Shown, align)
		if !imgui.IsItemActive() {
			Hint(hint)
		}
		for i, shortcut := range s.Shortcuts {
			button := Button{Label: shortcut.Label, Hint: hint, On: shortcut.Text == s.Text, Beside: i > 0}
			offer(shortcut.Text, button.Draw())
		}
	})
	return text, changed
}

// ends returns the part of the track that runs from Min to Max.
func (s *Slider) ends() (from, to float64) {
	from, to = 0, 1
	if s.ZeroLow {
		from = zeroNotch
	}
	if s.ZeroHigh {
		to = 1 - zeroNotch
	}
	return from, to
}

// place returns where a value lies on the track, from 0 to 1.
func (s *Slider) place(v float64) float64 {
	switch {
	case v == 0 && s.ZeroHigh:
		return 1
	case v == 0 && s.ZeroLow:
		return 0
	}
	share := (v - s.Min) / (s.Max - s.Min)
	if s.Min > 0 {
		share = math.Log(max(v, s.Min)/s.Min) / math.Log(s.Max/s.Min)
	}
	if !(share > 0) { // true for NaN too
		share = 0
	}
	from, to := s.ends()
	return from + min(share, 1)*(to-from)
}

// value is the inverse of place, rounded to a few significant digits.
func (s *Slider) value(place float64) float64 {
	inLowNotch := s.ZeroLow && place < zeroNotch/2
	inHighNotch := s.ZeroHigh && place > 1-zeroNotch/2
	if inLowNotch || inHighNotch {
		return 0
	}
	from, to := s.ends()
	share := min(max((place-from)/(to-from), 0), 1)
	v := s.Min + share*(s.Max-s.Min)
	digits := 3
	if s.Min > 0 {
		v = s.Min * math.Pow(s.Max/s.Min, share)
		digits = 2
	}
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	return min(max(v, s.Min), s.Max)
}
