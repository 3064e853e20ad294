package widgets

import (
	"cmp"
	"math"
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets/chart"
)

// A slider's sizes, in px.
const (
	leastBoxWidth  = 76
	gripRadius     = 8
	trackThickness = 4
	chipHeight     = 22
	chipPadding    = 6
	sliderRowGap   = 2
	// smallText is the font size of the caption and the shortcuts, as a fraction of the normal size.
	smallText = 0.875
)

// Shortcut is a common value of a Slider, one click away.
type Shortcut struct {
	Label string
	Text  string
	On    bool // Draw the shortcut as selected, even if its Text differs from the slider's.
}

// Slider is a slider with a text box, a reset button, and shortcuts to common values. Values go in and out as text, so that an
// exact value such as "1/60" stays exact.
type Slider struct {
	Label    string
	Hint     string
	Disabled string // why it is greyed out, if it is

	Caption string         // a line under the label, or ""
	Color   loopcore.Color // the handle's colour; 0 means blue
	Font    *imgui.Font    // the label's font; nil means the current font

	// The track is logarithmic if Min is above 0, and otherwise linear.
	Min, Max float64
	// ZeroLow and ZeroHigh add a notch for 0 at that end of the track.
	ZeroLow, ZeroHigh bool
	// Format turns a dragged value into text. The value is already rounded to two or three significant digits.
	Format    func(float64) string
	Default   string
	Shortcuts []Shortcut

	Value float64 // the position of the handle
	Text  string  // the value, as it would be typed
	Shown string  // the value with its unit, shown in the box unless the user is typing

	Field Field // state; keep it from frame to frame
}

// Draw returns the text of a new value, if the user gave one.
func (s *Slider) Draw(id string) (text string, changed bool) {
	offer := func(t string, ok bool) {
		if ok && t != s.Text {
			text, changed = t, true
		}
	}
	imgui.PushIDStr(id)
	defer imgui.PopID()
	imgui.BeginGroup()
	defer imgui.EndGroup()
	imgui.PushStyleVarVec2(imgui.StyleVarItemSpacing, imgui.Vec2{X: sliderRowGap * Scale(), Y: sliderRowGap * Scale()})
	defer imgui.PopStyleVar()
	Greyed(s.Disabled, func() {
		offer(s.drawHeading())
		if s.Caption != "" {
			pushSmallFont()
			Paragraph(s.Caption, loopcore.Muted)
			imgui.PopFont()
			Hint(s.hint())
		}
		offer(s.drawTrack())
		for i, shortcut := range s.Shortcuts {
			offer(shortcut.Text, s.chip(shortcut.Label, shortcut.On || shortcut.Text == s.Text, i > 0))
		}
	})
	return text, changed
}

func (s *Slider) hint() string { return cmp.Or(s.Disabled, s.Hint) }

func (s *Slider) color() loopcore.Color {
	if s.Disabled != "" {
		return loopcore.Muted
	}
	return cmp.Or(s.Color, loopcore.Blue)
}

func pushSmallFont() {
	imgui.PushFont(imgui.CurrentFont(), imgui.CurrentStyle().FontSizeBase()*smallText)
}

// drawHeading draws the label and the text box. If the value is not the default, it draws a reset button between them.
func (s *Slider) drawHeading() (text string, changed bool) {
	start := imgui.CursorScreenPos()
	width := imgui.ContentRegionAvail().X
	padding := imgui.CurrentStyle().FramePadding().X
	boxWidth := min(max(leastBoxWidth*Scale(), TextWidth(s.Shown)+2*padding), width/2)
	boxLeft := start.X + width - boxWidth

	imgui.PushClipRect(start, imgui.Vec2{X: boxLeft - padding, Y: start.Y + imgui.FrameHeight()}, true)
	imgui.PushFont(cmp.Or(s.Font, imgui.CurrentFont()), 0)
	imgui.AlignTextToFramePadding()
	Text(s.Label, loopcore.Ink)
	imgui.PopFont()
	imgui.PopClipRect()
	Hint(s.hint())

	resetLeft := boxLeft - TextWidth("reset")*smallText - (2*chipPadding+sliderRowGap)*Scale()
	if s.Default != "" && s.Default != s.Text && resetLeft > imgui.ItemRectMax().X {
		imgui.SetCursorScreenPos(imgui.Vec2{X: resetLeft, Y: start.Y + (imgui.FrameHeight()-chipHeight*Scale())/2})
		if s.chip("reset", false, false) {
			text, changed = s.Default, true
		}
	}

	imgui.SetCursorScreenPos(imgui.Vec2{X: boxLeft, Y: start.Y})
	imgui.SetNextItemWidth(max(boxWidth, 1))
	showsUnits := !s.Field.typing && s.Shown != ""
	if showsUnits {
		imgui.PushStyleColorU32(imgui.ColText, 0)
	}
	if typed, done := s.Field.Draw("typed", s.Text, ""); done {
		text, changed = typed, true
	}
	if showsUnits {
		imgui.PopStyleColor()
		writeOver(s.Shown, 1)
	}
	Hint(cmp.Or(s.Disabled, "Click to type an exact value, and press Enter"))
	return text, changed
}

func (s *Slider) drawTrack() (text string, changed bool) {
	radius := gripRadius * Scale()
	imgui.InvisibleButton("##track", imgui.Vec2{X: max(imgui.ContentRegionAvail().X, 1), Y: 2*radius + sliderRowGap*Scale()})
	lo, hi := imgui.ItemRectMin(), imgui.ItemRectMax()
	length := max(hi.X-lo.X-2*radius, 1)
	place := float32(s.scale().Place(s.Value))
	if !imgui.IsItemActive() {
		Hint(s.hint())
	} else if imgui.IsMouseDown(imgui.MouseButtonLeft) {
		pointed := min(max((imgui.MousePos().X-lo.X-radius)/length, 0), 1)
		// A click on the handle without a drag must not change the value, or an exact value would be rounded.
		isOnGrip := math.Abs(float64((pointed-place)*length)) <= float64(radius)
		if imgui.IsMouseDragging(imgui.MouseButtonLeft) || imgui.IsItemActivated() && !isOnGrip {
			place = pointed
			text, changed = s.Format(s.scale().Value(float64(place))), true
		}
	}
	grip := imgui.Vec2{X: lo.X + radius + place*length, Y: (lo.Y + hi.Y) / 2}
	half := trackThickness * Scale() / 2
	list := imgui.WindowDrawList()
	start := imgui.Vec2{X: lo.X, Y: grip.Y - half}
	list.AddRectFilledV(start, imgui.Vec2{X: hi.X, Y: grip.Y + half}, Packed(loopcore.Faint), half, 0)
	list.AddRectFilledV(start, imgui.Vec2{X: grip.X, Y: grip.Y + half}, Packed(s.color()), half, 0)
	list.AddCircleFilled(grip, radius, Packed(s.color()))
	return text, changed
}

// chip is a small, round button.
func (s *Slider) chip(label string, on, beside bool) (clicked bool) {
	scale := Scale()
	pushSmallFont()
	size := imgui.Vec2{X: max(TextWidth(label)+2*chipPadding*scale, chipHeight*scale), Y: chipHeight * scale}
	if beside {
		Beside(size.X)
	}
	imgui.PushIDStr(strings.ReplaceAll(label, "#", "+"))
	clicked = imgui.InvisibleButton("##chip", size)
	imgui.PopID()
	lo := imgui.ItemRectMin()
	ink, fill := loopcore.Muted, loopcore.Ink.Fade(0)
	if on {
		ink, fill = s.color(), s.color().Fade(0.18)
	} else if imgui.IsItemHovered() {
		ink, fill = loopcore.Ink, loopcore.Ink.Fade(0.08)
	}
	list := imgui.WindowDrawList()
	list.AddRectFilledV(lo, lo.Add(size), Packed(fill), size.Y/2, 0)
	list.AddTextVec2(lo.Add(size.Sub(imgui.Vec2{X: TextWidth(label), Y: imgui.FontSize()}).Mul(0.5)), Packed(ink), printable(label))
	imgui.PopFont()
	return clicked
}

func (s *Slider) scale() chart.Scale {
	return chart.Scale{Min: s.Min, Max: s.Max, ZeroLow: s.ZeroLow, ZeroHigh: s.ZeroHigh}
}
