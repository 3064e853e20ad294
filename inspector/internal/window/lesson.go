package window

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/judge/lessons"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
	"github.com/loopscope/loopscope/widgets"
)

// A presentation is laid out in at least this much room, and scaled to the window.
const slideWidth, slideHeight = 730, 548

const (
	// A page's words take this share of the width, within these bounds, and never over half.
	wordsShare                      = 0.38
	leastWordsWidth, mostWordsWidth = 290, 440
	// A page's title and text are so many times the usual size.
	titleSize, proseSize = 1.45, 1.2
	// A page's meter shows only so many gauges.
	mostPageGauges = 6
)

// freePage is what presentation mode shows when there is no lesson.
var freePage = presets.Page{
	Show:     []string{"scene", "strip", "graph", "meter"},
	Controls: []string{"fps", "step", "slow", "loop", "blend"},
}

// page returns nil if the whole inspector is to be shown.
func (a *app) page() *presets.Page {
	page := a.Presets.Page()
	inLesson := page != nil && !a.Run.About().Complete
	pageWanted := !a.wholeInspector || a.presenting
	if inLesson && pageWanted {
		return page
	}
	if a.presenting {
		return &freePage
	}
	return nil
}

// forward is the clicker's button: it runs a page that waits, and otherwise turns it.
func (a *app) forward() {
	if a.Lesson.Asking() {
		a.Lesson.Predict(session.Revealed)
	} else {
		a.Lesson.Flip(1)
	}
}

func (a *app) lessonButtons() {
	if !a.Settings.Games().Builtin {
		return
	}
	if a.button(widgets.Button{Label: "Lessons", Hint: "A course on game loops that runs", Beside: true}) {
		imgui.OpenPopupStr("lessons")
	}
	if beginMenu("lessons") {
		for _, e := range append(a.Lesson.Course(), presets.Entry{Name: "lecture"}) {
			content := a.Presets.BuiltinContent(e)
			picked := imgui.SelectableBool(content.Title)
			widgets.Hint(content.Description)
			a.spot(e.Name)
			if picked {
				a.openLesson(e)
			}
		}
		imgui.EndPopup()
	}
	pagePutAside := a.Presets.Page() != nil && a.wholeInspector
	if pagePutAside && a.button(widgets.Button{Label: "Back to the page", Hint: "Show the lesson again", Beside: true}) {
		a.wholeInspector = false
	}
}

func (a *app) openLesson(e presets.Entry) {
	a.prefs.Welcomed = true
	a.wholeInspector = false
	a.Presets.Pick(e)
}

// welcome points a newcomer to the course, until they start it or close the offer.
func (a *app) welcome() {
	inLesson := a.Presets.Page() != nil
	runsOurScene := a.Settings.Games().Builtin && !a.Run.About().Complete
	if a.prefs.Welcomed || inLesson || !runsOurScene {
		return
	}
	if a.button(widgets.Button{Label: "New to game loops? Start lesson one", Hint: "Three short pages", On: true, Beside: true}) {
		a.openLesson(a.Lesson.Course()[0])
	}
	if a.button(widgets.Button{Label: "x", Hint: "Don't show this again; the lessons stay in their menu", Beside: true}) {
		a.prefs.Welcomed = true
	}
}

// pageLayout shows a page's words and controls, and only the panels that it names.
func (a *app) pageLayout(page *presets.Page) {
	a.pageBar(page)
	imgui.Separator()
	width, height := room()
	_, color := a.status()
	showsStatus := color != loopcore.Muted
	if showsStatus {
		height -= a.statusHeight(width)
	}
	child("page", width, height, false, func() {
		wordsWidth := min(max(width*wordsShare, leastWordsWidth), mostWordsWidth, width/2)
		child("words", wordsWidth, height, true, func() {
			a.pageWords(page)
			a.noteOverflow()
		})
		splitter("##words", 2*gutter, height)
		rest("stage", true, func() { a.stage(page) })
	})
	if showsStatus {
		a.statusLine()
	}
}

func (a *app) pageBar(page *presets.Page) {
	a.pauseButton()
	if a.button(widgets.Button{Label: "Step frame", Hint: "Run one frame (N)", Disabled: a.Run.Can().StepFrame.WhyNot(), Beside: true}) {
		a.step(loopcore.StepFrame)
	}
	if a.button(widgets.Button{Label: "Reset", Hint: "Start again (R)", Disabled: a.Run.Can().Restart.WhyNot(), Beside: true}) {
		a.Settings.Reset()
	}
	a.playbackButtons()
	if page != &freePage {
		if a.button(widgets.Button{Label: "<", Hint: "The page before (PageUp)", Beside: true}) {
			a.Lesson.Flip(-1)
		}
		label(fmt.Sprintf("%d of %d", a.Presets.PageIndex()+1, len(a.Presets.Content().Pages)), loopcore.Ink)
		if a.button(widgets.Button{Label: ">", Hint: "The next page (PageDown)", Beside: true}) {
			a.Lesson.Flip(1)
		}
	}
	a.lessonButtons()
	a.viewButton()
	if !a.presenting && a.button(widgets.Button{Label: "Whole inspector", Hint: "Show every control and panel", Beside: true}) {
		a.wholeInspector = true
	}
	a.presentButton()
}

func (a *app) presentButton() {
	if a.button(widgets.Button{Label: "Present", Hint: "Large type, and only what the page needs (F5)", On: a.presenting, Beside: true}) {
		a.presenting = !a.presenting
	}
}

var numberAndUnit = regexp.MustCompile(`(\d) (ms|s|Hz|px|fps)\b`)

// prose joins the lines of each paragraph, as the file wraps them for its own width.
func prose(text string) string {
	paragraphs := strings.Split(lessons.Plain(text), "\n\n")
	for i, p := range paragraphs {
		paragraphs[i] = strings.Join(strings.Fields(p), " ")
	}
	return numberAndUnit.ReplaceAllString(strings.Join(paragraphs, "\n\n"), "$1\u00a0$2")
}

func (a *app) pageWords(page *presets.Page) {
	if !a.presenting {
		widgets.Paragraph(a.Presets.Content().Title, loopcore.Muted)
	}
	imgui.PushFont(imgui.CurrentFont(), loopcore.TextHeight*titleSize)
	widgets.Paragraph(prose(cmp.Or(page.Title, a.Presets.Content().Title, a.Run.Lane().Title)), loopcore.Blue)
	imgui.PopFont()
	imgui.PushFont(imgui.CurrentFont(), loopcore.TextHeight*proseSize)
	if page.Text != "" {
		widgets.Paragraph(prose(page.Text), loopcore.Ink)
	}
	if page.Question != "" {
		imgui.Separator()
		a.question(page)
	}
	if page.Task != nil && !a.Lesson.Asking() {
		imgui.Separator()
		a.task(page.Task)
	}
	imgui.PopFont()
	if a.Lesson.Asking() {
		return
	}
	if len(page.Controls) > 0 {
		imgui.Separator()
	}
	for _, key := range page.Controls {
		a.control(key)
	}
}

func (a *app) question(page *presets.Page) {
	if a.Lesson.Asking() {
		widgets.Paragraph("Predict: "+prose(page.Question), loopcore.Orange)
		for i, choice := range page.Choices {
			imgui.PushIDInt(int32(i))
			letter := string(rune('A' + i%26))
			if a.button(widgets.Button{Label: letter, Hint: "Choose this, and run"}) {
				a.Lesson.Predict(i + 1)
			}
			imgui.SameLine()
			widgets.Paragraph(prose(choice), loopcore.Ink)
			if imgui.IsItemClicked() {
				a.Lesson.Predict(i + 1)
			}
			imgui.PopID()
		}
		return
	}
	widgets.Paragraph(prose(page.Question), loopcore.Muted)
	verdict := "Answer: "
	color := loopcore.Green
	if a.Lesson.Guess() == page.Answer {
		verdict = "Right: "
	} else if a.Lesson.Guess() != session.Revealed {
		verdict = "Not so. The answer: "
		color = loopcore.Red
	}
	widgets.Paragraph(verdict+prose(page.Choices[page.Answer-1]), color)
	widgets.Paragraph(prose(page.Because), loopcore.Ink)
}

func (a *app) task(task *presets.Task) {
	widgets.Paragraph("Task: "+prose(task.Text), loopcore.Orange)
	verdict := a.Lesson.Verdict()
	if verdict.Known && len(verdict.Unmet) == 0 {
		widgets.Paragraph("Done.", loopcore.Green)
		return
	}
	imgui.AlignTextToFramePadding()
	widgets.Paragraph("Not yet: "+strings.Join(verdict.Unmet, "; "), loopcore.Muted)
	if len(task.Solution) > 0 && a.button(widgets.Button{Label: "Solve", Hint: "Apply one solution", Beside: true}) {
		a.Lesson.Solve()
	}
}

// stage stacks the page's panels, each with a share of the height.
func (a *app) stage(page *presets.Page) {
	show := page.Show
	if len(show) == 0 {
		show = freePage.Show
	}
	has := func(name string) bool { return slices.Contains(show, name) }
	if has("meter") {
		gauges := a.gauges()
		drawGauges(gauges[:min(len(gauges), mostPageGauges)])
	}
	type part struct {
		name        string
		weight      float64
		leastHeight float64
		draw        func()
	}
	parts := []part{
		{"scene", 0.7 + 0.65*float64(len(a.Run.Lanes())), 80, func() { a.drawLanes(has("strip")) }},
		{"code", 3, 160, func() {
			a.codePanel()
			a.noteOverflow()
		}},
		{"diagram", 1.5, 150, a.diagramPanel},
		{"graph", 1.2, 100, func() { a.frameGraphs(true, false) }},
		{"updates", 1.4, 130, func() { a.frameGraphs(false, true) }},
	}
	parts = slices.DeleteFunc(parts, func(p part) bool { return !has(p.name) })
	width, height := room()
	totalWeight := 0.0
	for _, p := range parts {
		totalWeight += p.weight
	}
	for _, p := range parts {
		share := math.Floor((height+rowGap)*p.weight/totalWeight - rowGap)
		scrolls := p.name == "code"
		child(p.name, width, max(share, p.leastHeight), scrolls, p.draw)
	}
	a.noteOverflow()
}

// noteOverflow tells a test that a panel needs scrolling.
func (a *app) noteOverflow() {
	if a.spots != nil && imgui.ScrollMaxY() > 0 {
		a.spots["overflow"] = [2]imgui.Vec2{}
	}
}
