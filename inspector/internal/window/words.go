package window

import (
	"strconv"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/lessons"
	"github.com/loopscope/loopscope/inspector/internal/out/markup"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

// wordsPanel has a page's text, its question and its task.
type wordsPanel struct {
	presets  *session.Presets
	lesson   *session.Lesson
	screen   *screen
	controls *controls

	hinted *presets.Task // The student has asked for this task's hint.
}

func prose(text string, color loopcore.Color) { ui.ProseStyles.Text(lessons.Plain(text), color) }

func remark(text string, color loopcore.Color) { ui.BodyStyles.Text(lessons.Plain(text), color) }

func (p *wordsPanel) draw(page *presets.Page, title string) {
	ui.SlideTitle.Paragraph(markup.Plain(lessons.Plain(title)), ui.Ink)
	// After the question is answered, the task appears too. Use a smaller font for the page's text, to make room.
	isCrowded := page.Task != nil && page.Question != "" && !p.lesson.AwaitsAnswer()
	if isCrowded {
		remark(page.Text, ui.Muted)
	} else {
		prose(page.Text, ui.Ink)
	}
	if page.Question != "" {
		ui.Rule()
		p.drawQuestion(page)
	}
	if !p.lesson.AwaitsAnswer() {
		p.drawWork(page)
	}
	if !p.screen.presenting {
		p.drawEnding()
		p.drawNotes(page)
	}
}

func (p *wordsPanel) drawEnding() {
	ending := p.lesson.Ending()
	if ending.Text == "" || p.lesson.AwaitsAnswer() {
		return
	}
	ui.Rule()
	remark(ending.Text, colorOfTone[ending.Tone])
	next, title, ok := p.lesson.Following()
	if ok && (ui.Button{Label: "Next: " + title, Name: "Next lesson", Kind: ui.Link}).Draw() {
		p.presets.Pick(next)
	}
}

func (p *wordsPanel) drawQuestion(page *presets.Page) {
	if p.lesson.Asking() {
		prose(page.Question, ui.Notice)
		for i, choice := range page.Choices {
			if drawChoice(string(rune('A'+i%26)), choice) {
				p.lesson.Predict(i + 1)
			}
		}
		return
	}
	reply := p.lesson.Reply()
	if p.lesson.Watching() {
		prose(page.Question, ui.Notice)
		remark(reply.Text, ui.Muted)
		if !p.screen.presenting && (ui.Button{Label: "Show the answer now", Kind: ui.Link}).Draw() {
			p.lesson.Answer()
		}
		return
	}
	remark(page.Question, ui.Muted)
	prose(reply.Text, colorOfTone[reply.Tone])
	prose(page.Because, ui.Ink)
}

var colorOfTone = map[session.Tone]loopcore.Color{session.Neutral: ui.Ink, session.Good: ui.Accent, session.Bad: ui.Fault}

func drawChoice(letter, text string) (clicked bool) {
	const letterWidth = 26
	var spans []markup.Span
	for _, block := range markup.Parse(lessons.Plain(text)) {
		spans = append(spans, block.Spans...)
	}
	r := ui.Room()
	r.Height = ui.ProseStyles.Height(spans, r.Width-letterWidth-2*ui.Gap) + ui.Gap
	clicked, hovered := ui.Clickable("Choice "+letter, r)
	ui.Fill(r, ui.Well(), ui.ControlRadius)
	ui.PaintRow(r, false, hovered)
	r = r.Inset(ui.Gap, ui.Tight+1)
	ui.ProseBold.Write(r.CutLeft(letterWidth).X, r.Y, letter, ui.Accent)
	ui.ProseStyles.WriteIn(r, spans, ui.Ink)
	return clicked
}

// drawWork draws the task, the controls and then the feedback. The feedback comes last because its height changes, and a slider
// must not move while it is dragged.
func (p *wordsPanel) drawWork(page *presets.Page) {
	if page.Task != nil || len(page.Controls) > 0 {
		ui.Rule()
	}
	if page.Task != nil {
		prose("**Task:** "+page.Task.Text, ui.Notice)
	}
	for _, key := range page.Controls {
		p.controls.draw(key)
	}
	if page.Task != nil {
		p.drawFeedback(page.Task)
	}
}

func (p *wordsPanel) drawFeedback(task *presets.Task) {
	feedback := p.lesson.Feedback()
	remark(feedback.Text, colorOfTone[feedback.Tone])
	if feedback.Tone != session.Neutral {
		return
	}
	offersHint := task.Hint != "" && p.hinted != task
	if p.hinted == task {
		remark("**Hint:** "+task.Hint, ui.Muted)
	} else if offersHint && (ui.Button{Label: "Show a hint", Kind: ui.Link}).Draw() {
		p.hinted = task
	}
	solve := ui.Button{Label: "Show the solution", Hint: "Your progress will say that you used this", Kind: ui.Link, Beside: offersHint}
	if p.lesson.CanSolve() && solve.Draw() {
		p.lesson.Solve()
	}
}

// drawNotes draws the speaker's notes, and any faults in the author's lesson. It is not called in presentation
// mode, so a class never sees them.
func (p *wordsPanel) drawNotes(page *presets.Page) {
	var others []string
	for index, faults := range p.lesson.Faults() {
		if len(faults) > 0 && index != p.presets.PageIndex() {
			others = append(others, strconv.Itoa(index+1))
		} else if len(faults) > 0 {
			ui.Tile("faults", ui.Fault, func() {
				ui.Strong.Line("For the author: this page has a fault", ui.Ink)
				for _, fault := range faults {
					ui.Body.Paragraph(readable.Sentence(fault), ui.Ink)
				}
			})
			ui.Spot("fault")
		}
	}
	if len(others) > 0 {
		ui.Small.Paragraph("For the author: see the faults on page "+strings.Join(others, ", ")+".", ui.Fault)
	}
	if page.Notes != "" {
		ui.Space(ui.Gap)
		if ui.Section("Speaker's notes", "", true) {
			remark(page.Notes, ui.Muted)
		}
	}
}
