package window

import (
	"fmt"
	"strings"
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/base/glossary"
	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
	"github.com/loopscope/loopscope/widgets/chart"
)

const (
	// The picture takes at most this fraction of the panel's width.
	pictureShare = 0.45
	groupHeight  = 42
	// combInterval is how often a running game's combs are refreshed. A faster rate would be too blurred to read.
	combInterval = 100 * time.Millisecond
)

// gamePanel shows a game that draws in its own window. It has the last screenshot up to the selected frame, and a comb for each
// group of moving objects. A comb has a mark where the object was drawn in each frame.
type gamePanel struct {
	run      *session.Run
	views    *views
	commands *commands

	picture gamePicture
	combs   []motion.Comb
	combsOf struct {
		lane     *laneView
		position int64
		at       time.Time
	}
	surface widgets.Surface
}

func (p *gamePanel) applies() bool {
	v := p.views.selected()
	return v.has.pictures || v.Pictures > 0 || p.run.About().Attached && v.figures.HasJudder() && v.hasFrames()
}

// drawWaiting says what the game is waiting for, or how it ended.
func (p *gamePanel) drawWaiting(r ui.Rect) {
	const widest = 640 // A longer line is hard to read.
	about := p.run.About()
	hasExited := about.State == source.Ended && about.Exit != ""
	if hasExited {
		about.Invitation = ""
	}
	ui.Scroll("waiting", r.Inset(max(r.Width-widest, 0)/2, r.Height/8), func() {
		ui.SlideTitle.Paragraph(about.Clock, ui.Ink)
		ui.Space(ui.Gap)
		ui.Body.Paragraph(p.waitingText(about, hasExited), ui.Muted)
		ui.Space(ui.Pad)
		if about.Invitation != "" && (ui.Button{Label: "Copy that line", Hint: "Put it on the clipboard"}).Draw() {
			imgui.SetClipboardText(about.Invitation)
		}
		if attach := p.commands.attach(); attach.applies() && (ui.Button{Label: "Attach another game", Beside: about.Invitation != ""}).Draw() {
			attach.do()
		}
	})
}

func (p *gamePanel) waitingText(about source.About, hasExited bool) string {
	var paragraphs []string
	add := func(applies bool, text string) {
		if applies && text != "" {
			paragraphs = append(paragraphs, text)
		}
	}
	isCommand := p.commands.game.Text() != "" && !p.commands.game.IsPage()
	add(isCommand && about.State == source.Waiting, "The command is running, and no frame has come from it yet.")
	add(!hasExited, about.Instruction)
	add(!hasExited, about.Invitation)
	add(!hasExited && about.Unseen != "", readable.Sentence("If no frame comes: "+about.Unseen))
	add(hasExited, "It ended before loopscope saw a frame.")
	add(hasExited, readable.Sentence(about.Unseen))
	add(true, about.Refusal)
	return strings.Join(paragraphs, "\n\n")
}

func (p *gamePanel) draw(r ui.Rect) { p.drawArranged(r, false) }

// drawOnSlide draws the picture as large as possible, with one comb below it.
func (p *gamePanel) drawOnSlide(r ui.Rect) { p.drawArranged(r, true) }

func (p *gamePanel) drawArranged(r ui.Rect, isStacked bool) {
	v := p.views.selected()
	position, ok := v.Now()
	if !ok {
		ui.Empty(r, "Waiting for the first frame.")
		return
	}
	if v.graph.HasSelected {
		position = v.graph.Selected
	}
	r = r.Inset(ui.Pad, ui.Pad)
	place := ui.Rect{X: r.X, Y: r.Y, Width: r.Width * pictureShare, Height: r.Height}
	if isStacked {
		place = r
		place.CutBottom(ui.Gap + ui.Body.LineHeight() + ui.Tight + groupHeight)
	}
	p.picture.show(v.PictureAt(position))
	shown := p.picture.fit(place, ui.Left)
	p.picture.drawIn(shown)
	if shown.Width > 0 {
		widgets.Hint("The last picture up to this frame. One is taken a few times a second, and at each step")
		if isStacked {
			r.CutTop(place.Height + ui.Gap)
		} else {
			r.CutLeft(shown.Width + ui.Wide)
		}
		labelPicture(shown, v, position, p.run.About().Attached && p.run.About().State == source.Live)
	}
	p.drawMotion(r, v, position)
}

func labelPicture(picture ui.Rect, v *laneView, position int64, isLive bool) {
	text := "live"
	if v.graph.HasSelected || v.Status.Paused || v.Hang.Stuck || !isLive {
		text = fmt.Sprint("frame ", v.History.Frame(position).Index)
	}
	tag := ui.Rect{X: picture.X + ui.Tight, Y: picture.Y + ui.Tight, Width: ui.Small.Width(text) + ui.Pad, Height: ui.Small.LineHeight() + 2}
	if tag.Width < picture.Width {
		ui.Fill(tag, ui.Card.Fade(0.85), ui.Tight)
		ui.Small.WriteIn(tag, ui.Center, text, ui.Ink)
	}
}

func (p *gamePanel) drawMotion(r ui.Rect, v *laneView, position int64) {
	heading := r.CutTop(ui.Body.LineHeight() + ui.Tight)
	ui.Strong.WriteIn(heading, ui.Left, "What moves", ui.Ink)
	ui.HintOver(r, glossary.Comb.String())
	if last := &p.combsOf; last.lane != v || last.position != position && time.Since(last.at) >= combInterval {
		p.combs = v.Combs(position)
		last.lane, last.position = v, position
		last.at = time.Now()
	}
	const key = "One mark for each frame. Red is a repeat or a jump."
	if height := ui.Small.Height(key, r.Width); len(p.combs) > 0 && r.Height >= float64(len(p.combs))*groupHeight+height {
		ui.Small.WriteWrapped(r.CutBottom(height), key, ui.Muted)
	}
	for i, comb := range p.combs {
		if i == 0 || r.Height >= groupHeight {
			drawComb(r.CutTop(groupHeight), comb)
		}
	}
	switch {
	case len(p.combs) > 0:
	case v.figures.HasJudder() && stats.HasJudder(new(v.History.Report(position))):
		// Drawn positions are kept for only two minutes, and are not in recordings. Without them, draw one comb
		// from the frames' judder.
		ui.MoveTo(r)
		p.surface.Draw("##comb", r.Width, min(r.Height, chart.StripRow), func(c *loopcore.Canvas, _ widgets.Pointer) { chart.Strip(c, &v.History, position) })
	default:
		ui.Small.WriteWrapped(r.CutTop(2*groupHeight), "Nothing moves steadily at this frame.", ui.Muted)
	}
}
