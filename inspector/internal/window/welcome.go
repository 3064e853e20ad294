package window

import (
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/prefs"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
)

// welcome is the "Ways to start" list, which shows a new user what to do next. It is shown beside the built-in
// scenes until the user dismisses it.
type welcome struct {
	prefs    *prefs.Prefs
	run      *session.Run
	commands *commands
}

type way struct {
	label, about string
	command
}

func (w *welcome) isWanted() bool {
	about := w.run.About()
	return !w.prefs.Welcomed && about.RunsSetup && about.Builtin
}

func (w *welcome) ways() []way {
	c := w.commands
	all := []way{
		{"Open a file", "A capture or a recording that stutters", c.open()},
		{"Attach a game", "A web or Linux game, unchanged", c.attach()},
		{"Tune", "Measure which step suits a game", c.tune()},
	}
	if lessons := c.game.Lessons(); len(lessons) > 0 {
		all = append(all, way{"Learn", "Short lessons on game loops", c.learn(lessons[0])})
	}
	return slices.DeleteFunc(all, func(w way) bool { return !w.applies() })
}

var dismissWelcome = ui.Button{Name: "Put away", Hint: "Do not show these again. They stay in the menus", Icon: ui.Close, IconColor: ui.Muted, Kind: ui.Quiet}

// wayHeight has room for a link, and a line about it.
const wayHeight = 42

func (w *welcome) height() float64 { return ui.TabHeight + float64(len(w.ways()))*wayHeight + ui.Tight }

// draw lists the ways at the foot of a card.
func (w *welcome) draw(r ui.Rect) {
	ui.Fill(r.CutTop(1), ui.Line, 0)
	heading := r.CutTop(ui.TabHeight)
	if dismissWelcome.DrawIn(heading.CutRight(ui.TabHeight).Inset(ui.Tight, ui.Tight)) {
		w.prefs.Welcomed = true
	}
	ui.Strong.WriteIn(heading.Inset(ui.Pad, 0), ui.Left, "Ways to start", ui.Ink)
	r = r.Inset(ui.Pad, 0)
	for _, way := range w.ways() {
		row := r.CutTop(wayHeight)
		way.drawLink(row.CutTop(ui.Body.LineHeight()))
		ui.Small.WriteIn(row.CutTop(ui.Small.LineHeight()), ui.Left, way.about, ui.Muted)
	}
}

// drawInLine draws the links on one line, for a window with no room for the list.
func (w *welcome) drawInLine(r ui.Rect) {
	r = r.Inset(ui.Pad, 0).Centered(ui.RowHeight)
	if dismissWelcome.DrawIn(r.CutRight(dismissWelcome.Width())) {
		w.prefs.Welcomed = true
	}
	for _, way := range w.ways() {
		r.CutLeft(way.drawLink(r) + 2*ui.Pad)
	}
}

// drawLink draws the link, and returns its width.
func (w way) drawLink(r ui.Rect) float64 {
	link := ui.Button{Label: w.label, Name: "Start: " + w.label, Hint: w.hint, Kind: ui.Link}
	if link.DrawIn(r.CutLeft(link.Width())) {
		w.do()
	}
	return link.Width()
}
