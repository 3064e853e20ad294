package ui

import (
	"cmp"
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

// Kind is how much a button stands out, and so what it is for.
type Kind int

// The kinds of button.
const (
	Plain   Kind = iota // It is outlined, for an action.
	Primary             // It is filled, for the one action that a panel leads to.
	Quiet               // It has no outline, for a button in a group.
	Chip                // It is small and round, for one of a few choices.
	Link                // It is only text, like a hyperlink.
)

// Button is something to click. Its name is its ID, so two in one scope must differ.
type Button struct {
	Label     string
	Name      string // If set, this is the ID. Use it when the label is empty or changes.
	Hint      string
	Kind      Kind
	Icon      Icon
	IconColor loopcore.Color
	On        bool // A chip is drawn as chosen.
	Beside    bool // The button goes on the same line as the previous item, if it fits.
}

func (b Button) text() Type {
	switch b.Kind {
	case Chip:
		return Small
	case Primary:
		return Strong
	default:
		return Body
	}
}

func (b Button) contentWidth() float64 {
	width := b.text().Width(b.Label)
	if b.Icon != NoIcon {
		width += IconSize
		if b.Label != "" {
			width += Gap
		}
	}
	return width
}

// Width returns the width that the button needs.
func (b Button) Width() float64 {
	switch b.Kind {
	case Link:
		return b.contentWidth()
	case Chip, Quiet:
		return b.contentWidth() + 2*Gap
	default:
		return b.contentWidth() + 2*Pad
	}
}

// Draw draws the button after the previous item, and reports whether it was clicked.
func (b Button) Draw() bool {
	if b.Beside {
		widgets.Beside(float32(b.Width() * scale()))
	}
	return b.drawAtWidth(min(b.Width(), Room().Width))
}

// DrawWhole is like Draw, but never narrows the button. Use it in a menu, which grows to fit its content.
func (b Button) DrawWhole() bool { return b.drawAtWidth(b.Width()) }

func (b Button) drawAtWidth(width float64) bool {
	r := Room()
	r.Width = width
	r.Height = ControlHeight
	if b.Kind == Chip || b.Kind == Link {
		r.Height = RowHeight
	}
	return b.DrawIn(r)
}

// DrawIn draws the button to fill r, and reports whether it was clicked.
func (b Button) DrawIn(r Rect) bool {
	clicked, hovered := Clickable(cmp.Or(b.Name, b.Label), r)
	widgets.Hint(b.Hint)
	ink := b.paintBack(r, hovered)
	content := r.Inset(max(r.Width-b.contentWidth(), 0)/2, 0)
	if b.Icon != NoIcon {
		b.Icon.Draw(content.CutLeft(IconSize), cmp.Or(b.IconColor, ink))
		content.CutLeft(Gap)
	}
	content.Width++ // Rounding must not cut the label.
	b.text().WriteIn(content, Left, b.Label, ink)
	return clicked
}

// paintBack paints the button's background, and returns the colour for its label and icon.
func (b Button) paintBack(r Rect, hovered bool) loopcore.Color {
	radius := float64(ControlRadius)
	ink := Ink
	switch b.Kind {
	case Primary:
		Fill(r, Accent, radius)
		ink = Card
	case Plain:
		Outline(r, Muted.Fade(0.5), radius)
	case Chip:
		radius = r.Height / 2
		ink = Muted
		if b.On {
			Fill(r, Accent.Fade(chosenTint), radius)
			ink = Accent
		}
	case Link:
		if hovered {
			imgui.SetMouseCursor(imgui.MouseCursorHand)
			return Ink
		}
		return Accent
	case Quiet:
	}
	if hovered {
		Fill(r, Ink.Fade(hoverTint), radius)
	}
	return ink
}

// Clickable adds an invisible button that covers r. It becomes imgui's last item, so a following Hint applies to it.
func Clickable(name string, r Rect) (clicked, hovered bool) {
	MoveTo(r)
	clicked = imgui.InvisibleButton(strings.ReplaceAll(printable(name), "#", "+")+"##", r.Size())
	Spot(name)
	return clicked, imgui.IsItemHovered()
}

// Checkbox draws a checkbox, and reports whether it was clicked.
func Checkbox(label, hint string, on bool) (toggled bool) {
	const side = 16
	r := Room()
	r.Height = RowHeight
	toggled, hovered := Clickable(label, r)
	widgets.Hint(hint)
	box := r.CutLeft(side).Centered(side)
	r.CutLeft(Gap)
	switch {
	case on:
		Fill(box, Accent, Tight)
		Tick.Draw(box, Card)
	case hovered:
		Outline(box, Ink, Tight)
	default:
		Outline(box, Muted, Tight)
	}
	Body.WriteIn(r, Left, label, Ink)
	return toggled
}

// PillWidth is the room that a Pill needs.
func PillWidth(text string) float64 { return Strong.Width(text) + IconSize + Tight + Gap + Pad + 1 }

// Pill draws a rounded, coloured label with an icon. It is for a state that the user must notice.
func Pill(r Rect, icon Icon, text string, color loopcore.Color) {
	r.Width = min(r.Width, PillWidth(text))
	Fill(r, color.Fade(chosenTint), r.Height/2)
	r.CutLeft(Gap)
	icon.Draw(r.CutLeft(IconSize), color)
	r.CutLeft(Tight)
	r.CutRight(Pad)
	Strong.WriteIn(r, Left, text, color)
}

// Progress draws a progress bar. share runs from 0 to 1.
func Progress(share float64) {
	const thickness = 6
	r := Reserve(Wide).Centered(thickness)
	Fill(r, Line, thickness/2)
	Fill(r.CutLeft(r.Width*share), Accent, thickness/2)
}

// Scrubber draws a seek bar with its handle at share, from 0 to 1. While the user holds the bar, it returns the pointer's
// position on the same scale.
func Scrubber(name string, r Rect, share float64) (heldAt float64, isHeld bool) {
	const thickness, grip = 4, 12
	Clickable(name, r)
	track := r.Inset(grip/2, 0).Centered(thickness)
	Fill(track, Line, thickness/2)
	Fill(Rect{track.X, track.Y, track.Width * share, thickness}, Accent, thickness/2)
	Fill(Rect{r.X + track.Width*share, r.Y, grip, r.Height}.Centered(grip), Accent, grip/2)
	x := float64(imgui.MousePos().X) / scale()
	return min(max((x-track.X)/max(track.Width, 1), 0), 1), imgui.IsItemActive()
}
