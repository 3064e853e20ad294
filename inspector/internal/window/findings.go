package window

import (
	"fmt"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

func (a *app) findingsPanel() {
	judgement := a.Diagnosis.Findings()
	scope := "since the last change"
	if a.Run.About().Complete {
		scope = "of the file"
	}
	if len(a.Run.Lanes()) > 1 {
		widgets.Paragraph(fmt.Sprintf("Of lane %d. Click another to see its own.", a.Run.Selected()+1), loopcore.Muted)
	}
	switch {
	case judgement.Frames == 0:
		widgets.Paragraph("Watching the frames "+scope+"...", loopcore.Muted)
	case len(judgement.Findings) == 0 && a.view().blendIsAssumed():
		widgets.Paragraph("No findings, if Render uses alpha", loopcore.Green)
		widgets.Paragraph(fmt.Sprintf("That is assumed, as the game's drawing is not measured. If Render ignores alpha, judder is %.2f ms.",
			*a.view().figures.UnblendedJudderMS), loopcore.Orange)
	case len(judgement.Findings) == 0 && !judgement.Notes.IsSlow:
		widgets.Paragraph("No findings", loopcore.Green)
		widgets.Paragraph(fmt.Sprintf("Nothing is wrong in the last %d frames %s.", judgement.Frames, scope), loopcore.Muted)
		if about := a.Run.About(); about.Builtin && about.RunsSetup {
			widgets.Paragraph(`To see one, set step to 50 Hz and blend to none, or pick the preset "spiral".`, loopcore.Muted)
		}
	}
	for i, f := range judgement.Findings {
		imgui.PushIDInt(int32(i))
		a.finding(f)
		imgui.PopID()
		imgui.Separator()
	}
	for _, note := range judgement.Notes.Texts {
		widgets.Paragraph(note, loopcore.Muted)
	}
}

func (a *app) finding(f findings.Finding) {
	can := a.Run.Can()
	widgets.Paragraph(f.Title, loopcore.Red)
	imgui.AlignTextToFramePadding()
	widgets.Text(f.ID, loopcore.Muted)
	if a.button(widgets.Button{Label: "Show", Hint: "Zoom the graph to the frames concerned", Beside: true}) {
		graph := &a.view().graph
		graph.Show(f.From, f.To)
		graph.Selected = f.Focus
		graph.HasSelected = true
		a.bottomTab = "Frames"
	}
	if f.Patch != nil {
		if a.button(widgets.Button{Label: "Apply", Hint: "Set " + findings.Describe(f.Patch), Disabled: can.Settings.WhyNot(), Beside: true}) {
			failed := a.Notices.Report(a.Settings.Edit(f.Patch))
			if !failed {
				a.Notices.Tell(appliedNotice(f))
			}
			a.follow()
		}
		compare := widgets.Button{
			Label: "Compare", Hint: "Run the fix in a lane beside the present settings",
			Disabled: can.Settings.And(can.Lanes).WhyNot(), Beside: true,
		}
		if a.button(compare) {
			a.Notices.Report(a.Settings.AddLane(f.Patch))
		}
	}
	widgets.Paragraph(f.Evidence, loopcore.Ink)
	const listedStalls = 8
	if list := f.ListStalls(listedStalls); list != "" {
		widgets.Paragraph(list, loopcore.Muted)
	}
	widgets.Paragraph(f.Cause, loopcore.Muted)
	widgets.Paragraph(f.Advice, loopcore.Green)
}

func appliedNotice(f findings.Finding) string {
	notice := "Set " + findings.Describe(f.Patch)
	if f.FixAssumed {
		notice += ". That cures the judder only if Render uses alpha."
	}
	return notice
}
