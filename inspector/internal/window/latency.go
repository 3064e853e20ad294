package window

import (
	"cmp"
	"fmt"
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/diagrams"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

// excerptInterval leaves time to read one press before the next is shown.
const excerptInterval = 1500 * time.Millisecond

// latencyPanel follows one press from the input to its picture.
type latencyPanel struct {
	run      *session.Run
	settings *session.Settings
	notices  *session.Notices
	views    *views

	excerpt    diagrams.Excerpt
	hasExcerpt bool
	takenAt    time.Time
	takenOf    excerptKey
	share      float64 // This is when the press comes, as a fraction of the time between two updates.
	isHeld     bool    // The pointer is over the plot, so the excerpt is not refreshed.
	surface    widgets.Surface
}

// excerptKey identifies the frames that the excerpt was taken from. When it changes, a new excerpt is taken at once.
type excerptKey struct {
	run, lane int
	since     int64
	stillAt   int64 // This is the current position of a paused run or a file. It is 0 for a running game.
}

func (p *latencyPanel) applies() bool { return p.views.selected().figures.HasLatency() }

func (p *latencyPanel) takeExcerpt(v *laneView) {
	now, hasFrames := v.Now()
	key := excerptKey{run: p.run.Number(), lane: p.run.Selected(), since: v.Since}
	from := v.Since
	if v.Status.Paused || p.run.About().Complete {
		key.stillAt = now
	}
	if p.run.About().Complete {
		from = 0
		// A file opens at its first frame, but a press takes several frames to reach the screen. So look ahead.
		const framesAhead = 120
		_, end := v.History.Bounds()
		now = min(now+framesAhead, end-1)
	}
	isDue := !p.isHeld && time.Since(p.takenAt) >= excerptInterval
	if hasFrames && (key != p.takenOf || !p.hasExcerpt || isDue) {
		p.excerpt, p.hasExcerpt = diagrams.ExcerptOf(&v.History, from, now)
		p.takenOf = key
		p.takenAt = time.Now()
	}
}

func (p *latencyPanel) draw(r ui.Rect) {
	v := p.views.selected()
	p.takeExcerpt(v)
	mean := v.reading.Latency
	ui.Scroll("latency", r, func() {
		if mean == nil || !p.hasExcerpt {
			ui.Body.Paragraph(diagrams.NoPressYet, ui.Muted)
			return
		}
		p.drawHeading(v)
		press := diagrams.Press{Excerpt: p.excerpt, Share: p.share, Mean: mean}
		p.surface.Draw("##press", ui.Room().Width, diagrams.PressHeight, func(c *loopcore.Canvas, pointer widgets.Pointer) {
			p.isHeld = pointer.Hovered
			if imgui.IsItemActive() {
				p.share = press.ShareAt(pointer.X, c.Width)
			}
			press.Draw(c)
		})
		ui.Spot("press")
		ui.Small.Paragraph("Drag the press to make it come earlier or later. It is assumed that a frame reads its input as it starts.", ui.Muted)
	})
}

func (p *latencyPanel) drawHeading(v *laneView) {
	row := ui.Reserve(ui.ControlHeight)
	settings := p.settings.Spec().Settings
	hasDisplay := v.reading.Latency.DisplayMS.Known()
	offer := func(label, hint string, patch loopcore.Patch) {
		button := ui.Button{Label: label, Hint: hint, Kind: ui.Link}
		const leastHeading = 300
		if row.Width-button.Width() >= leastHeading && button.DrawIn(row.CutRight(button.Width())) {
			p.notices.Report(p.settings.Edit(patch))
		}
		row.CutRight(ui.Pad)
	}
	if !hasDisplay && p.run.Source().Takes("queue").OK() {
		display := loopcore.Patch{"queue": "2", "refresh": fmt.Sprint(cmp.Or(settings.Refresh, 60))}
		offer("Include the display", "Model vsync, with a queue of 2 frames. Change it under Display", display)
	}
	if p.run.About().RunsSetup && p.run.About().Builtin && !lanes.TakesPointer(settings) {
		offer("Try it by hand", "Run the scene in which you drag a handle", loopcore.Patch{"scene": "drag"})
	}
	text := fmt.Sprintf("%.1f ms from a press to its picture, on average", v.reading.LatencyMS)
	if !hasDisplay {
		text = fmt.Sprintf("%.1f ms from a press until it is drawn, on average", v.reading.LatencyMS)
	}
	ui.Strong.WriteIn(row, ui.Left, text, ui.Ink)
}
