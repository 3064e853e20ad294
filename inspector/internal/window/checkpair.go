package window

import (
	"fmt"
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/film"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/out/pictures"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
)

// pairPanel shows a film of the game on two displays, side by side. The two sides play and step together, at 30 pictures a
// second. A moment is one pair of pictures.
type pairPanel struct {
	check *session.Check
	offer *checkOffer
	files *fileDialogs

	pair      *film.Pair // It is nil while there are no pictures.
	position  float64    // This is the index of the moment that is shown. It has a fraction while the film plays.
	isPlaying bool
	// hasUserPosition is set once the user has played or stepped this film. The position must then stay put when the marked
	// version of the film arrives.
	hasUserPosition bool
	scrubber        playScrubber

	reference, other texture
	painted          pairMoment // The textures hold this moment.
	paintErr         error
	scene            gamePicture // This one picture is shown if the game cannot be filmed.
}

type pairMoment struct {
	pair   *film.Pair
	moment int
}

func (p *pairPanel) now() pairMoment { return pairMoment{p.pair, int(p.position)} }

// advance switches to the session's current film, and moves the position on if the film is playing.
func (p *pairPanel) advance() {
	if next := p.check.Films().Pair(); next != p.pair {
		isSameShot := next != nil && p.pair != nil && next.Start == p.pair.Start && len(next.Moments) == len(p.pair.Moments)
		p.hasUserPosition = p.hasUserPosition && isSameShot
		p.pair = next
		if next != nil && !p.hasUserPosition {
			p.position = float64(next.ClearestMoment())
		}
	}
	if p.pair == nil || !p.isPlaying {
		return
	}
	p.hasUserPosition = true
	p.position += float64(imgui.CurrentIO().DeltaTime()) * probe.FilmRate
	if int(p.position) >= len(p.pair.Moments) {
		p.position = 0
	}
}

func (p *pairPanel) goTo(moment int) {
	p.isPlaying = false
	p.hasUserPosition = true
	p.position = float64(min(max(moment, 0), len(p.pair.Moments)-1))
}

func (p *pairPanel) whyNot() string { return unless(p.pair != nil, "there is no film") }

func (p *pairPanel) playBoth() command {
	return command{
		label: "Play or pause both displays", key: key{code: imgui.KeySpace, name: "Space"}, whyNot: p.whyNot(),
		do: func() { p.isPlaying = !p.isPlaying },
	}
}

func (p *pairPanel) stepping(label string, k key, by int) command {
	k.repeats = true
	return command{label: label, key: k, whyNot: p.whyNot(), do: func() { p.goTo(int(p.position) + by) }}
}

func (p *pairPanel) stepBack() command {
	return p.stepping("Step both back 1/30 s", key{code: imgui.KeyComma, name: ","}, -1)
}

func (p *pairPanel) stepOn() command {
	return p.stepping("Step both on 1/30 s", key{code: imgui.KeyPeriod, name: "."}, 1)
}

// drawControls draws the play and step buttons, and cuts their space from the left of bar.
func (p *pairPanel) drawControls(bar *ui.Rect, withLabels bool) {
	play := ui.Button{Label: "Play both", Name: "Play both", Icon: ui.Play, Kind: ui.Primary}
	playWidth := play.Width()
	if p.isPlaying {
		play.Label = "Pause"
		play.Icon = ui.Pause
	}
	back := ui.Button{Name: "Frame back", Icon: ui.StepBack}
	on := ui.Button{Name: "Frame on", Icon: ui.StepOn}
	if withLabels {
		back.Label = "Frame"
		on.Label = "Frame"
	}
	draw := func(b ui.Button, width float64, c command) {
		b.Hint = c.described()
		if b.DrawIn(bar.CutLeft(width).Centered(toolbarControls)) && c.applies() {
			c.do()
		}
		bar.CutLeft(ui.Gap)
	}
	draw(play, playWidth, p.playBoth())
	draw(back, back.Width(), p.stepBack())
	draw(on, on.Width(), p.stepOn())
}

func (p *pairPanel) draw(r ui.Rect, result *summary.Check) {
	films := p.check.Films()
	r = r.Inset(ui.Pad, 0)
	r.CutBottom(ui.Tight)
	head := r.CutTop(cardTitleHeight)
	p.drawFoot(r.CutBottom(ui.ControlHeight+ui.Gap), result)
	if !films.Can() {
		ui.Strong.WriteIn(head, ui.Left, "What the copy showed", ui.Ink)
		p.drawScene(r, result)
		return
	}
	p.drawRates(&head, result)
	ui.Strong.WriteIn(head, ui.Left, "The same moment on two displays", ui.Ink)
	p.drawScrubber(r.CutBottom(playScrubberHeight), result)
	switch {
	case films.Err() != nil:
		ui.Empty(r, "It could not be filmed. "+readable.Sentence(films.Err().Error()))
	case p.pair == nil:
		ui.Fill(r, ui.Well(), ui.ControlRadius)
		ui.Empty(r, fmt.Sprintf("Filming it at 60 Hz and at %g Hz...", films.Rate()))
	default:
		p.drawPictures(r)
	}
}

// drawScene shows the check's single screenshot, for a game that cannot be filmed.
func (p *pairPanel) drawScene(r ui.Rect, result *summary.Check) {
	if result.Picture == nil {
		ui.Empty(r, "No picture of it could be taken.")
		return
	}
	p.scene.show(result.Picture)
	p.scene.drawIn(p.scene.fit(r, ui.Center))
}

func (p *pairPanel) drawRates(head *ui.Rect, result *summary.Check) {
	films := p.check.Films()
	rates := result.RatesToFilm()
	for i := len(rates) - 1; i >= 0; i-- {
		label := fmt.Sprintf("%g Hz", rates[i])
		chip := ui.Button{Label: label, Name: "Show " + label, Hint: "Show this display beside 60 Hz", Kind: ui.Chip, On: rates[i] == films.Rate()}
		if chip.DrawIn(head.CutRight(chip.Width()).Centered(ui.RowHeight)) {
			films.Choose(films.Start(), rates[i])
		}
	}
	head.CutRight(ui.Gap)
}

func (p *pairPanel) drawScrubber(r ui.Rect, result *summary.Check) {
	films := p.check.Films()
	now := films.Start()
	if p.pair != nil {
		now = p.pair.TimeOf(int(p.position))
	}
	switch wanted, asks := p.scrubber.draw(r, result, films.Start(), now); {
	case asks == asksForFilm:
		films.Choose(wanted, films.Rate())
	case asks == asksForMoment && p.pair != nil:
		p.goTo(int((wanted - p.pair.Start) * probe.FilmRate / time.Second))
	}
}

func (p *pairPanel) drawPictures(r ui.Rect) {
	if now := p.now(); now != p.painted {
		p.painted = now
		reference, other, err := pictures.OfMoment(now.pair, now.moment)
		p.reference.set(reference)
		p.other.set(other)
		p.paintErr = err
	}
	if p.paintErr != nil {
		ui.Empty(r, "This picture cannot be shown: "+p.paintErr.Error())
		return
	}
	r.CutTop(ui.Strong.LineHeight())
	left := p.reference.fit(r.CutLeft((r.Width-ui.Pad)/2), ui.Right)
	r.CutLeft(ui.Pad)
	right := p.other.fit(r, ui.Left)
	p.reference.drawIn(left)
	p.other.drawIn(right)
	rateColor := ui.Ink
	if p.pair.WasCompared {
		rateColor = ui.Fault // The boxes around the differences have this colour too.
	}
	// Write the rates above the pictures, because games often have their own text in the corners.
	ui.Strong.Write(left.X, left.Y-ui.Strong.LineHeight()-2, "60 Hz", ui.Accent)
	ui.Strong.Write(right.X, right.Y-ui.Strong.LineHeight()-2, fmt.Sprintf("%g Hz", p.pair.Rate), rateColor)
}

// drawFoot draws the film's caption, and the buttons to save the check or to play at its rate.
func (p *pairPanel) drawFoot(r ui.Rect, result *summary.Check) {
	films := p.check.Films()
	isFilmed := p.pair != nil && !films.Running()
	shown := *result
	if isFilmed {
		shown.Pair = p.pair
	}
	if save := (ui.Button{Label: "Save as...", Name: "Save the check", Hint: "A report, or a GIF"}); titleLink(&r, save) {
		imgui.OpenPopupStr("save the check")
	}
	ui.Popup("save the check", func() {
		if (ui.MenuItem{Label: "Save a report...", Hint: "One HTML file that opens anywhere"}).Draw() {
			p.files.askToExportCheck(shown)
		}
		if films.Running() {
			ui.MenuNote("A GIF can be saved once the film is done")
		}
		if isFilmed && (ui.MenuItem{Label: "Save a GIF...", Hint: "Both displays, for a bug report"}).Draw() {
			p.files.askToSaveGIF(shown)
		}
	})
	if !films.Can() {
		return
	}
	live := ui.Button{Label: fmt.Sprintf("Play at %g Hz", films.Rate()), Hint: "Play the live game yourself, as on this display"}
	if titleLink(&r, live) {
		p.offer.play(films.Rate())
	}
	switch {
	case isFilmed:
		ui.Small.WriteWrapped(r, p.pair.CaptionAt(int(p.position)), ui.Muted)
	case p.pair != nil:
		ui.Small.WriteWrapped(r, "Finding what differs...", ui.Accent)
	}
}

// load uploads the new pictures to the GPU. Call it between frames, on the thread that draws.
func (p *pairPanel) load() {
	p.reference.load()
	p.other.load()
	p.scene.load()
}
