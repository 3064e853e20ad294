package window

import (
	"fmt"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

func (a *app) togglePause() {
	if a.Lesson.Asking() {
		a.forward()
	} else if a.Run.Lane().Status.Paused {
		a.Run.Send(loopcore.Resume)
		a.follow()
	} else {
		a.Run.Send(loopcore.Pause)
	}
}

// follow has the graphs keep up with the newest frame again.
func (a *app) follow() {
	for _, v := range a.views {
		v.graph.Pinned = false
	}
}

func (a *app) step(op loopcore.Op) {
	a.Run.Send(op)
	a.showPresent()
}

// showPresent turns every panel to the frame at which the loop stands.
func (a *app) showPresent() {
	for _, v := range a.views {
		v.graph.HasSelected = false
		if !v.Status.Rewound && !a.Run.About().Complete {
			v.graph.Pinned = false
		}
	}
	a.zoneCosts = nil
}

func (a *app) toolbar() {
	a.runButtons()
	a.menuButtons()
	a.meter()
	a.welcome()
}

func (a *app) pauseButton() {
	pause := widgets.Button{Label: "Pause", Room: "Resume", Hint: "Stop or go on (Space). Paused time is never counted", Disabled: a.Run.Can().Pause.WhyNot()}
	if a.Run.Lane().Status.Paused {
		pause.Label, pause.On = "Resume", true
	}
	if a.button(pause) {
		a.togglePause()
	}
}

func (a *app) runButtons() {
	can := a.Run.Can()
	a.pauseButton()
	for _, b := range []struct {
		label, hint string
		can         source.Ability
		op          loopcore.Op
	}{
		{"Step back", "Undo one update (,)", can.Rewind, loopcore.StepBack},
		{"Step update", "Run one update, and draw the new state (.)", can.StepUpdate, loopcore.StepUpdate},
		{"Step frame", "Run one frame (N)", can.StepFrame, loopcore.StepFrame},
	} {
		if a.button(widgets.Button{Label: b.label, Hint: b.hint, Disabled: b.can.WhyNot(), Beside: true}) {
			a.step(b.op)
		}
	}
	if a.button(widgets.Button{Label: "Reset", Hint: "Start again with the same settings (R)", Disabled: can.Restart.WhyNot(), Beside: true}) {
		a.Settings.Reset()
	}
}

func (a *app) menuButtons() {
	a.clockBadge()
	a.fileButtons()
	a.lessonButtons()
	a.viewButton()
	a.presentButton()
	if a.button(widgets.Button{Label: "Keys", Hint: "List the keys (F1)", Beside: true}) {
		a.showKeys()
	}
}

func (a *app) viewButton() {
	if a.button(widgets.Button{Label: "View", Hint: "Theme and scale", Beside: true}) {
		imgui.OpenPopupStr("view")
	}
	if beginMenu("view") {
		a.viewMenu()
		imgui.EndPopup()
	}
}

// beginMenu is a popup that Esc closes.
func beginMenu(id string) bool {
	open := imgui.BeginPopup(id)
	if open && imgui.IsKeyPressedBool(imgui.KeyEscape) {
		imgui.CloseCurrentPopup()
	}
	return open
}

// clockBadge says which clock is running, and offers a modelled one's speeds.
func (a *app) clockBadge() {
	color := loopcore.Green
	if a.Run.Can().Playback.OK() {
		color = loopcore.Purple
	}
	label("  "+a.Run.About().Clock+" ", color)
	a.playbackButtons()
}

func (a *app) playbackButtons() {
	if !a.Run.Can().Playback.OK() {
		return
	}
	for _, speed := range []struct {
		label string
		value float64
	}{{"1x", 1}, {"1/4x", 0.25}, {"1/20x", 0.05}} {
		if a.button(widgets.Button{Label: speed.label, On: a.Run.View().Speed == speed.value, Beside: true, Hint: "Playback speed. Unlike slow, it changes no result"}) {
			a.Run.SetSpeed(speed.value)
		}
	}
	label(" ", loopcore.Ink)
}

func (a *app) viewMenu() {
	if a.checkbox("Light theme", "Dark text on white, for a bright room", a.prefs.Light) {
		a.prefs.Light = !a.prefs.Light
	}
	fixed := ""
	if a.presenting {
		fixed = "a presentation takes its size from the window"
	}
	for i, scale := range []float32{0.75, 1, 1.25, 1.5, 2} {
		if i > 0 {
			imgui.SameLine()
		}
		if a.button(widgets.Button{Label: fmt.Sprintf("%.0f%%", scale*100), Hint: "The size of everything, as far as the window has room", On: a.prefs.Scale == scale, Disabled: fixed}) {
			a.prefs.Scale = scale
			imgui.CloseCurrentPopup() // it would grow past the window's edge
		}
	}
}

// gauge is one number of the meter, in a slot wide enough not to move its neighbours.
type gauge struct{ text, widest, hint string }

func (a *app) gauges() []gauge {
	v := a.view()
	r, f := v.reading, v.Status.Frame
	recent := ", over the last two seconds"
	if a.Run.About().Complete {
		recent = ", over the whole file"
	}
	gauges := []gauge{
		{r.FPS.Text("%.1f") + " fps", "000.0 fps", "Frames drawn per second" + recent},
		{"frame " + r.FrameMS.Text("%.2f ms"), "frame 000.00 ms", "Mean time from one frame to the next" + recent},
		{"1% low " + v.figures.Low1FPS.Text("%.1f fps"), "1% low 000.0 fps", "1000 / the mean ms of the slowest 1% of frames, since the meter was reset"},
	}
	if v.figures.LoopFigures == nil {
		return gauges
	}
	counts := fmt.Sprint("frame ", f.Index)
	if v.figures.HasUpdates() {
		counts += fmt.Sprint(", tick ", f.Tick)
	}
	return []gauge{
		gauges[0],
		{r.UPS.Text("%.1f") + " updates/s", "000.0 updates/s", "Updates per second of real time" + recent},
		{"speed " + r.Speed.Text("x%.2f"), "speed x00.00", "Game time over real time" + recent},
		gauges[1],
		{"work " + r.WorkMS.Text("%.2f ms"), "work 00.00 ms", "Mean time spent updating and rendering" + recent},
		gauges[2],
		{counts, "frame 00000, tick 00000", "Frames drawn and updates run so far"},
	}
}

func drawGauges(gauges []gauge) {
	for i, g := range gauges {
		width := max(widgets.TextWidth(g.widest), widgets.TextWidth(g.text)) + 8*widgets.Scale()
		if i > 0 {
			widgets.Beside(width)
		}
		imgui.BeginGroup()
		imgui.AlignTextToFramePadding()
		widgets.Text(g.text, loopcore.Ink)
		imgui.SameLineV(0, 0)
		imgui.Dummy(imgui.Vec2{X: width - widgets.TextWidth(g.text)})
		imgui.EndGroup()
		widgets.Hint(g.hint)
	}
}

func (a *app) meter() {
	drawGauges(a.gauges())
	if a.button(widgets.Button{Label: "Reset meter", Hint: "Forget the frames so far, in the meter and the figures", Disabled: a.Run.Can().Record.WhyNot(), Beside: true}) {
		for _, v := range a.views {
			v.ResetMeter()
		}
		a.refresh()
	}
}
