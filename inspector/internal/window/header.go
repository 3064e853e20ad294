package window

import (
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	headerHeight    = 56
	headerControls  = 40 // This is the height of the main button and the step buttons.
	mainButtonWidth = 104
	pillHeight      = 28
	// In a header narrower than this, the step buttons show only their icons.
	labelledStepsWidth = 980
	// The pill is the rounded label that shows the state, such as "Paused". It may take this fraction of the
	// width that the buttons leave.
	mostPillShare = 0.7
)

// header is the bar at the top. It has the main button, the step buttons, the game's state, and a few large figures.
type header struct {
	run       *session.Run
	files     *session.Files
	game      *session.Game
	diagnosis *session.Diagnosis
	views     *views
	commands  *commands
}

func (h *header) draw(r ui.Rect) {
	r = h.drawControls(r, r.Width)
	drawGauges(r, h.gauges(), ui.Right)
}

// drawControls draws the buttons and the state in r, and returns the unused part of r. barWidth is the width of the whole bar,
// which decides whether the buttons get labels.
func (h *header) drawControls(r ui.Rect, barWidth float64) ui.Rect {
	withLabels := barWidth >= labelledStepsWidth || !h.run.Can().StepUpdate.OK()
	if button, c := h.mainButton(); c.applies() {
		button.Kind = ui.Primary
		button.Hint = c.described()
		if button.DrawIn(r.CutLeft(max(mainButtonWidth, button.Width())).Centered(headerControls)) {
			c.do()
		}
		r.CutLeft(ui.Gap)
	}
	h.drawSteps(&r, withLabels)

	s := stateOf(h.run, h.files, h.game)
	// Reserve room for a typical text, so that a growing frame number does not move the figures.
	width := max(ui.PillWidth(s.text), ui.PillWidth("Paused at frame 0000"))
	pill := r.CutLeft(min(width, r.Width*mostPillShare)).Centered(pillHeight)
	ui.Pill(pill, s.icon, s.text, s.color)
	ui.HintOver(pill, h.run.About().Clock)
	r.CutLeft(ui.Gap)
	return r
}

// mainButton returns the action that the user most likely wants now.
func (h *header) mainButton() (ui.Button, command) {
	about, c := h.run.About(), h.commands
	switch {
	case h.files.Comparison() != nil:
		return ui.Button{Label: "Export a report"}, c.exportReport()
	case about.State == source.Ended && c.restart().applies():
		return ui.Button{Label: "Restart", Icon: ui.Restart}, c.restart()
	case about.State != source.Live:
		return ui.Button{Label: "Leave"}, c.leave()
	case !c.pause().applies() && c.nextStall().applies():
		return ui.Button{Label: "Next stall", Icon: ui.StepOn}, c.nextStall()
	case !c.pause().applies():
		return ui.Button{Label: "Export a report"}, c.exportReport()
	case !h.run.Lane().Status.Paused:
		return ui.Button{Label: "Pause", Icon: ui.Pause}, c.pause()
	case c.lesson.HasStopped():
		return ui.Button{Label: "Again", Icon: ui.Restart}, c.pause()
	case about.Complete:
		return ui.Button{Label: "Play", Icon: ui.Play}, c.pause()
	}
	return ui.Button{Label: "Resume", Icon: ui.Play}, c.pause()
}

func (h *header) drawSteps(r *ui.Rect, withLabels bool) {
	type step struct {
		ui.Button
		command
	}
	c := h.commands
	// The icons match the graphs' colours: orange for updates, and blue for rendering.
	steps := []step{
		{ui.Button{Label: "Back", Name: "Step back", Icon: ui.StepBack}, c.stepBack()},
		{ui.Button{Label: "Update", Name: "Step update", Icon: ui.StepOn, IconColor: loopcore.Orange}, c.stepUpdate()},
		{ui.Button{Label: "Frame", Name: "Step frame", Icon: ui.StepOn, IconColor: loopcore.Blue}, c.stepFrame()},
		{ui.Button{Name: "Start again", Icon: ui.Restart}, c.restart()},
	}
	steps = slices.DeleteFunc(steps, func(s step) bool { return !s.applies() })
	if len(steps) == 0 || h.run.About().State != source.Live {
		return
	}
	width := 2.0 * ui.Tight
	for i := range steps {
		steps[i].Kind = ui.Quiet
		steps[i].Hint = steps[i].described()
		if !withLabels {
			steps[i].Label = ""
		}
		width += steps[i].Width()
	}
	box := r.CutLeft(width).Centered(headerControls)
	r.CutLeft(ui.Gap)
	ui.PaintCard(box)
	box = box.Inset(ui.Tight, ui.Tight)
	for _, s := range steps {
		if s.DrawIn(box.CutLeft(s.Width())) {
			s.do()
		}
	}
}
