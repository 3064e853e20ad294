package inspector

import (
	"fmt"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

// status picks the most pressing thing to say.
func (a *app) status() (string, loopcore.Color) {
	for _, lane := range a.Source.Lanes() {
		switch {
		case lane.Hung > 0 && a.Attached() != nil:
			return fmt.Sprintf("The game has sent no frame for %.0f s.", lane.Hung.Seconds()), loopcore.Red
		case lane.Hung > 0:
			return fmt.Sprintf("The game has not returned from a call for %.0f s. Reset starts a new one.", lane.Hung.Seconds()), loopcore.Red
		case lane.Status.Reason != "":
			return lane.Status.Reason, loopcore.Orange
		}
	}
	switch {
	case a.PresetErr != nil:
		return "Error: " + a.PresetErr.Error() + " (the last good settings are still running)", loopcore.Red
	case a.Notice.IsError:
		return "Error: " + a.Notice.Text, loopcore.Red
	case a.Notice.Text != "":
		return a.Notice.Text, loopcore.Muted
	}
	return "Drag a slider and watch. Rest the pointer on anything for a hint; F1 lists the keys.", loopcore.Muted
}

// statusHeight allows up to three lines.
func (a *app) statusHeight(width float64) float64 {
	text, _ := a.status()
	height := imgui.CalcTextSizeV(text, false, float32(width)*widgets.Scale()).Y / widgets.Scale()
	return min(float64(height), 3*loopcore.TextHeight) + rowGap
}

func (a *app) statusLine() {
	text, color := a.status()
	widgets.Paragraph(text, color)
}
