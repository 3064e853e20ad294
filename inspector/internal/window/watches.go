package window

import (
	"fmt"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
)

// watchesPanel plots the game's own numbers.
type watchesPanel struct {
	views *views
	plots *plots

	hidden map[string]bool
}

func (p *watchesPanel) draw(r ui.Rect) {
	if p.hidden == nil {
		p.hidden = map[string]bool{}
	}
	ui.Scroll("watches", r, func() {
		names := p.drawChips(p.views.selected().gamesWatches())
		if len(names) == 0 {
			return
		}
		height := max((ui.Room().Height-axisHeight-1)/float64(len(names)), leastPlot)
		all := ui.Reserve(height*float64(len(names)) + axisHeight)
		p.plots.sideBySide(all, func(*laneView) float64 { return 0 }, func(c column) {
			for i, name := range names {
				p.plots.plot(c.laneView, fmt.Sprint("watch", i), name, c.CutTop(height), func(canvas *loopcore.Canvas) { c.graph.Watch(canvas, name) })
			}
			p.plots.axis(c.laneView, c.Rect)
		})
	})
}

// drawChips draws a toggle for each watch, and returns the names of the watches to plot.
func (p *watchesPanel) drawChips(all []string) (shown []string) {
	for i, name := range all {
		imgui.PushIDInt(int32(i))
		if (ui.Button{Label: fmt.Sprintf("%.24s", name), Hint: "Show or hide this plot", Kind: ui.Chip, On: !p.hidden[name], Beside: i > 0}).Draw() {
			p.hidden[name] = !p.hidden[name]
		}
		imgui.PopID()
		if !p.hidden[name] {
			shown = append(shown, name)
		}
	}
	return shown
}
