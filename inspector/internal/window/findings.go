package window

import (
	"fmt"
	"slices"
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
)

// A shorter panel never has the "Ways to start" list, because the first card would push it out again.
const findingsAndWelcomeHeight = 360

// findingsPanel has a card for each finding.
type findingsPanel struct {
	lessons   lessonLink
	run       *session.Run
	files     *session.Files
	diagnosis *session.Diagnosis
	settings  *session.Settings
	notices   *session.Notices
	views     *views
	displays  *checkOffer
	welcome   *welcome
	paste     *codeOffer

	welcomeDrawnIn int32   // This is the imgui frame in which the "Ways to start" list was last drawn.
	cardsHeight    float64 // This is the height that the cards and notes needed in the previous frame.
}

func (p *findingsPanel) count() int {
	return len(p.diagnosis.Findings().Findings) + len(p.displays.found())
}

// showsWelcome reports whether this panel drew the "Ways to start" list in this frame or the previous one.
func (p *findingsPanel) showsWelcome() bool { return p.welcomeDrawnIn >= imgui.FrameCount()-1 }

func (p *findingsPanel) scope() string {
	switch {
	case !p.diagnosis.Selection().IsEmpty():
		return "of the selection"
	case p.run.About().Complete:
		return "of the file"
	case p.run.Lane().SinceCheck:
		return "since the check"
	}
	return "since the last change"
}

// draw puts the "Ways to start" list under the cards, unless it would hide part of them.
func (p *findingsPanel) draw(r ui.Rect) {
	if p.welcome.isWanted() && r.Height >= max(findingsAndWelcomeHeight, p.cardsHeight+p.welcome.height()) {
		p.welcome.draw(r.CutBottom(p.welcome.height()))
		p.welcomeDrawnIn = imgui.FrameCount()
	}
	ui.Scroll("findings", r, func() {
		top := ui.Room().Y
		p.drawCards()
		p.cardsHeight = ui.Room().Y - top + 2*ui.Gap
	})
}

func (p *findingsPanel) drawCards() {
	judgement := p.diagnosis.Findings()
	p.displays.drawStages()
	if len(p.run.Lanes()) > 1 {
		ui.Small.Paragraph(fmt.Sprintf("These are for lane %d. Click another lane to see its findings.", p.run.Selected()+1), ui.Muted)
	}
	if !p.diagnosis.Selection().IsEmpty() && len(judgement.Findings) > 0 {
		ui.Small.Paragraph("Of the selected frames only.", ui.Accent)
	}
	if len(judgement.Overview) > 0 {
		ui.Tile("overview", 0, func() { ui.Body.Paragraph(strings.Join(judgement.Overview, " "), ui.Ink) })
	}
	p.drawGone(judgement)
	for i, f := range p.displays.found() {
		findingCard{f, p.lessons, func() { p.drawCheckButtons(f) }, nil}.draw(fmt.Sprint("checked", i))
	}
	for i, f := range judgement.Findings {
		findingCard{f, p.lessons, func() { p.drawButtons(f) }, func() { p.drawList(f.Stalls) }}.draw(fmt.Sprint("found", i))
	}
	if len(judgement.Findings) == 0 {
		p.drawNone(judgement)
	}
	notes := judgement.Texts
	if stream := p.run.About().Stream; stream != nil {
		notes = slices.Concat(notes, stream.Notes)
	}
	if file := p.files.Shown(); file != nil && file.Warning() != "" {
		notes = slices.Concat(notes, []string{"Warning: " + file.Warning() + "."})
	}
	for _, note := range notes {
		ui.Small.Paragraph(note, ui.Muted)
	}
}

func (p *findingsPanel) drawNone(judgement session.Judgement) {
	v := p.views.selected()
	switch {
	case !v.hasFrames():
		ui.Body.Paragraph("There is no frame to judge yet.", ui.Muted)
	case v.figures.Frames == 0 && !v.MeterWasReset():
		ui.Body.Paragraph("The page has drawn nothing yet.", ui.Muted)
	case p.displays.check.IsBusy():
		ui.Body.Paragraph("The game is judged again once the check is over.", ui.Muted)
	case v.AwaitsJudging():
		ui.Body.Paragraph("The check took CPU time from the game, so its frames until now are not judged. Let it run on.", ui.Muted)
	case judgement.Frames == 0:
		ui.Body.Paragraph("Judging the frames "+p.scope()+"...", ui.Muted)
	case v.blendIsAssumed():
		ui.Tile("none", ui.Notice, func() {
			ui.Heading.Paragraph("No findings, if Render uses alpha", ui.Ink)
			ui.Body.Paragraph(fmt.Sprintf("That is assumed, as the game's drawing is not measured. If Render ignores alpha, judder is %.2f ms.",
				*v.figures.UnblendedJudderMS), ui.Muted)
		})
	case !judgement.IsSlow:
		ui.Tile("none", 0, func() {
			title := "No findings"
			if len(p.displays.found()) > 0 {
				title = "No findings on this display"
			}
			ui.Heading.Paragraph(title, ui.Ink)
			ui.Body.Paragraph(fmt.Sprintf("Nothing was found in %s %s.", readable.Count(judgement.Frames, "frame"), p.scope()), ui.Muted)
			if about := p.run.About(); about.Builtin && about.RunsSetup && len(p.run.Lanes()) == 1 {
				p.drawExample()
			}
		})
	}
}

// drawGone says for how long each earlier finding has stayed away, as a rare stall may yet come back.
func (p *findingsPanel) drawGone(judgement session.Judgement) {
	for i, f := range p.diagnosis.Gone() {
		ui.Tile(fmt.Sprint("gone", i), ui.Muted, func() {
			ui.Strong.Paragraph(fmt.Sprintf("Not seen in the %.0f s %s", judgement.DurationS, p.scope()), ui.Ink)
			ui.Body.Paragraph(f.Title, ui.Muted)
		})
	}
}

func (p *findingsPanel) drawExample() {
	if (ui.Button{Label: "Make it judder", Hint: "Set the step to 50 Hz, and turn blending off", Kind: ui.Link}).Draw() {
		p.notices.Report(p.settings.Edit(loopcore.Patch{"step": "1/50", "blend": string(loopcore.BlendNone)}))
	}
}

func (p *findingsPanel) drawCheckButtons(f findings.Finding) {
	rate := f.RefreshHz
	if rate > 0 && (ui.Button{Label: fmt.Sprintf("Try %g Hz", rate), Hint: "Play the game as on that display", Kind: ui.Primary}).Draw() {
		p.displays.play(rate)
	}
	if (ui.Button{Label: "Show", Hint: "Show both displays, and what to change", Beside: true}).Draw() {
		p.views.isOnCheck = true
	}
	p.offerCode(f)
}

func (p *findingsPanel) drawButtons(f findings.Finding) {
	can := p.run.Can()
	canApply := f.Patch != nil && can.Settings.OK()
	if canApply && (ui.Button{Label: "Apply the fix", Name: "Apply", Hint: "Set " + findings.Describe(f.Patch), Kind: ui.Primary}).Draw() {
		if failed := p.notices.Report(p.settings.Edit(f.Patch)); !failed {
			p.notices.Tell(appliedNotice(f))
		}
		p.diagnosis.Select(session.Span{})
		p.views.follow()
	}
	compare := ui.Button{Label: "Compare", Hint: "Run the fix in a lane beside the present settings", Beside: true}
	if canApply && can.Lanes.OK() && compare.Draw() {
		p.notices.Report(p.settings.AddLane(f.Patch))
	}
	if len(f.Stalls) > 0 {
		p.drawNextStall(f, canApply)
	} else if (ui.Button{Label: "Show frames", Name: "Show", Hint: "Zoom the timeline to the frames concerned", Beside: canApply}).Draw() {
		graph := &p.views.selected().graph
		graph.Show(f.From, f.To)
		graph.Selected = f.Focus
		graph.HasSelected = true
		p.views.mainTab = timelineTab
	}
	p.offerCode(f)
}

func (p *findingsPanel) offerCode(f findings.Finding) {
	if f.Loop != nil && p.paste.button(true).Draw() {
		p.paste.show(f.Loop)
	}
}

func (p *findingsPanel) drawNextStall(f findings.Finding, isSecond bool) {
	next := ui.Button{Label: "Next stall", Hint: "Go to the next of these stalls. J goes to the next of any", Beside: isSecond}
	if !isSecond {
		next.Kind = ui.Primary
	}
	if len(f.Stalls) == 1 {
		next.Label = "Show the stall"
	}
	if next.Draw() {
		var positions []int64
		for _, s := range f.Stalls {
			positions = append(positions, s.Position)
		}
		p.views.jumpToStall(positions, true)
	}
}

func (p *findingsPanel) drawList(stalls []findings.Stall) {
	// A longer list would slow the window. The J key still reaches every stall.
	const mostListed = 200
	if len(stalls) < 2 {
		return // The finding's text already names a single stall.
	}
	graph := &p.views.selected().graph
	table := ui.Table{ID: "stalls", Clickable: true, Columns: []ui.Column{{Title: "frame"}, {Title: "at, s"}, {Title: "took, ms"}}}
	for _, s := range stalls[:min(len(stalls), mostListed)] {
		table.Rows = append(table.Rows, ui.Row{
			Cells:  []string{fmt.Sprint(s.Frame), fmt.Sprintf("%.2f", s.TimeS), fmt.Sprintf("%.1f", s.MS)},
			Chosen: graph.HasSelected && graph.Selected == s.Position,
		})
	}
	if row, _ := table.Draw(); row != ui.None {
		p.views.jumpTo(stalls[row].Position)
	}
	if len(stalls) > mostListed {
		ui.Small.Paragraph(fmt.Sprintf("And %d more.", len(stalls)-mostListed), ui.Muted)
	}
}

func appliedNotice(f findings.Finding) string {
	notice := "Set " + findings.Describe(f.Patch)
	if f.FixAssumed {
		notice += ". That cures the judder only if Render uses alpha."
	}
	return notice
}
