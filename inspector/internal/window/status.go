package window

import (
	"cmp"
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

// status picks the most pressing thing to say.
func (a *app) status() (string, loopcore.Color) {
	var stopReason string
	for _, lane := range a.Run.Lanes() {
		if lane.Hang.Stuck {
			return lane.Hang.Text, loopcore.Red
		}
		stopReason = cmp.Or(stopReason, lane.Status.Reason)
	}
	// An error is shown beside the reason for a stop, and never hidden by it.
	notice := a.Notices.Last()
	switch {
	case a.Presets.Err() != nil:
		return twoLines("Error: "+a.Presets.Err().Error()+" (the last good settings are still running)", stopReason), loopcore.Red
	case notice.IsError:
		return twoLines("Error: "+notice.Text, stopReason), loopcore.Red
	case stopReason != "":
		return stopReason, loopcore.Orange
	case notice.Text != "":
		return notice.Text, loopcore.Muted
	}
	return "Drag a slider and watch. Rest the pointer on anything for a hint; F1 lists the keys.", loopcore.Muted
}

func twoLines(first, second string) string { return strings.TrimSpace(first + "\n" + second) }

const mostStatusLines = 3

// statusHeight returns the room that the status needs at a width.
func (a *app) statusHeight(width float64) float64 {
	text, _ := a.status()
	height := imgui.CalcTextSizeV(text, false, float32(width)*widgets.Scale()).Y / widgets.Scale()
	return min(float64(height), mostStatusLines*loopcore.TextHeight) + rowGap
}

func (a *app) statusLine() {
	text, color := a.status()
	widgets.Paragraph(text, color)
}
