package window

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/judge/lessons"
	"github.com/loopscope/loopscope/inspector/internal/out/slides"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
	"github.com/loopscope/loopscope/widgets"
)

// A presentation is laid out in at least this much room, and scaled to the window.
const slideWidth, slideHeight = 780, 585

const (
	// A page's text takes this fraction of the width, within these bounds in px, and never over half.
	wordsShare                      = 0.38
	leastWordsWidth, mostWordsWidth = 320, 460
	slideMeterHeight                = 54
	// A picture's stagePart.weight is its preferred height divided by this.
	heightOfWeight = 85
	// Beside code, a scene or a picture gets at least this height.
	leastPartHeight = 130
)

// freePage is what presentation mode shows when there is no lesson.
var freePage = presets.Page{
	Show:     []string{"scene", "strip", "graph", "meter"},
	Controls: []string{"fps", "step", "slow", "loop", "blend"},
}

// gamePage is what presentation mode shows for an attached game. The game's picture gets most of the room.
var gamePage = presets.Page{
	Show:     []string{"scene", "graph"},
	Controls: []string{"refresh", "slow", "fps", "step"},
}

// isLessonPage reports whether a page comes from a lesson. It is false for freePage and gamePage.
func isLessonPage(page *presets.Page) bool { return page != &freePage && page != &gamePage }

// lessonPanel shows a page's words and controls, and only the panels that it names.
type lessonPanel struct {
	run     *session.Run
	presets *session.Presets
	lesson  *session.Lesson
	screen  *screen

	header   *header
	words    *wordsPanel
	scene    *scenePanel
	game     *gamePanel
	timeline *timelinePanel
	code     *codePanel
	displays *checkOffer

	surface widgets.Surface
}

// page returns the page to draw, or nil if the whole inspector is to be shown.
func (p *lessonPanel) page() *presets.Page {
	page := p.presets.Page()
	inLesson := page != nil && !p.run.About().Complete
	if inLesson && (!p.screen.wholeInspector || p.screen.presenting) {
		return page
	}
	if p.screen.presenting && p.run.About().Attached {
		return &gamePage
	}
	if p.screen.presenting {
		return &freePage
	}
	return nil
}

func (p *lessonPanel) draw(r ui.Rect, page *presets.Page) {
	if p.screen.presenting {
		r = r.Inset(0, ui.Gap)
	} else {
		p.drawBar(r.CutTop(headerHeight))
		page = cmp.Or(p.page(), page) // A click in the bar may have turned the page.
	}
	words := r.CutLeft(min(max(r.Width*wordsShare, leastWordsWidth), mostWordsWidth, r.Width/2))
	r.CutLeft(ui.Gap)
	ui.PaintCard(words)
	if p.screen.presenting {
		ui.Small.WriteIn(words.CutBottom(ui.ControlHeight).Inset(ui.Pad, 0), ui.Left, p.footer(page), ui.Muted)
	}
	var underWords ui.Rect
	ui.Scroll("words", words, func() {
		p.words.draw(page, cmp.Or(page.Title, p.presets.Content().Title, p.run.Lane().Title))
		if page == &gamePage {
			p.displays.drawOnSlide()
		}
		underWords = words
		underWords.CutTop(min(ui.Room().Y-words.Y, words.Height))
	})
	p.drawStage(r, underWords, page)
}

func (p *lessonPanel) place() string {
	return fmt.Sprintf("%d of %d", p.presets.PageIndex()+1, len(p.presets.Content().Pages))
}

func (p *lessonPanel) footer(page *presets.Page) string {
	if !isLessonPage(page) && p.run.Lane().Status.Paused {
		return "N steps one frame. Space resumes."
	}
	if !isLessonPage(page) {
		return "Space pauses. Esc leaves."
	}
	if p.lesson.StepsCode() {
		return p.place() + ". Each click runs one line."
	}
	return p.place()
}

func (p *lessonPanel) drawBar(r ui.Rect) {
	button := func(b ui.Button) bool {
		clicked := b.DrawIn(r.CutRight(b.Width()).Centered(ui.ControlHeight + ui.Tight))
		r.CutRight(ui.Tight)
		return clicked
	}
	width := r.Width
	isNarrow := width < narrowWidth
	if present := p.header.commands.present(); !isNarrow && button(ui.Button{Label: present.label, Hint: present.described(), Kind: ui.Quiet}) {
		present.do()
	}
	whole := ui.Button{Label: "Whole inspector", Hint: "Show every control and panel. The Learn menu goes back to the page", Kind: ui.Quiet}
	if isNarrow {
		whole.Label, whole.Name = "", whole.Label
		whole.Icon = ui.Close
	}
	if button(whole) {
		p.screen.wholeInspector = true
	}
	if button(ui.Button{Name: "Next page", Hint: "The next page (PageDown)", Icon: ui.Next}) {
		p.lesson.Flip(1)
	}
	ui.Body.WriteIn(r.CutRight(ui.Body.Width(p.place())+ui.Wide), ui.Center, p.place(), ui.Ink)
	if button(ui.Button{Name: "Page before", Hint: "The page before (PageUp)", Icon: ui.Previous}) {
		p.lesson.Flip(-1)
	}
	p.header.drawControls(r, width)
}

// stagePart is a panel that a page can name.
type stagePart struct {
	name   string
	weight float64 // The panels share the height in proportion to their weights.
	draw   func(ui.Rect)
}

// drawStage stacks the page's panels in r, beside the text. If the code is long, it gets all of r, and the other panels move
// under the text if they fit there.
func (p *lessonPanel) drawStage(r, underWords ui.Rect, page *presets.Page) {
	show := slides.Shown(page)
	has := func(name string) bool { return slices.Contains(show, name) }
	if page == &gamePage && p.game.views.selected().figures.HasUpdates() {
		show = []string{"scene", "updates"}
	}
	if has("meter") {
		meter := r.CutTop(slideMeterHeight)
		r.CutTop(ui.Gap)
		ui.PaintCard(meter)
		gauges := p.header.gauges()
		if isLessonPage(page) {
			gauges = slides.Taught(gauges, lessons.Texts(*page))
		}
		drawGauges(meter.Inset(ui.Pad, 0), gauges, ui.Left)
	}
	scene := stagePart{"scene", 0.7 + 0.65*float64(len(p.run.Lanes())), func(r ui.Rect) { p.scene.drawOnSlide(r, has("strip")) }}
	if p.run.Lane().Canvas == nil {
		scene = stagePart{"scene", 3.2, p.game.drawOnSlide}
	}
	parts := []stagePart{scene}
	for _, picture := range slides.PicturesIn(show) {
		weight := picture.Height(len(p.run.Lanes())) / heightOfWeight
		parts = append(parts, stagePart{picture.Name, weight, func(r ui.Rect) { p.drawPicture(r, picture) }})
	}
	parts = append(parts,
		stagePart{"diagram", 1.5, p.code.drawDiagram},
		stagePart{"graph", 1.2, func(r ui.Rect) { p.timeline.drawOnSlide(r, true) }},
		stagePart{"updates", 1.4, func(r ui.Rect) { p.timeline.drawOnSlide(r, false) }},
	)
	parts = slices.DeleteFunc(parts, func(part stagePart) bool { return !has(part.name) })
	if has("code") {
		isLesson, withButtons := isLessonPage(page), !p.screen.presenting
		code := stagePart{"code", 1, func(r ui.Rect) { p.code.drawOnSlide(r, isLesson, withButtons) }}
		wanted := p.code.heightOnSlide(r.Width, isLesson, withButtons)
		others := float64(len(parts)) * leastPartHeight
		// A question or a task changes the text's height as the student works. Panels under that text would jump about.
		wordsStay := page.Question == "" && page.Task == nil && p.screen.presenting
		if len(parts) == 0 || wanted > r.Height-others && wordsStay && underWords.Height >= others {
			stack(r, []stagePart{code})
			r = underWords
		} else {
			stack(r.CutBottom(min(wanted, max(r.Height-others, r.Height/2))), []stagePart{code})
			r.CutBottom(ui.Gap)
		}
	}
	stack(r, parts)
}

// stack draws each part in its own card, from top to bottom. The heights are in proportion to the weights.
func stack(r ui.Rect, parts []stagePart) {
	totalWeight := 0.0
	for _, part := range parts {
		totalWeight += part.weight
	}
	height := r.Height - ui.Gap*float64(len(parts)-1)
	for _, part := range parts {
		card := r.CutTop(height * part.weight / totalWeight)
		r.CutTop(ui.Gap)
		ui.PaintCard(card)
		ui.Panel(part.name, card, func() { part.draw(card) })
	}
}

func (p *lessonPanel) drawPicture(r ui.Rect, picture slides.Picture) {
	r = r.Inset(ui.Pad, ui.Gap)
	ui.MoveTo(r)
	p.surface.Draw("##"+picture.Name, r.Width, r.Height, func(c *loopcore.Canvas, _ widgets.Pointer) { picture.Draw(c, p.run.Lanes()) })
}
