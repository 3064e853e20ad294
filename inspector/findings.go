package inspector

import (
	"cmp"
	"fmt"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/findings"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

func (a *app) findingsPanel() {
	a.WantFindings = true
	scope := "since the last change"
	if a.Stored() != nil {
		scope = "of the file"
	}
	if len(a.Source.Lanes()) > 1 {
		widgets.Paragraph(fmt.Sprintf("Of lane %d. Click another to see its own.", a.Selected+1), loopcore.Muted)
	}
	switch {
	case a.Judged == 0:
		widgets.Paragraph("Watching the frames "+scope+"...", loopcore.Muted)
	case len(a.Findings) == 0:
		widgets.Paragraph("No findings", loopcore.Green)
		widgets.Paragraph(fmt.Sprintf("Nothing is wrong in the last %d frames %s.", a.Judged, scope), loopcore.Muted)
		if a.Options.Title == "" && a.Stored() == nil {
			widgets.Paragraph(`To see one, set step to 50 Hz and blend to none, or pick the preset "spiral".`, loopcore.Muted)
		}
	}
	for _, f := range a.Findings {
		imgui.PushIDStr(f.ID)
		a.finding(f)
		imgui.PopID()
		imgui.Separator()
	}
}

func (a *app) finding(f findings.Finding) {
	can := a.Source.Can()
	imgui.AlignTextToFramePadding()
	widgets.Text(f.ID, loopcore.Red)
	if a.button(widgets.Button{Label: "Show", Hint: "Zoom the graph to the frames concerned", Beside: true}) {
		g := &a.view().graph
		g.Show(f.From, f.To)
		g.Selected, g.HasSelected, a.bottomTab = f.To, true, "Frames"
		if f.ID == "hitch" && a.view().figures.LoopFigures != nil { // the frame that did the work
			g.Selected = f.From
		}
	}
	if f.Patch != nil {
		if a.button(widgets.Button{Label: "Apply", Hint: "Set " + findings.Describe(f.Patch), Disabled: can.Settings, Beside: true}) {
			a.ApplyFix(f, false)
			a.follow()
		}
		if a.button(widgets.Button{Label: "Compare", Hint: "Run the fix in a lane beside the present settings", Disabled: cmp.Or(can.Settings, can.Lanes), Beside: true}) {
			a.ApplyFix(f, true)
		}
	}
	widgets.Paragraph(f.Evidence, loopcore.Ink)
	widgets.Paragraph(f.Cause, loopcore.Muted)
	widgets.Paragraph(f.Advice, loopcore.Green)
}
