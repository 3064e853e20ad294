package window

import (
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/prefs"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
)

const (
	// In a window that is narrower than this, the findings join the settings in one card.
	narrowWidth = 940
	// The left and right cards take at most these shares of the width.
	mostLeftShare, mostRightShare = 0.4, 0.3
	// leastMainHeight has room for the row of tabs, and one plot with its axis.
	leastMainHeight = 150
	// A top panel with less height than this would show nothing of use, so it is left out.
	leastTopHeight = 72
)

// screen is how the user has arranged the window.
type screen struct {
	prefs          *prefs.Prefs
	presenting     bool
	wholeInspector bool // Show every panel, even though a lesson's page is running.
}

// layout places the panels. It shows only the panels that suit the current source's data and abilities.
type layout struct {
	run    *session.Run
	files  *session.Files
	views  *views
	screen *screen

	menus   *menuBar
	header  *header
	status  *statusBar
	welcome *welcome
	lesson  *lessonPanel
	check   *checkView

	settings    *settingsPanel
	breakpoints *breakpointPanel

	scene    *scenePanel
	game     *gamePanel
	fileBar  *fileBar
	compared *comparePanel

	timeline *timelinePanel
	motion   *motionPanel
	latency  *latencyPanel
	zones    *zonesPanel
	watches  *watchesPanel
	code     *codePanel
	output   *outputPanel
	tuner    *tunerPanel

	findings *findingsPanel
	figures  *figuresPanel
	frame    *framePanel
}

func (l *layout) draw(r ui.Rect) {
	if !l.screen.presenting {
		l.menus.draw(r.CutTop(ui.MenuHeight))
		l.drawStatus(r.CutBottom(l.status.height(r.Width)), l.lesson.page() == nil)
	}
	page := l.lesson.page()
	r = r.Inset(ui.Gap, 0)
	if page != nil {
		ui.Panel("lesson", r, func() { l.lesson.draw(r, page) })
		return
	}
	if l.check.commands.showsCheck() {
		l.check.draw(r)
		return
	}
	l.header.draw(r.CutTop(headerHeight))
	l.drawBody(r)
	*l.screen.prefs = l.screen.prefs.Clamped()
}

func (l *layout) drawStatus(r ui.Rect, mayWelcome bool) {
	text, _ := l.status.message()
	if mayWelcome && text == "" && l.welcome.isWanted() && !l.findings.showsWelcome() {
		l.status.drawPlayback(r.CutRight(l.status.playbackWidth()))
		l.welcome.drawInLine(r)
	} else {
		l.status.draw(r)
	}
}

func (l *layout) drawBody(r ui.Rect) {
	about := l.run.About()
	if about.Attached && !l.views.selected().hasFrames() && about.State != source.Live {
		l.drawWaiting(r)
		return
	}
	p := l.screen.prefs
	width := r.Width
	hasSettings := !about.Complete && !p.HideSettings
	hasDetails := !p.HideDetails
	if hasSettings {
		left := r.CutLeft(min(p.Left, width*mostLeftShare))
		ui.PaintCard(left)
		if hasDetails && width < narrowWidth {
			settings := ui.Tab{Name: "Settings", Hint: "The sliders and the preset", Draw: l.settings.draw}
			ui.Tabs("side", left, &l.views.sideTab, append([]ui.Tab{settings}, l.sideTabs()...))
			hasDetails = false
		} else {
			ui.Panel("left", left, func() { l.settings.draw(left) })
		}
		if drag := ui.Splitter("left edge", r.CutLeft(ui.Gap)); drag != 0 {
			p.Left = left.Width + drag
		}
	}
	if hasDetails {
		share := mostLeftShare
		if hasSettings {
			share = mostRightShare
		}
		right := r.CutRight(min(p.Right, width*share))
		ui.PaintCard(right)
		ui.Tabs("side", right, &l.views.sideTab, l.sideTabs())
		if drag := ui.Splitter("right edge", r.CutRight(ui.Gap)); drag != 0 {
			p.Right = right.Width - drag
		}
	}
	l.drawCenter(r)
}

// drawWaiting is the layout for a game that has sent no frame. It includes the game's output, which may say why.
func (l *layout) drawWaiting(r ui.Rect) {
	if l.output.applies() {
		// The output gets a third of the height. That leaves room for the message and its buttons, even in a window 600 px high.
		output := r.CutBottom(r.Height / 3)
		r.CutBottom(ui.Gap)
		ui.PaintCard(output)
		ui.Tabs("main", output, new(string), []ui.Tab{l.outputTab()})
	}
	ui.PaintCard(r)
	l.game.drawWaiting(r)
}

// top returns the panel above the tabs, and the preference that holds its fraction of the height. Both are nil
// if there is no such panel.
func (l *layout) top() (draw func(ui.Rect), share *float64) {
	p, v := l.screen.prefs, l.views.selected()
	switch {
	case l.files.Comparison() != nil:
		return l.compared.drawFigures, &p.SceneShare
	case v.Canvas != nil && l.run.About().RunsSetup:
		return l.scene.draw, &p.SceneShare
	case v.Canvas != nil || v.Panic != "":
		return l.scene.draw, &p.GameShare
	case l.game.applies():
		return l.game.draw, &p.GameShare
	}
	return nil, nil
}

func (l *layout) drawCenter(r ui.Rect) {
	p := l.screen.prefs
	height := r.Height
	isStepping := l.scene.isStepping() && height >= leastTopHeight+moveHeight+leastMainHeight
	kept := float64(ui.Gap + leastMainHeight)
	if isStepping {
		kept += moveHeight
	}
	if l.fileBar.applies() && !p.HideScene {
		bar := r.CutTop(fileBarHeight)
		r.CutTop(ui.Gap)
		ui.PaintCard(bar)
		ui.Panel("file", bar, func() { l.fileBar.draw(bar) })
	}
	if draw, share := l.top(); draw != nil && !p.HideScene {
		wanted := *share * height
		if topHeight := min(wanted, r.Height-kept); topHeight >= leastTopHeight {
			top := r.CutTop(topHeight)
			ui.PaintCard(top)
			ui.Panel("top", top, func() { draw(top) })
			if drag := ui.Splitter("top edge", r.CutTop(ui.Gap)); drag != 0 {
				*share = max(topHeight+drag, leastTopHeight+1) / height
			}
		}
	}
	if isStepping {
		step := r.CutTop(moveHeight)
		r.CutTop(ui.Gap)
		ui.PaintCard(step)
		l.scene.drawStep(step)
	}
	ui.PaintCard(r)
	ui.Tabs("main", r, &l.views.mainTab, l.mainTabs())
}

func (l *layout) outputTab() ui.Tab {
	return ui.Tab{Name: outputTab, Hint: "What the game has printed, and how it ended", Draw: l.output.draw}
}

func (l *layout) mainTabs() (tabs []ui.Tab) {
	add := func(applies bool, name, hint string, draw func(ui.Rect)) {
		if applies {
			tabs = append(tabs, ui.Tab{Name: name, Hint: hint, Draw: draw})
		}
	}
	if l.files.Comparison() != nil {
		add(true, timelineTab, "Both runs' frame times, on shared axes", l.compared.drawTimeline)
		add(true, "Distribution", "How often each frame time came, in both runs", l.compared.drawDistribution)
		return tabs
	}
	v, about := l.views.selected(), l.run.About()
	motion := "Distribution"
	if v.figures.HasJudder() {
		motion = "Judder"
	}
	add(true, timelineTab, "Each frame's time, and what went with it", l.timeline.draw)
	add(l.code.applies(), "Code", "The loop as code to step through", l.code.drawWithDiagram)
	add(v.figures.HasUpdates() && v.figures.GameS.Known(), "Diagram", "Real time and game time, with the frame that ran each update", l.code.drawDiagram)
	add(true, motion, "How even the frames are", l.motion.draw)
	add(l.latency.applies(), "Latency", "One press, from the input to its picture", l.latency.draw)
	add(v.has.zones, zonesTab, "Where the time went, by zone", l.zones.draw)
	add(len(v.gamesWatches()) > 0 && !about.TimesOnly, "Watches", "The game's own numbers over time", l.watches.draw)
	if l.output.applies() {
		tabs = append(tabs, l.outputTab())
	}
	add(true, tuneTab, "Search for the best step", l.tuner.draw)
	return tabs
}

func (l *layout) sideTabs() []ui.Tab {
	frame := ui.Tab{Name: frameTab, Hint: "The selected frame's numbers and watches", Draw: l.frame.draw}
	if l.files.Comparison() != nil {
		return []ui.Tab{{Name: "Verdict", Hint: "Whether the change helped", Draw: l.compared.drawVerdict}, frame}
	}
	return []ui.Tab{
		{Name: findingsTab, Hint: "What is wrong, and what cures it", Count: l.findings.count(), Draw: l.findings.draw},
		{Name: "Figures", Hint: "Statistics of the run, or of the selection", Draw: l.figures.draw},
		frame,
	}
}
