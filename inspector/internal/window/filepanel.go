package window

import (
	"fmt"
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/out/readable"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

func (a *app) fileButtons() {
	if a.button(widgets.Button{Label: "Open", Hint: "Open a preset, a recording or a capture. Dropping a file on the window does too", Beside: true}) {
		a.ask("Open a file", "The path of a preset, a recording, or a capture from PresentMon, MangoHud and the like", "Open it", "",
			func(path string, _ bool) error { return a.Files.Open(path) })
	}
	save := widgets.Button{
		Label: "Save recording", Hint: "Save this lane's history, to replay or to send to someone",
		Disabled: a.Run.Can().Record.WhyNot(), Beside: true,
	}
	if a.button(save) {
		a.ask("Save a recording", "The file to write", "Save", time.Now().Format("run-20060102-150405.lsr"), a.Files.SaveRecording)
	}
}

// filePanel offers what can be done with a file whose game we cannot draw.
func (a *app) filePanel() {
	about := a.Run.About()
	if len(about.Streams) > 1 {
		a.rowLabel("scene", "stream", "One application, process and swap chain")
		imgui.SetNextItemWidth(-1)
		i, picked := widgets.Choice("stream", about.Stream.String(), func() (options []widgets.Option) {
			for _, stream := range about.Streams {
				options = append(options, widgets.Option{Label: stream.String()})
			}
			return options
		})
		a.spot("stream")
		if picked {
			a.Files.ChooseStream(about.Streams[i])
		}
	}
	if a.button(widgets.Button{Label: "Use as the clock", Hint: "Run a loop on these frame times, and try settings on them"}) {
		a.Settings.PlayAsClock()
	}
}

// pastBar says how far back the run can go, or offers a recording to scrub.
func (a *app) pastBar() {
	v := a.view()
	if a.Run.Can().Scrub.OK() {
		a.scrubBar(v)
	} else if v.Status.CanRewind {
		a.rewindReach(&v.Status)
	}
}

func (a *app) rewindReach(status *loopcore.Status) {
	text := "Rewind reaches " + readable.Rounded((status.Newest-status.Oldest).Seconds(), 0) + " s back"
	if status.Rewound {
		text = fmt.Sprintf("%s in the past; going on replaces what followed", readable.Time(status.Newest-status.Frame.Display))
	}
	if besideOrNothing(text, loopcore.Muted) {
		budgetMiB := a.Run.RewindBudget() >> 20
		widgets.Hint(fmt.Sprintf("Click a frame to see the scene as it was. Snapshots and input are kept within %d MiB", budgetMiB))
	}
}

func (a *app) scrubBar(v *laneView) {
	first, end := v.History.Bounds()
	now, _ := v.Now()
	at := int32(now - first)
	imgui.SetNextItemWidth(-1)
	if imgui.SliderIntV("##scrub", &at, 0, int32(end-first-1), "", imgui.SliderFlagsNoInput) {
		a.Run.Source().Visit(0, first+int64(at))
	}
	a.spot("scrub")
	widgets.Hint("Drag to scrub through the recording")
}
