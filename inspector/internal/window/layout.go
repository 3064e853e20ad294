package window

import (
	"slices"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

const (
	// The scale gives way, where it would leave less room than this.
	leastWidth, leastHeight = 640, 400
	// narrow is the width under which the side panel joins the settings.
	narrow = 940
	// The scene leaves the graphs this height, if it can.
	leastGraphs = 170
	// The left and right panels take at most these shares of the width.
	mostLeftShare, mostRightShare = 0.42, 0.28
	// The right panel's table of figures has a column of names, and one for each lane.
	nameColumnWidth, laneColumnWidth = 140, 50

	gutter  = 7 // This is a splitter's width.
	rowGap  = 4 // This is imgui's spacing between items, as the theme sets it.
	textRow = loopcore.TextHeight + rowGap
)

// tab is a panel that shares its place with others.
type tab struct {
	name, hint string
	draw       func()
}

// child draws a panel of a size. One that scrolls gets a scroll bar when it needs one.
func child(id string, width, height float64, scrolls bool, draw func()) {
	flags := imgui.WindowFlagsNoScrollbar | imgui.WindowFlagsNoScrollWithMouse
	if scrolls {
		flags = 0
	}
	scale := widgets.Scale()
	size := imgui.Vec2{X: max(float32(width)*scale, 1), Y: max(float32(height)*scale, 1)}
	if imgui.BeginChildStrV(id, size, 0, flags) {
		draw()
	}
	imgui.EndChild()
}

// rest draws a panel in the space that is left.
func rest(id string, scrolls bool, draw func()) {
	width, height := room()
	child(id, width, height, scrolls, draw)
}

// tabs draws a row of buttons, and returns the chosen one's panel.
func (a *app) tabs(chosen *string, tabs []tab) tab {
	current := max(slices.IndexFunc(tabs, func(t tab) bool { return t.name == *chosen }), 0)
	for i, t := range tabs {
		if a.button(widgets.Button{Label: t.name, Hint: t.hint, On: i == current, Beside: i > 0}) {
			*chosen = t.name
		}
	}
	return tabs[current]
}

// splitter is a line between panels. It returns how far it was dragged.
func splitter(id string, width, height float64) widgets.Pointer {
	upright := height > width
	if upright {
		imgui.SameLineV(0, 0)
		defer imgui.SameLineV(0, 0)
	}
	pointer := widgets.Area(id, width, height)
	lo, hi := imgui.ItemRectMin(), imgui.ItemRectMax()
	cursor := imgui.MouseCursorResizeNS
	middle := lo.Add(hi).Mul(0.5)
	if upright {
		lo.X, hi.X = middle.X, middle.X
		cursor = imgui.MouseCursorResizeEW
	} else {
		lo.Y, hi.Y = middle.Y, middle.Y
	}
	imgui.WindowDrawList().AddLine(lo, hi, imgui.ColorU32Col(imgui.ColSeparator))
	if pointer.Hovered {
		imgui.SetMouseCursor(cursor)
	}
	return pointer
}

func (a *app) sideTabs() []tab {
	return []tab{
		{"Findings", "What is wrong, and the setting that cures it", a.findingsPanel},
		{"Figures", "Statistics since the meter was reset, for each lane", a.figuresPanel},
		{"Frame", "The selected frame's numbers and watches", a.framePanel},
		{"Break", "Pause when something happens", a.breakpointPanel},
	}
}

func (a *app) sidePanel(tabs []tab) {
	current := a.tabs(&a.sideTab, tabs)
	rest(current.name, true, current.draw)
}

func (a *app) layout() {
	if page := a.page(); page != nil {
		a.pageLayout(page)
		return
	}
	a.toolbar()
	imgui.Separator()
	width, height := room()
	height -= a.statusHeight(width)
	child("body", width, height, false, func() {
		left := min(a.prefs.Left, width*mostLeftShare)
		figuresWidth := nameColumnWidth + laneColumnWidth*float64(len(a.views))
		right := min(max(a.prefs.Right, figuresWidth), width*mostRightShare)
		if width < narrow {
			settings := tab{"Settings", "The sliders and presets", a.settingsPanel}
			child("left", left, height, false, func() { a.sidePanel(append([]tab{settings}, a.sideTabs()...)) })
			right = 0
		} else {
			child("left", left, height, true, a.settingsPanel)
		}
		if drag := splitter("##left", gutter, height).DragX; drag != 0 {
			a.prefs.Left = left + drag
		}
		rest("main", false, func() { a.mainArea(right) })
	})
	a.prefs = a.prefs.Clamped()
	a.statusLine()
}

// mainArea draws the scene, the side panel and the graphs. Right is the side
// panel's width, or 0 if that is drawn elsewhere.
func (a *app) mainArea(right float64) {
	width, height := room()
	tallestScene := max(height-leastGraphs, height/4)
	sceneHeight := min(height*a.prefs.SceneShare, tallestScene)
	if right == 0 {
		child("scene", width, sceneHeight, false, a.scenePanel)
	} else {
		child("scene", width-right-gutter, sceneHeight, false, a.scenePanel)
		if drag := splitter("##right", gutter, sceneHeight).DragX; drag != 0 {
			a.prefs.Right = right - drag
		}
		child("side", right, sceneHeight, false, func() { a.sidePanel(a.sideTabs()) })
	}
	a.prefs.SceneShare += splitter("##middle", width, 3).DragY / max(height, 1)
	rest("graphs", false, a.graphsPanel)
}
