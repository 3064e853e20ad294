package window

import "github.com/loopscope/loopscope/inspector/internal/session"

// Panels is the window's parts, for another program's window to place.
type Panels struct{ app *app }

// NewPanels takes a session that has been started.
func NewPanels(s *session.Session) Panels { return Panels{newApp(s)} }

// Update takes in the game's news and the keys, and shows any dialog.
func (p Panels) Update() {
	p.app.update()
	p.app.keys()
	p.app.showDialog()
}

// Toolbar draws the buttons for pausing and stepping, the meter and the status.
func (p Panels) Toolbar() {
	p.app.runButtons()
	p.app.clockBadge()
	p.app.fileButtons()
	p.app.meter()
	p.app.statusLine()
}

// Settings draws the sliders and the presets.
func (p Panels) Settings() { p.app.settingsPanel() }

// Scene draws the game.
func (p Panels) Scene() { p.app.scenePanel() }

// Graphs draws the frame-time graph, and the tabs beside it.
func (p Panels) Graphs() { p.app.graphsPanel() }

// Details draws the findings, the figures, the selected frame and the breakpoints.
func (p Panels) Details() { p.app.sidePanel(p.app.sideTabs()) }

// Close ends the session.
func (p Panels) Close() error { return p.app.Close() }
