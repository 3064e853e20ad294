package window

import (
	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
)

// Panels offers the window's panels separately, for a program that draws them in its own window.
type Panels struct{ app *app }

// NewPanels takes a session that has been started.
func NewPanels(s *session.Session) Panels { return Panels{newApp(s)} }

// Update polls the session, handles the keys, and draws any open dialog. Call it once in each frame.
func (p Panels) Update() {
	p.app.update()
	p.app.takeKeys()
	p.app.dialogs.draw()
}

// Toolbar draws the buttons for pausing and stepping, the meter and the status.
func (p Panels) Toolbar() {
	l := p.app.layout
	r := ui.Room()
	r.Height = headerControls + ui.Tight + l.status.height(r.Width)
	ui.Panel("toolbar", r, func() {
		top := r.CutTop(headerControls + ui.Tight)
		file := ui.Button{Label: "File", Icon: ui.Unfolded, Kind: ui.Quiet}
		if file.DrawIn(r.CutLeft(file.Width())) {
			imgui.OpenPopupStr("file")
		}
		ui.Popup("file", l.menus.fileItems)
		l.header.draw(top)
		l.status.draw(r)
	})
}

func fill(id string, draw func(ui.Rect)) {
	r := ui.Room()
	ui.Panel(id, r, func() { draw(r) })
}

// Settings draws the sliders and the presets.
func (p Panels) Settings() { fill("settings", p.app.layout.settings.draw) }

// Scene draws the game.
func (p Panels) Scene() {
	l := p.app.layout
	fill("scene", func(r ui.Rect) {
		if l.fileBar.applies() {
			l.fileBar.draw(r.CutTop(fileBarHeight))
		}
		if draw, _ := l.top(); draw != nil {
			draw(r)
		}
	})
}

// Graphs draws the frame-time graph, and the tabs beside it.
func (p Panels) Graphs() {
	l := p.app.layout
	fill("graphs", func(r ui.Rect) {
		if l.scene.isStepping() {
			l.scene.drawStep(r.CutTop(moveHeight))
		}
		ui.Tabs("main", r, &l.views.mainTab, l.mainTabs())
	})
}

// Details draws the findings, the figures, the selected frame and the breakpoints.
func (p Panels) Details() {
	l := p.app.layout
	tabs := l.sideTabs()
	if l.breakpoints.applies() {
		tabs = append(tabs, ui.Tab{Name: "Break", Hint: "Pause when something happens", Draw: func(r ui.Rect) { ui.Scroll("break", r, l.breakpoints.draw) }})
	}
	ui.Tabs("side", ui.Room(), &p.app.views.sideTab, tabs)
}

// Close ends the session.
func (p Panels) Close() error { return p.app.Close() }
