package window

import (
	"fmt"
	"math"
	"sort"
	"strconv"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/readable"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
	"github.com/loopscope/loopscope/widgets/chart"
)

const stripHint = "The last frames, magnified: a mark where each drew a steadily moving thing. " +
	"Even gaps are smooth motion. A thick mark is a repeated frame, and a bar across a gap is a skip."

func (a *app) scenePanel() {
	steadyScene := lanes.MovesSteadily(a.Settings.Spec().Settings)
	a.drawLanes(a.Run.Lane().Canvas == nil || !a.Settings.Games().Builtin || steadyScene)
}

func (a *app) drawLanes(withStrip bool) {
	a.syncViews()
	for _, v := range a.views {
		if v.Panic != "" {
			a.panicPanel(v.Panic)
			return
		}
	}
	width, height := room()
	each := (height+rowGap)/float64(len(a.views)) - rowGap
	strip := 0.0
	switch {
	case !withStrip || each < 84:
	case each < 150:
		strip = chart.StripRow
	default:
		strip = 2 * chart.StripRow
	}
	view := a.Run.View()
	view.Width, view.Height = math.Floor(width), max(math.Floor(each-textRow-strip), 1)
	a.Run.SetView(view)
	for i, v := range a.views {
		child("lane"+strconv.Itoa(i), width, each, false, func() {
			a.laneHeading(i, v)
			if v.Canvas == nil {
				a.elsewherePanel(view.Height - rowGap)
			} else if widgets.Picture("##canvas", width, view.Height, v.Canvas).Clicked {
				a.Run.Select(i)
			}
			if now, ok := v.Now(); ok && strip > 0 && v.figures.HasJudder() {
				imgui.SetCursorPosY(float32(each-strip) * widgets.Scale())
				a.surface.Draw("##strip", width, strip, func(c *loopcore.Canvas, _ widgets.Pointer) { chart.Strip(c, &v.History, now) })
				widgets.Hint(stripHint)
			}
		})
	}
}

func (a *app) laneHeading(i int, v *laneView) {
	title, color := v.Title, loopcore.Ink
	if len(a.views) > 1 {
		title = fmt.Sprintf("%d  %s", i+1, title)
		if i == a.Run.Selected() {
			title, color = "> "+title, loopcore.Blue
		}
	}
	cut := shortened(title, imgui.ContentRegionAvail().X)
	widgets.Text(cut, color)
	if cut != title {
		widgets.Hint(title)
	}
	if len(a.views) > 1 {
		besideOrNothing(fmt.Sprintf("%.1f fps", v.reading.FPS), loopcore.Muted)
		besideOrNothing(fmt.Sprintf("speed x%.2f", v.reading.Speed), loopcore.Muted)
	}
	if v.figures.HasJudder() && v.reading.JudderMS.Known() {
		besideOrNothing(v.judderText(), loopcore.Muted)
	}
	made, shown := float64(v.reading.FPS), float64(imgui.CurrentIO().Framerate())
	if a.Run.Can().Playback.OK() {
		made *= a.Run.View().Speed
	}
	if v.Canvas != nil && !v.Status.Paused && made > shown*1.08 {
		besideOrNothing(fmt.Sprintf("showing %.0f of %.0f frames a second", shown, made), loopcore.Orange)
	}
}

// blendIsAssumed reports whether the lane now hands alpha to a game that may ignore it.
func (v *laneView) blendIsAssumed() bool {
	now, ok := v.Now()
	return ok && v.figures.HasAssumedJudder() && v.History.Frame(now).Flags&loopcore.Blended != 0
}

func (v *laneView) judderText() string {
	if !v.blendIsAssumed() {
		return fmt.Sprintf("judder %.2f ms", v.reading.JudderMS)
	}
	return fmt.Sprintf("judder assumed: %.2f ms with alpha, %.2f without", v.reading.JudderMS, *v.figures.UnblendedJudderMS)
}

func shortened(text string, width float32) string {
	if widgets.TextWidth(text) <= width {
		return text
	}
	runes := []rune(text)
	tooMany := sort.Search(len(runes), func(n int) bool { return widgets.TextWidth(string(runes[:n])+"...") > width })
	return string(runes[:max(tooMany-1, 0)]) + "..."
}

// elsewherePanel stands in for the scene of a game that we cannot draw.
func (a *app) elsewherePanel(height float64) {
	// The words and the watches keep two fifths of the width.
	const pictureShare = 0.6
	width, _ := room()
	a.drawPicture(width*pictureShare, height)
	width, _ = room()
	child("elsewhere", width, height, true, func() {
		widgets.Paragraph(a.Run.Lane().Placeholder, loopcore.Ink)
		about := a.Run.About()
		if about.Invitation != "" && a.button(widgets.Button{Label: "Copy", Hint: "Put that line on the clipboard"}) {
			imgui.SetClipboardText(about.Invitation)
		}
		if about.Complete {
			a.filePanel()
		}
		var rows [][]string
		r, _ := a.view().chosen()
		for _, w := range r.Watches {
			rows = append(rows, []string{w.Name, readable.Number(w.Value)})
		}
		if len(rows) > 0 {
			widgets.Table("watches", []string{"watch", fmt.Sprint("in frame ", r.Index)}, rows)
		}
	})
}

func (a *app) panicPanel(stack string) {
	widgets.Paragraph("The game panicked, and is paused. Its history is intact: step back, or reset.", loopcore.Red)
	if a.button(widgets.Button{Label: "Copy the stack", Hint: "Put it on the clipboard"}) {
		imgui.SetClipboardText(stack)
	}
	rest("stack", true, func() { widgets.Paragraph(stack, loopcore.Ink) })
}
