package ui

import (
	"slices"
	"strconv"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/widgets"
)

// Tab is a panel that shares its place with others.
type Tab struct {
	Name, Hint string
	Count      int // This number of problems is shown in a badge beside the name, unless it is 0.
	Draw       func(Rect)
}

const countWidth = 18

func (t Tab) width(gap float64) float64 {
	width := Strong.Width(t.Name) + gap
	if t.Count > 0 {
		width += countWidth + Tight
	}
	return width
}

// Tabs draws a row of tabs, and under it the chosen one's panel. Those that do not fit go in a menu.
func Tabs(id string, r Rect, chosen *string, tabs []Tab) {
	current := max(slices.IndexFunc(tabs, func(t Tab) bool { return t.Name == *chosen }), 0)
	imgui.PushIDStr(id)
	defer imgui.PopID()
	row := r.CutTop(TabHeight)
	Fill(row.CutBottom(1), Line, 0)
	row = row.Inset(Tight, 0)
	shown, gap := fitTabs(tabs, current, row.Width)
	var hidden []Tab
	for i, t := range tabs {
		if !shown[i] {
			hidden = append(hidden, t)
		} else if t.drawLabel(row.CutLeft(t.width(gap)), gap, i == current) {
			*chosen = t.Name
		}
	}
	if len(hidden) > 0 && moreTabs.DrawIn(row.CutLeft(moreTabs.Width()).Centered(ControlHeight)) {
		imgui.OpenPopupStr("more")
	}
	Popup("more", func() {
		for _, t := range hidden {
			if (MenuItem{Label: t.Name, Hint: t.Hint}).Draw() {
				*chosen = t.Name
			}
		}
	})
	Panel(tabs[current].Name, r, func() { tabs[current].Draw(r) })
}

var moreTabs = Button{Name: "More tabs", Hint: "More tabs", Icon: Unfolded, Kind: Quiet}

// fitTabs decides which tabs fit. It first narrows the gaps, and then hides tabs from the right. The current tab
// is never hidden.
func fitTabs(tabs []Tab, current int, room float64) (shown []bool, gap float64) {
	shown = slices.Repeat([]bool{true}, len(tabs))
	total := func() (width float64) {
		for i, t := range tabs {
			if shown[i] {
				width += t.width(gap)
			}
		}
		return width
	}
	for _, gap = range []float64{Wide + Tight, Pad} {
		if total() <= room {
			return shown, gap
		}
	}
	for i := len(tabs) - 1; i >= 0 && total() > room-moreTabs.Width(); i-- {
		shown[i] = i == current
	}
	return shown, gap
}

func (t Tab) drawLabel(r Rect, gap float64, isCurrent bool) (clicked bool) {
	clicked, hovered := Clickable(t.Name, r)
	widgets.Hint(t.Hint)
	r = r.Inset(gap/2, 0)
	text, color := Body, Muted
	if isCurrent {
		text = Strong
		Fill(Rect{r.X, r.Bottom() - 1, r.Width, 2}, Accent, 0)
	}
	if isCurrent || hovered {
		color = Ink
	}
	if t.Count > 0 {
		badge := r.CutRight(countWidth).Centered(countWidth)
		Fill(badge, Fault.Fade(chosenTint), countWidth/2)
		Small.WriteIn(badge, Center, strconv.Itoa(t.Count), Fault)
		r.CutRight(Tight)
	}
	text.Write(r.X+(r.Width-text.Width(t.Name))/2, r.Y+(r.Height-text.Size)/2, t.Name, color)
	return clicked
}
