package window

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
)

// menuBar has every command, and names what is on view.
type menuBar struct {
	run      *session.Run
	presets  *session.Presets
	progress *session.Progress
	game     *session.Game
	notices  *session.Notices
	screen   *screen
	commands *commands
}

func (m *menuBar) draw(r ui.Rect) {
	ui.Fill(r, ui.Card, 0)
	ui.MenuBar(r, func() {
		ui.Menu("File", m.fileMenu)
		ui.Menu("Run", m.runMenu)
		ui.Menu("View", m.viewMenu)
		if lessons := m.game.Lessons(); len(lessons) > 0 {
			ui.Menu("Learn", func() { m.learnMenu(lessons) })
		}
		ui.Menu("Help", m.helpMenu)
		// The title is in the middle of the window, if the menus leave room for that.
		title, menusEnd := m.subject(), ui.Room().X+ui.Wide
		r.CutLeft(max((r.Width-ui.Body.Width(title))/2, menusEnd))
		r.CutRight(ui.Gap)
		ui.Body.WriteIn(r, ui.Left, title, ui.Muted)
	})
}

func (m *menuBar) subject() string {
	about := m.run.About()
	switch {
	case about.Attached && about.Arrivals == 0:
		return m.game.Text()
	case about.Complete:
		return about.Clock
	case about.Title != "":
		return about.Title
	case m.presets.Page() != nil:
		return m.presets.Content().Title
	}
	active, _ := m.presets.Active()
	return fmt.Sprintf("Scene: %s. Preset: %s", m.run.Lane().Status.Settings.Scene, active.Name)
}

// items draws a menu item for each command that applies now.
func items(all ...command) {
	for _, c := range all {
		if c.applies() && (ui.MenuItem{Label: c.label, Key: c.key.name, Hint: c.hint}).Draw() {
			c.do()
		}
	}
}

// group draws a separator and then the items. It draws nothing if no command applies.
func group(all ...command) {
	if slices.ContainsFunc(all, command.applies) {
		imgui.Separator()
		items(all...)
	}
}

func (m *menuBar) fileItems() {
	c := m.commands
	items(c.open(), c.attach(), c.compare(), c.leave())
	group(c.saving()...)
}

func (m *menuBar) fileMenu() {
	m.fileItems()
	// List only a few recent entries, so that the menu fits a short window. The dialogs list them all.
	const mostOfEach = 3
	files := m.commands.files
	recent := func(title string, entries []string, open func(string) error) {
		if len(entries) > 0 && ui.Screen().Height > leastHeight+ui.MenuHeight {
			imgui.Separator()
			ui.MenuNote(title)
			for _, entry := range entries[:min(len(entries), mostOfEach)] {
				items(command{label: shortName(entry), hint: entry, do: func() { m.notices.Report(open(entry)) }})
			}
		}
	}
	recent("Recent files", m.screen.prefs.RecentFiles, files.files.Open)
	recent("Recent games", m.screen.prefs.RecentGames, m.game.Attach)
	group(command{label: "Quit", do: func() { m.commands.quitWanted = true }})
}

func (m *menuBar) runMenu() {
	c := m.commands
	items(c.running()...)
	items(command{
		label: "Reset the figures", hint: "Forget the frames so far, in the figures",
		whyNot: m.run.Can().Record.WhyNot(), do: c.views.resetFigures,
	})
	items(c.checkDisplays(), c.showCheck(), c.tune())
	if m.run.Can().Playback.OK() {
		imgui.Separator()
		for _, speed := range playbackSpeeds {
			if (ui.MenuItem{Label: "Play at " + speed.label, Hint: playbackHint, Ticked: m.run.View().Speed == speed.value}).Draw() {
				m.run.SetSpeed(speed.value)
			}
		}
	}
}

func (m *menuBar) viewMenu() {
	p := m.screen.prefs
	shown := func(label string, hidden *bool) {
		if (ui.MenuItem{Label: label, Hint: "Show or hide this panel", Ticked: !*hidden}).Draw() {
			*hidden = !*hidden
		}
	}
	if !m.run.About().Complete {
		shown("Settings panel", &p.HideSettings)
	}
	shown("Top panel", &p.HideScene)
	shown("Findings panel", &p.HideDetails)
	items(command{label: "Reset the layout", hint: "Show every panel, at its first size", do: p.ResetLayout})
	group(m.commands.moving()...)
	imgui.Separator()
	if (ui.MenuItem{Label: "Light theme", Hint: "Dark text on white, for a bright room", Ticked: p.Light}).Draw() {
		p.Light = !p.Light
	}
	items(m.commands.present())
	imgui.Separator()
	for i, scale := range []float32{0.75, 1, 1.25, 1.5, 2} {
		if i > 0 {
			imgui.SameLineV(0, 0)
		}
		chip := ui.Button{Label: fmt.Sprintf("%.0f%%", scale*100), Hint: "The size of everything, as far as the window has room", Kind: ui.Chip, On: p.Scale == scale}
		if chip.DrawWhole() {
			p.Scale = scale
			imgui.CloseCurrentPopup() // At a larger scale, the open menu could extend past the window's edge.
		}
	}
}

func (m *menuBar) learnMenu(lessons []session.LessonEntry) {
	if m.presets.Page() != nil && m.screen.wholeInspector {
		items(command{label: "Back to the page", hint: "Show the lesson again", do: func() { m.screen.wholeInspector = false }})
		imgui.Separator()
	}
	book := m.progress.Book()
	for _, lesson := range lessons {
		c, done := m.commands.learn(lesson), book[lesson.Name]
		if (ui.MenuItem{Label: c.label, Hint: c.hint, Key: done.State(), Ticked: done.IsDone()}).Draw() {
			c.do()
		}
	}
	files := m.commands.files
	group(command{
		label: "Homework...", hint: "A game whose loop you fix, in four stages",
		whyNot: m.commands.attach().whyNot, do: files.askForHomework,
	}, command{
		label: "Save a summary...", hint: "Your progress as a text file, to hand in",
		do: func() { files.askToSaveSummary(m.progress.Summary(lessons)) },
	})
}

func (m *menuBar) helpMenu() {
	items(m.commands.listKeys(), command{label: "Terms", hint: "What the words in this window mean", do: m.commands.dialogs.showTerms})
	if m.run.About().RunsSetup && m.screen.prefs.Welcomed {
		items(command{label: "Show the ways to start", do: func() { m.screen.prefs.Welcomed = false }})
	}
}

// shortName shortens an absolute path to its last folder and its name. A command or an address is not shortened.
func shortName(entry string) string {
	if !filepath.IsAbs(entry) {
		return entry
	}
	return filepath.Join(filepath.Base(filepath.Dir(entry)), filepath.Base(entry))
}
