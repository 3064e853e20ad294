package window

import (
	"slices"
	"strings"
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/base/glossary"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	// The list of lines takes this fraction of the width, within these bounds in px.
	listShare      = 0.26
	leastListWidth = 220
	mostListWidth  = 420
	// The two pictures take pairShare of the height. Below them, the table of figures takes figuresShare of the width.
	pairShare    = 0.59
	figuresShare = 0.5
	// Below this width, the figures and the source become tabs of one card. Below this height, the pictures become a tab too.
	leastWidthForTwoCards = 860
	leastHeightForTwoRows = 440
	// The text about what the check covered goes in the toolbar if it fits in this many lines. Otherwise it gets its own row.
	mostCoveredLines = 3
	// In a toolbar narrower than this, the step buttons show only their icons.
	labelledCheckStepsWidth = 1100
	cardTitleHeight         = 38
	toolbarControls         = 34
	// widestWords limits the width of text that is alone in the window. A longer line is hard to read.
	widestWords = 520
	// A play longer than longPlay gets a warning that the check is slow. It is judged in several stretches, and the game is
	// replayed from its start for each.
	longPlay = 30 * time.Second
)

// checkView takes the whole window for a check: what to change, the same moment on two displays, the figures and the source.
type checkView struct {
	lessons  lessonLink
	check    *session.Check
	commands *commands

	list   *changeList
	pair   *pairPanel
	source *sourcePanel
	tab    string
}

func (v *checkView) draw(r ui.Rect) {
	result := v.check.Result()
	if v.check.Running() {
		v.drawUnderWay(r)
		return
	}
	v.list.follow(result)
	v.pair.advance()
	v.drawToolbar(&r, result)
	if !v.check.Films().Can() && result.Picture == nil && len(v.check.Table().Rows) == 0 && len(result.Lines) == 0 {
		ui.PaintCard(r)
		words := r.Inset(max(r.Width-widestWords, 0)/2, r.Height/6)
		ui.Panel("why not", words, func() { v.list.draw(words, result) })
		return
	}
	left := r.CutLeft(min(max(r.Width*listShare, leastListWidth), mostListWidth))
	r.CutLeft(ui.Gap)
	ui.PaintCard(left)
	ui.Panel("what to change", left, func() { v.list.draw(left, result) })
	v.drawCards(r, result)
}

func (v *checkView) drawUnderWay(r ui.Rect) {
	bar := r.CutTop(headerHeight)
	v.drawWayBack(&bar)
	ui.PaintCard(r)
	ui.Scroll("check under way", r.Inset(max(r.Width-widestWords, 0)/2, r.Height/6), func() {
		ui.SlideTitle.Paragraph("Does it run the same on every display?", ui.Ink)
		ui.Space(ui.Gap)
		play := v.check.MyPlay()
		if play.Exists() {
			ui.Body.Paragraph(play.Text, ui.Ink)
		}
		if play.Until-play.From > longPlay {
			ui.Small.Paragraph("A long play takes minutes. To check a part of it, stop, and select that part in the timeline.", ui.Muted)
		}
		drawDoubts(play)
		ui.Space(ui.Gap)
		drawCheckProgress(v.check)
	})
}

func drawDoubts(play session.MyPlay) {
	for _, doubt := range play.Doubts {
		ui.Small.Paragraph(doubt, ui.Notice)
		ui.Space(ui.Gap - 2)
	}
}

// toolbarButton draws a button at the right of the toolbar, and cuts its space from bar. It reports whether the
// button was clicked.
func toolbarButton(bar *ui.Rect, b ui.Button) bool {
	clicked := b.DrawIn(bar.CutRight(b.Width()).Centered(toolbarControls))
	bar.CutRight(ui.Gap)
	return clicked
}

func (v *checkView) drawWayBack(bar *ui.Rect) {
	back := v.commands.leaveCheck()
	button := ui.Button{Label: back.label, Name: back.label, Hint: back.described()}
	if bar.Width < narrowWidth {
		button.Label = "Game"
		button.Icon = ui.Previous
	}
	if toolbarButton(bar, button) {
		back.do()
	}
}

// toneOf returns the icon and colour of the verdict. A pass gets the warning colour if the check may have seen only a title
// screen, or another scene than the user played.
func toneOf(result *summary.Check, play session.MyPlay) (ui.Icon, loopcore.Color) {
	switch {
	case result.IsAssignment() && result.Passes():
		return ui.Tick, ui.Accent
	case result.Verdict == check.Unknown || result.MayMissPlay() || result.Passes() && len(play.Doubts) > 0:
		return ui.Dot, ui.Notice
	case result.Passes():
		return ui.Tick, ui.Accent
	}
	return ui.Dot, ui.Fault
}

func (v *checkView) drawToolbar(r *ui.Rect, result *summary.Check) {
	bar := r.CutTop(headerHeight)
	v.drawWayBack(&bar)
	if toolbarButton(&bar, ui.Button{Label: "Check again", Hint: "Play the same input on the game's files as they are now"}) {
		v.check.StartAgain()
	}
	if v.check.Films().Can() {
		v.pair.drawControls(&bar, r.Width >= labelledCheckStepsWidth)
	}
	icon, color := toneOf(result, v.check.MyPlay())
	pill := bar.CutLeft(ui.PillWidth(result.Headline())).Centered(pillHeight)
	ui.Pill(pill, icon, result.Headline(), color)
	ui.HintOver(pill, result.Summary)

	covered, ink := v.coveredText(result), ui.Muted
	if result.MayMissPlay() {
		ink = ui.Notice
	}
	bar = bar.Inset(ui.Pad, 0)
	if bar.Width < leastListWidth || len(ui.Small.Wrap(covered, bar.Width)) > mostCoveredLines {
		bar = r.CutTop(min(ui.Small.Height(covered, r.Width-2*ui.Tight), 2*ui.Small.LineHeight())).Inset(ui.Tight, 0)
		r.CutTop(ui.Gap)
	}
	ui.Small.WriteWrapped(bar, covered, ink)
}

func (v *checkView) coveredText(result *summary.Check) string {
	switch {
	case result.IsAssignment():
		return "The homework is always played in the same way. After you save loop.js, check again."
	case result.Covered == nil && result.Verdict == check.Unknown:
		return "No part of the game could be judged."
	case result.Covered == nil:
		return v.check.MyPlay().Text
	}
	return v.check.MyPlay().Text + " " + result.Covered.Text
}

// drawCards leaves out each card that would be empty.
func (v *checkView) drawCards(r ui.Rect, result *summary.Check) {
	var cards []ui.Tab
	line, hasLine := v.list.chosenLine(result)
	switch {
	case hasLine:
		cards = append(cards, ui.Tab{Name: "The line", Draw: func(r ui.Rect) { v.source.draw(r, result, line) }})
	case len(result.Findings) > 0:
		cards = append(cards, ui.Tab{Name: "Why", Draw: func(r ui.Rect) { v.drawFindings(r, result) }})
	}
	if len(v.check.Table().Rows) > 0 {
		cards = append(cards, ui.Tab{Name: "On each display", Draw: func(r ui.Rect) { v.drawFigures(r, result) }})
	}
	pair := ui.Tab{Name: "Pictures", Draw: func(r ui.Rect) { v.pair.draw(r, result) }}
	if len(cards) > 0 && r.Height < leastHeightForTwoRows {
		cards = slices.Insert(cards, 0, pair)
	} else {
		top := r
		if len(cards) > 0 {
			top = r.CutTop(r.Height * pairShare)
			r.CutTop(ui.Gap)
		}
		drawCard(top, pair)
	}
	switch {
	case len(cards) == 0:
	case len(cards) == 1 && !hasLine:
		drawTitledCard(r, cards[0])
	case len(cards) == 2 && cards[0].Name != pair.Name && r.Width >= leastWidthForTwoCards:
		drawTitledCard(r.CutLeft(r.Width*figuresShare), cards[1])
		r.CutLeft(ui.Gap)
		if hasLine {
			drawCard(r, cards[0]) // The source card writes its own title, which is the file's name.
		} else {
			drawTitledCard(r, cards[0])
		}
	default:
		ui.PaintCard(r)
		ui.Tabs("check", r, &v.tab, cards)
	}
}

func drawCard(r ui.Rect, card ui.Tab) {
	ui.PaintCard(r)
	ui.Panel(card.Name, r, func() { card.Draw(r) })
}

// cutCardTitle cuts the title's row from the top of a card, and returns it. It leaves no gap below, because a
// scrolling body has its own padding.
func cutCardTitle(r *ui.Rect) ui.Rect {
	r.CutTop(ui.Gap)
	return r.CutTop(cardTitleHeight-2*ui.Gap).Inset(ui.Pad, 0)
}

func drawTitledCard(r ui.Rect, card ui.Tab) {
	drawCard(r, ui.Tab{Name: card.Name, Draw: func(r ui.Rect) {
		ui.Strong.WriteIn(cutCardTitle(&r), ui.Left, card.Name, ui.Ink)
		card.Draw(r)
	}})
}

func (v *checkView) drawFindings(r ui.Rect, result *summary.Check) {
	ui.Scroll("check's findings", r, func() {
		for i, f := range result.Findings {
			imgui.PushIDInt(int32(i))
			findingCard{Finding: f, lessons: v.lessons}.draw("finding")
			imgui.PopID()
		}
	})
}

var rowHints = map[string]string{
	check.FramesLabel: "Frames that the game drew in each second",
	check.MovesLabel:  "Frames in each second in which things moved",
	check.JudderLabel: glossary.Judder.String(),
}

// drawFigures draws the table of figures for each display. Rows that differ come first, then rows that match,
// then general rows such as the frame rate.
func (v *checkView) drawFigures(r ui.Rect, result *summary.Check) {
	measured := v.check.Table()
	table := ui.Table{ID: "displays", WrapsNames: true}
	for _, title := range measured.Titles() {
		table.Columns = append(table.Columns, ui.Column{Title: title})
	}
	var alike, general []ui.Row
	for _, each := range measured.Rows {
		row := ui.Row{Cells: each.Texts(), Hint: rowHints[each.Label], CellColors: map[int]loopcore.Color{}}
		for n, cell := range each.Cells {
			if cell.IsWrong {
				row.CellColors[1+n] = ui.Fault
			}
		}
		switch {
		case len(row.CellColors) > 0:
			table.Rows = append(table.Rows, row)
		case row.Hint != "":
			general = append(general, row)
		default:
			alike = append(alike, row)
		}
	}
	table.Rows = slices.Concat(table.Rows, alike, general)
	ui.Scroll("figures", r, func() {
		table.Draw()
		if result.Stall != nil {
			ui.Small.Paragraph(strings.TrimSpace("The copy was also stalled on purpose. "+result.Stall.Text), ui.Muted)
		}
	})
}
