package window

import (
	"fmt"
	"math"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/base/glossary"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/slides"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
	"github.com/loopscope/loopscope/widgets/chart"
)

const (
	laneHeadingHeight = 22
	// A lane needs these heights for one comb under its scene, and for two.
	oneCombHeight, twoCombsHeight = 84, 150
	// A note says that the window is skipping frames if the game's frame rate is this fraction higher than the window's.
	behindShare = 0.08
)

// scenePanel draws the lanes of a game that we run or replay.
type scenePanel struct {
	run      *session.Run
	settings *session.Settings
	views    *views

	isOnSlide bool // Slides leave out technical notes, such as the window's own frame rate.
	stepping  stepView
	dragged   [2]float64 // This is the last pointer position that was sent to the scene.
	surface   widgets.Surface
}

func (p *scenePanel) draw(r ui.Rect) {
	steadyScene := lanes.MovesSteadily(p.settings.Spec().Settings)
	p.isOnSlide = false
	r = r.Inset(ui.Pad, ui.Gap)
	v := p.views.selected()
	if v.hasAccumulator() && r.Height >= oneCombHeight+accumulatorHeight {
		p.stepping.drawAccumulator(r.CutBottom(accumulatorHeight), v)
	}
	p.drawLanes(r, !p.run.About().Builtin || steadyScene)
}

// isStepping reports whether the user is stepping the loop, so that the step panel is needed. Call it once in each window frame.
func (p *scenePanel) isStepping() bool {
	v := p.views.selected()
	return v.Canvas != nil && p.stepping.follow(v)
}

func (p *scenePanel) drawStep(r ui.Rect) { p.stepping.drawMove(r, p.views.selected()) }

func (p *scenePanel) drawOnSlide(r ui.Rect, withComb bool) {
	p.isOnSlide = true
	p.drawLanes(r.Inset(ui.Pad, ui.Gap), withComb)
}

func (p *scenePanel) drawLanes(r ui.Rect, withComb bool) {
	all := p.views.all()
	for _, v := range all {
		if v.Panic != "" {
			drawPanic(r, v.Panic)
			return
		}
	}
	each := r.Height / float64(len(all))
	combHeight := 0.0
	switch {
	case !withComb || each < oneCombHeight:
	case each < twoCombsHeight:
		combHeight = chart.StripRow
	default:
		combHeight = 2 * chart.StripRow
	}
	view := p.run.View()
	view.Width, view.Height = math.Floor(r.Width), max(math.Floor(each-laneHeadingHeight-combHeight), 1)
	p.run.SetView(view)
	for i, v := range all {
		lane := r.CutTop(each)
		imgui.PushIDInt(int32(i))
		p.drawHeading(lane.CutTop(laneHeadingHeight), i, v)
		ui.MoveTo(lane.CutTop(view.Height))
		if v.Canvas != nil {
			p.drawScreen(i, v, lane.Width, view.Height)
		}
		if now, ok := v.Now(); ok && combHeight > 0 && v.figures.HasJudder() {
			ui.MoveTo(lane)
			p.surface.Draw("##comb", lane.Width, combHeight, func(c *loopcore.Canvas, _ widgets.Pointer) { chart.Strip(c, &v.History, now) })
			widgets.Hint(glossary.Comb.String())
		}
		imgui.PopID()
	}
}

// drawScreen paints what the lane's display shows. It also sends mouse drags to a scene that uses them.
func (p *scenePanel) drawScreen(lane int, v *laneView, width, height float64) {
	canvas := v.Canvas
	if v.Bands != nil {
		canvas = new(loopcore.Canvas)
	}
	pointer := widgets.Picture("##canvas", width, height, canvas)
	isDragged := imgui.IsItemActive()
	ui.Spot("screen")
	paintBands(v.Bands, width, height)
	if pointer.Clicked {
		p.run.Select(lane)
	}
	place := [2]float64{pointer.X / width, pointer.Y / height}
	if isDragged && place != p.dragged && p.run.About().Builtin && lanes.TakesPointer(v.Status.Settings) {
		p.dragged = place
		p.run.Source().Send(lane, loopcore.Command{Op: loopcore.Input, Name: "pointer_x", Value: place[0]})
		p.run.Source().Send(lane, loopcore.Command{Op: loopcore.Input, Name: "pointer_y", Value: place[1]})
	}
}

// paintBands shows tearing. It covers the last imgui item with horizontal bands, each from a different frame.
func paintBands(bands []lanes.Band, width, height float64) {
	corner, far := imgui.ItemRectMin(), imgui.ItemRectMax()
	// Round each edge, because clipping works in whole pixels and would otherwise leave a gap.
	edge := func(band lanes.Band) float32 {
		return float32(math.Round(float64(corner.Y) + band.Top*float64(far.Y-corner.Y)))
	}
	for i, band := range bands {
		top := imgui.Vec2{X: corner.X, Y: edge(band)}
		bottom := far
		if i+1 < len(bands) {
			bottom.Y = edge(bands[i+1])
		}
		imgui.PushClipRect(top, bottom, true)
		imgui.SetCursorScreenPos(corner)
		// Ignore the pointer here, because drawScreen's item has already handled it.
		widgets.Picture(fmt.Sprint("##band", i), width, height, band.Canvas)
		imgui.PopClipRect()
	}
}

func (p *scenePanel) drawHeading(r ui.Rect, i int, v *laneView) {
	hasOthers := len(p.views.all()) > 1
	title, color := slides.SceneTitle(p.run.Lanes(), i), ui.Ink
	if hasOthers && i == p.run.Selected() {
		color = ui.Accent
	}
	ui.Strong.WriteIn(r.CutLeft(ui.Strong.Width(title)), ui.Left, title, color)
	note := func(text, hint string) {
		if width := ui.Small.Width(text) + ui.Wide; width <= r.Width {
			place := r.CutLeft(width)
			ui.Small.WriteIn(place, ui.Right, text, ui.Muted)
			ui.HintOver(place, hint)
		}
	}
	if hasOthers && v.hasFrames() {
		if !p.isOnSlide && v.figures.HasJudder() && v.reading.JudderMS.Known() {
			note(v.judderText(), glossary.Judder.String())
		}
		if !p.isOnSlide && v.reading.LatencyMS.Known() {
			note(fmt.Sprintf("latency %.1f ms", v.reading.LatencyMS), glossary.Latency.String())
		}
		for _, n := range slides.NotesOn(v.reading, p.run.Lanes()) {
			note(n.Text, n.Hint)
		}
	}
	made, shown := float64(v.reading.FPS), float64(imgui.CurrentIO().Framerate())
	if p.run.Can().Playback.OK() {
		made *= p.run.View().Speed
	}
	if !p.isOnSlide && !v.Status.Paused && made > shown*(1+behindShare) {
		note(fmt.Sprintf("this window shows only %.0f fps", shown), "This window draws less often than the game. The graphs have every frame")
	}
}

func (v *laneView) judderText() string {
	if !v.blendIsAssumed() {
		return fmt.Sprintf("judder %.1f ms", v.reading.JudderMS)
	}
	return fmt.Sprintf("judder assumed: %.1f ms with alpha, %.1f without", v.reading.JudderMS, *v.figures.UnblendedJudderMS)
}

func drawPanic(r ui.Rect, stack string) {
	ui.Scroll("stack", r, func() {
		ui.Body.Paragraph("The game panicked, and is paused. Its history is intact: step back, or restart.", ui.Fault)
		if (ui.Button{Label: "Copy the stack", Hint: "Put it on the clipboard"}).Draw() {
			imgui.SetClipboardText(stack)
		}
		ui.SmallCode.Paragraph(stack, ui.Ink)
	})
}
