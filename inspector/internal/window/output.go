package window

import (
	"fmt"
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
)

// outputPanel shows what a game that we started has printed, and how it ended.
type outputPanel struct {
	run *session.Run

	seen int64 // This is the lane's count of output lines in the previous frame.
}

func (p *outputPanel) applies() bool { return p.run.About().Attached && p.run.Can().Restart.OK() }

func (p *outputPanel) draw(r ui.Rect) {
	lane, about := p.run.Lane(), p.run.About()
	bar := r.CutTop(ui.TabHeight).Inset(ui.Pad, 0).Centered(ui.ControlHeight)
	copyAll := ui.Button{Label: "Copy", Hint: "Put these lines on the clipboard", Kind: ui.Quiet}
	if len(lane.Output) > 0 && copyAll.DrawIn(bar.CutRight(copyAll.Width())) {
		imgui.SetClipboardText(strings.Join(lane.Output, "\n"))
	}
	state, color := "The game is running.", ui.Muted
	if about.Exit != "" {
		state = "The game ended: " + about.Exit + "."
	}
	if about.Failed {
		color = ui.Fault
	}
	if lane.OutputLines > int64(len(lane.Output)) {
		state += fmt.Sprintf(" These are the last %d of its %d lines.", len(lane.Output), lane.OutputLines)
	}
	ui.Body.WriteIn(bar, ui.Left, state, color)

	r = r.Inset(ui.Gap, 0)
	r.CutBottom(ui.Gap)
	ui.Fill(r, ui.Well(), ui.ControlRadius)
	if len(lane.Output) == 0 {
		ui.Empty(r, "It has printed nothing.")
		return
	}
	ui.Scroll("lines", r, func() {
		wasAtEnd := imgui.ScrollY() >= imgui.ScrollMaxY()
		p.drawLines(lane.Output, r)
		if wasAtEnd && p.seen != lane.OutputLines {
			imgui.SetScrollHereYV(1)
		}
		p.seen = lane.OutputLines
	})
}

// drawLines draws only the visible lines, because there may be thousands.
func (p *outputPanel) drawLines(lines []string, panel ui.Rect) {
	height := ui.SmallCode.LineHeight()
	all := ui.Reserve(float64(len(lines)) * height)
	for _, line := range lines {
		if row := all.CutTop(height); row.Bottom() > panel.Y && row.Y < panel.Bottom() {
			ui.SmallCode.WriteIn(row, ui.Left, line, ui.Ink)
		}
	}
}
