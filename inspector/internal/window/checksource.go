package window

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	// linesAround is how many lines of context are shown on each side. More would push the suggested fix out of view.
	linesAround = 2
	// codeTint is the opacity of the colour behind a line of code. It is faint, so that the code can be read.
	codeTint = 0.15
)

// sourcePanel shows a faulty line in its source, with the suggested replacement and an explanation.
type sourcePanel struct {
	lessons lessonLink
	check   *session.Check
	project *session.Project
	notices *session.Notices
	dialogs *dialogs

	// The excerpt is kept, so that a long file is not searched in each frame.
	excerptOf lines.Diagnostic
	excerpt   excerpt
}

// excerpt is the source around a faulty line, with the common indentation removed.
type excerpt struct {
	before, after []string
	indent        string // This is the remaining indentation of the faulty line itself.
}

func excerptAt(d lines.Diagnostic) excerpt {
	all := strings.Split(strings.TrimSuffix(strings.TrimPrefix(d.Source, "\ufeff"), "\n"), "\n")
	if d.Line < 1 || d.Line > len(all) || strings.TrimSpace(all[d.Line-1]) != d.Code {
		return excerpt{} // d.Code is not a whole line of the source, so show no context.
	}
	first := max(d.Line-1-linesAround, 0)
	rows := all[first:min(d.Line+linesAround, len(all))]
	indentOf := func(row string) int { return len(row) - len(strings.TrimLeft(row, " ")) }
	common := len(d.Source)
	for i, row := range rows {
		rows[i] = strings.ReplaceAll(strings.TrimRight(row, " \t\r"), "\t", "  ")
		if rows[i] != "" {
			common = min(common, indentOf(rows[i]))
		}
	}
	for i, row := range rows {
		rows[i] = row[min(common, len(row)):]
	}
	own := d.Line - 1 - first
	return excerpt{before: rows[:own], after: rows[own+1:], indent: rows[own][:indentOf(rows[own])]}
}

// lessonsByKind names the lesson that explains each kind of faulty line. The empty kind is a main loop that
// depends on the frame rate.
var lessonsByKind = map[lines.Kind]string{
	"":            "lesson-06",
	lines.Add:     "lesson-03",
	lines.Chance:  "lesson-03",
	lines.DtTwice: "lesson-03",
	lines.Input:   "lesson-03",
	lines.Round:   "lesson-05",
	lines.Scale:   "lesson-16",
	lines.Smooth:  "lesson-15",
}

func (p *sourcePanel) draw(r ui.Rect, result *summary.Check, line lines.Line) {
	if p.excerptOf != line.Diagnostic {
		p.excerptOf = line.Diagnostic
		p.excerpt = excerptAt(line.Diagnostic)
	}
	p.drawHead(cutCardTitle(&r), line)
	ui.Scroll("source", r, func() {
		p.drawCode(line, result)
		ui.Space(ui.Gap)
		ui.Body.Paragraph(line.Sentence(), ui.Ink)
		if line.Accepted != "" {
			ui.Small.Paragraph("The project file accepts it: "+readable.Sentence(line.Accepted), ui.Muted)
		}
		p.lessons.draw(lessonsByKind[line.Kind])
		accept := ui.Button{Label: "Accept this line", Hint: "Let it stay, as for a decoration. It then fails no check", Kind: ui.Link}
		if line.Kind != "" && line.Accepted == "" && p.project.CanAccept() && accept.Draw() {
			askToAccept(p.dialogs, p.project, p.check, line)
		}
	})
}

// titleLink draws a link at the right of a card's title, and cuts its space from head. It reports whether the link was clicked.
func titleLink(head *ui.Rect, b ui.Button) bool {
	b.Kind = ui.Link
	clicked := b.DrawIn(head.CutRight(b.Width()))
	head.CutRight(ui.Wide)
	return clicked
}

func (p *sourcePanel) drawHead(head ui.Rect, line lines.Line) {
	place := line.Where()
	if p.check.CanOpenInEditor() && titleLink(&head, ui.Button{Label: "Open in editor"}) {
		p.notices.Report(p.check.OpenInEditor(line.Diagnostic))
	}
	if titleLink(&head, ui.Button{Label: "Copy file and line", Name: "Copy " + place, Hint: "Put the file, line and column on the clipboard"}) {
		imgui.SetClipboardText(place)
		p.notices.Tell("Copied " + place)
	}
	ui.Strong.WriteIn(head, ui.Left, line.File, ui.Ink)
}

func (p *sourcePanel) drawCode(line lines.Line, result *summary.Check) {
	imgui.PushStyleVarVec2(imgui.StyleVarItemSpacing, imgui.Vec2{})
	defer imgui.PopStyleVar()
	margin := ui.SmallCode.Width(fmt.Sprint(line.Line+linesAround, "  "))
	for i, row := range p.excerpt.before {
		drawNearbyCode(line.Line-len(p.excerpt.before)+i, row, margin)
	}
	drawTintedCode(strconv.Itoa(line.Line), p.excerpt.indent+line.Code, margin, ui.Fault)
	if line.Replacement != "" {
		tint := ui.Accent
		if isCureProved(line, result.Patch) {
			tint = ui.Proved
		}
		drawTintedCode("+", p.excerpt.indent+line.Replacement, margin, tint)
	}
	for i, row := range p.excerpt.after {
		drawNearbyCode(line.Line+1+i, row, margin)
	}
}

func drawNearbyCode(number int, code string, margin float64) {
	r := ui.Reserve(ui.SmallCode.LineHeight()+ui.Tight).Inset(ui.Tight, 0)
	ui.SmallCode.WriteIn(r.CutLeft(margin), ui.Left, strconv.Itoa(number), ui.Muted)
	statement := strings.TrimLeft(code, " ")
	r.CutLeft(ui.SmallCode.Width(strings.TrimSuffix(code, statement))) // Indent by position, because WriteIn trims the spaces from a line that it shortens.
	ui.SmallCode.WriteIn(r, ui.Left, statement, ui.Muted)
}

// drawTintedCode draws a line of code on a coloured background. A long line is wrapped, because the user must see all of it.
func drawTintedCode(mark, code string, margin float64, tint loopcore.Color) {
	r := ui.Reserve(ui.SmallCode.Height(code, ui.Room().Width-margin-2*ui.Tight) + ui.Tight)
	ui.Fill(r, tint.Fade(codeTint), 0)
	r = r.Inset(ui.Tight, 0)
	marked := r.CutLeft(margin)
	ui.SmallCode.WriteIn(marked.CutTop(ui.SmallCode.LineHeight()+ui.Tight), ui.Left, mark, ui.Ink)
	ui.SmallCode.WriteWrapped(r, code, ui.Ink)
}
