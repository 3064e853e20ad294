package window

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/judge/lessons"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/presets"
)

// A presentation is laid out in at least this much room, and scaled to the window.
const slideWidth, slideHeight = 780, 585

const (
	// A page's words take this share of the width, within these bounds, and never over half.
	wordsShare                      = 0.38
	leastWordsWidth, mostWordsWidth = 320, 460
	slideMeterHeight                = 54
)

// freePage is what presentation mode shows when there is no lesson.
var freePage = presets.Page{
	Show:     []string{"scene", "strip", "graph", "meter"},
	Controls: []string{"fps", "step", "slow", "loop", "blend"},
}

// lessonPanel shows a page's words and controls, and only the panels that it names.
type lessonPanel struct {
	run     *session.Run
	presets *session.Presets
	lesson  *session.Lesson
	screen  *screen

	header   *header
	controls *controls
	scene    *scenePanel
	game     *gamePanel
	timeline *timelinePanel
	code     *codePanel
}

// page returns nil if the whole inspector is to be shown.
func (p *lessonPanel) page() *presets.Page {
	page := p.presets.Page()
	inLesson := page != nil && !p.run.About().Complete
	if inLesson && (!p.screen.wholeInspector || p.screen.presenting) {
		return page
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
	}
	words := r.CutLeft(min(max(r.Width*wordsShare, leastWordsWidth), mostWordsWidth, r.Width/2))
	r.CutLeft(ui.Gap)
	ui.PaintCard(words)
	if p.screen.presenting {
		ui.Small.WriteIn(words.CutBottom(ui.ControlHeight).Inset(ui.Pad, 0), ui.Left, p.footer(page), ui.Muted)
	}
	ui.Scroll("words", words, func() { p.drawWords(page) })
	p.drawStage(r, page)
}

func (p *lessonPanel) place() string {
	return fmt.Sprintf("%d of %d", p.presets.PageIndex()+1, len(p.presets.Content().Pages))
}

func (p *lessonPanel) footer(page *presets.Page) string {
	if page == &freePage {
		return "Space pauses. Esc leaves."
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
	whole := ui.Button{Label: "Whole inspector", Hint: "Show every control and panel. Learn has the way back", Kind: ui.Quiet}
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

// prose joins the lines of each paragraph, as the file wraps them for its own width.
func prose(text string) string {
	paragraphs := strings.Split(lessons.Plain(text), "\n\n")
	for i, p := range paragraphs {
		paragraphs[i] = strings.Join(strings.Fields(p), " ")
	}
	return strings.Join(paragraphs, "\n\n")
}

func (p *lessonPanel) drawWords(page *presets.Page) {
	ui.SlideTitle.Paragraph(prose(cmp.Or(page.Title, p.presets.Content().Title, p.run.Lane().Title)), ui.Ink)
	ui.Prose.Paragraph(prose(page.Text), ui.Ink)
	if page.Question != "" {
		ui.Rule()
		p.drawQuestion(page)
	}
	if p.lesson.Asking() {
		return
	}
	if page.Task != nil {
		ui.Rule()
		p.drawTask(page.Task)
	}
	if len(page.Controls) > 0 {
		ui.Rule()
	}
	for _, key := range page.Controls {
		p.controls.draw(key)
	}
}

func (p *lessonPanel) drawQuestion(page *presets.Page) {
	if p.lesson.Asking() {
		ui.Prose.Paragraph("Predict: "+prose(page.Question), ui.Notice)
		for i, choice := range page.Choices {
			if drawChoice(string(rune('A'+i%26)), prose(choice)) {
				p.lesson.Predict(i + 1)
			}
		}
		return
	}
	ui.Body.Paragraph(prose(page.Question), ui.Muted)
	verdict, color := "Answer: ", ui.Accent
	if p.lesson.Guess() == page.Answer {
		verdict = "Right: "
	} else if p.lesson.Guess() != session.Revealed {
		verdict, color = "Not so. The answer: ", ui.Fault
	}
	ui.Prose.Paragraph(verdict+prose(page.Choices[page.Answer-1]), color)
	ui.Prose.Paragraph(prose(page.Because), ui.Ink)
}

func drawChoice(letter, text string) (clicked bool) {
	const letterWidth = 26
	r := ui.Room()
	r.Height = ui.Prose.Height(text, r.Width-letterWidth-2*ui.Gap) + ui.Pad
	clicked, hovered := ui.Clickable("Choice "+letter, r)
	ui.Fill(r, ui.Well(), ui.ControlRadius)
	ui.PaintRow(r, false, hovered)
	r = r.Inset(ui.Gap, 0)
	ui.ProseBold.WriteIn(r.CutLeft(letterWidth), ui.Left, letter, ui.Accent)
	ui.Prose.WriteWrapped(r, text, ui.Ink)
	return clicked
}

func (p *lessonPanel) drawTask(task *presets.Task) {
	ui.Prose.Paragraph("Task: "+prose(task.Text), ui.Notice)
	verdict := p.lesson.Verdict()
	if verdict.Known && len(verdict.Unmet) == 0 {
		ui.ProseBold.Paragraph("Done.", ui.Proved)
		return
	}
	ui.Body.Paragraph("Not yet: "+strings.Join(verdict.Unmet, "; "), ui.Muted)
	if len(task.Solution) > 0 && (ui.Button{Label: "Solve", Hint: "Apply one solution"}).Draw() {
		p.lesson.Solve()
	}
}

// stagePart is a panel that a page can name.
type stagePart struct {
	name   string
	weight float64 // It gets a share of the height by this.
	draw   func(ui.Rect)
}

// drawStage stacks the page's panels.
func (p *lessonPanel) drawStage(r ui.Rect, page *presets.Page) {
	show := page.Show
	if len(show) == 0 {
		show = freePage.Show
	}
	has := func(name string) bool { return slices.Contains(show, name) }
	if has("meter") {
		meter := r.CutTop(slideMeterHeight)
		r.CutTop(ui.Gap)
		ui.PaintCard(meter)
		drawGauges(meter.Inset(ui.Pad, 0), p.header.gauges(), ui.Left)
	}
	scene := stagePart{"scene", 0.7 + 0.65*float64(len(p.run.Lanes())), func(r ui.Rect) { p.scene.drawOnSlide(r, has("strip")) }}
	if p.run.Lane().Canvas == nil {
		scene.draw = p.game.draw
	}
	parts := []stagePart{
		scene,
		{"code", 3, p.code.draw},
		{"diagram", 1.5, p.code.drawDiagram},
		{"graph", 1.2, func(r ui.Rect) { p.timeline.drawOnSlide(r, true) }},
		{"updates", 1.4, func(r ui.Rect) { p.timeline.drawOnSlide(r, false) }},
	}
	parts = slices.DeleteFunc(parts, func(part stagePart) bool { return !has(part.name) })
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
