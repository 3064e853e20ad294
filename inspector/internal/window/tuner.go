package window

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/judge/tune"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/readable"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
	"github.com/loopscope/loopscope/widgets/chart"
)

const (
	limitsWidth = 240
	// In a narrower tab, the limits go below the results, as the heat map needs the whole width.
	limitsAndResultsWidth = 860
	heatMapRowHeight      = 22
)

// tuner is the state of the Tune tab. A number that is 0 takes its default.
type tuner struct {
	costMS       float64
	maxCPU       float64
	maxLatencyMS float64
	server       bool

	job     session.Job[tuned]
	options *tune.Options
	result  *tune.Result
	blend   loopcore.Blend // The heat map shows this blend.
	premise string         // This is what tunerPremise gave for the result.
}

type tuned struct {
	result tune.Result
	err    error
}

// tunerPremise changes with all that a search takes as given.
func (a *app) tunerPremise() string {
	t := &a.tuner
	given := lanes.Only(a.Settings.Setup().Shared(), loopcore.InTuning)
	delete(given, "fps") // Trying a cell sets the cap too.
	fileRun := 0
	if a.Run.About().Complete {
		fileRun = a.Run.Number()
	}
	return fmt.Sprint(given, fileRun, len(a.Settings.Setup().Frames), t.costMS, t.maxCPU, t.maxLatencyMS, t.server)
}

func (a *app) startTuning() {
	t := &a.tuner
	setup := a.Diagnosis.Tunable()
	if t.costMS > 0 {
		setup = setup.With(loopcore.Patch{"update_cost": readable.Rounded(t.costMS, 6) + "ms"})
	}
	options := tune.Defaults(setup)
	options.Server = t.server
	if t.costMS == 0 {
		options.Costs = a.Diagnosis.MeasuredCosts()
	}
	if t.maxCPU > 0 {
		options.MaxCPU = t.maxCPU
	}
	if t.maxLatencyMS > 0 {
		options.MaxLatency = time.Duration(t.maxLatencyMS * float64(time.Millisecond))
	}
	t.options = options
	t.result = nil
	t.blend = loopcore.BlendNone
	t.premise = a.tunerPremise()
	t.job.Start(func(ctx context.Context) (done tuned) {
		done.result, done.err = tune.Search(ctx, options)
		return done
	})
}

func (a *app) tunePanel() {
	t := &a.tuner
	if done, ok := t.job.Take(); ok {
		a.Notices.Report(done.err)
		if done.err == nil {
			t.result = &done.result
		}
	}
	width, height := room()
	if t.result != nil && width < limitsAndResultsWidth {
		rest("results", true, func() {
			a.tuneResult()
			imgui.Separator()
			child("limits", min(width, limitsWidth), 6*(textRow+6), false, a.tuneLimits)
		})
		return
	}
	child("limits", min(limitsWidth, width*0.45), height, true, a.tuneLimits)
	imgui.SameLine()
	rest("results", true, func() {
		if t.result == nil {
			widgets.Paragraph("Search models every step from 20 to 480 Hz, with each loop and blend, on displays of 60, 59.94, 120 and 144 Hz, "+
				"or on a file's frames. It gives the rates that have no finding and meet your limits, and the one to ship.", loopcore.Muted)
			return
		}
		a.tuneResult()
	})
}

func (a *app) tuneLimits() {
	t := &a.tuner
	t.costMS = a.numberRow("update cost, ms", "measured", t.costMS, 0, 1000)
	t.maxCPU = a.numberRow("CPU limit, %", "50", t.maxCPU, 0, 100)
	t.maxLatencyMS = a.numberRow("latency limit, ms", "50", t.maxLatencyMS, 0, 1e6)
	if a.checkbox("a server", "Leave displays out, and look at overruns of the tick", t.server) {
		t.server = !t.server
	}
	if !t.job.Running() {
		if a.button(widgets.Button{Label: "Search", Hint: "Model every choice, on all cores"}) {
			a.startTuning()
		}
		return
	}
	a.lastActive = time.Now()
	if a.button(widgets.Button{Label: "Stop", Hint: "Cancel the search"}) {
		t.job.Cancel()
	}
	imgui.SameLine()
	imgui.ProgressBar(float32(t.options.Progress()))
}

func (a *app) tuneResult() {
	t := &a.tuner
	if t.premise != a.tunerPremise() {
		imgui.AlignTextToFramePadding()
		widgets.Paragraph("Out of date: the game or the limits have changed.", loopcore.Orange)
		if a.button(widgets.Button{Label: "Search again", Hint: "Model the game as it is now", Beside: true}) {
			a.startTuning()
			return
		}
	} else if choice := t.result.Choice; choice != nil {
		imgui.AlignTextToFramePadding()
		widgets.Paragraph(choice.Headline(), loopcore.Green)
		if a.button(widgets.Button{Label: "Use it", Hint: "Apply these settings", Disabled: a.Run.Can().Settings.WhyNot(), Beside: true}) {
			a.Notices.Report(a.Settings.Edit(choice.Patch))
		}
		if a.button(widgets.Button{Label: "Save it", Hint: "Save it as a preset", Beside: true}) {
			preset := t.options.Preset(choice.Patch, choice.Reason)
			a.ask("Save the choice", "Its name, in "+a.Presets.Dir(), "Save", "tuned",
				func(name string, replace bool) error { return a.Presets.Save(preset, name, replace) })
		}
	}
	t.explain()
	if !t.options.Server {
		a.heatMap()
	}
	header, rows := t.options.Table(*t.result)
	widgets.Table("candidates", header, rows)
}

// explain gives the range and the reason for the choice, or says what would make a rate work.
func (t *tuner) explain() {
	r := t.result
	if r.Choice == nil {
		widgets.Paragraph(r.Obstacle+" "+t.options.Cost(), loopcore.Orange)
	} else {
		widgets.Paragraph(r.Choice.Reason+" "+t.options.Cost(), loopcore.Ink)
		widgets.Paragraph(r.Range.Headline()+" "+r.Range.Below.Reason+" "+r.Range.Above.Reason, loopcore.Ink)
	}
	if len(r.Changes) > 0 {
		widgets.Paragraph(tune.ChangesHeadline, loopcore.Muted)
	}
	for _, change := range r.Changes {
		widgets.Paragraph(change.Text, loopcore.Ink)
	}
}

func (a *app) heatMap() {
	t := &a.tuner
	for i, blend := range t.options.Blends {
		if a.button(widgets.Button{Label: string(blend), Hint: "Show the judder with this blend", On: blend == t.blend, Beside: i > 0}) {
			t.blend = blend
		}
	}
	notOnMap := func(c tune.Candidate) bool { return c.Blend != t.blend }
	candidates := slices.DeleteFunc(slices.Clone(t.result.FirstLoop), notOnMap)
	heat := chart.HeatMap{
		Title: "Judder, ms", Across: "step rate, Hz", Down: "display, Hz",
		Value: func(column, row int) float64 { return candidates[column].Displays[row].JudderMS },
	}
	for _, c := range candidates {
		heat.Columns = append(heat.Columns, c.RateHz)
	}
	for _, cell := range candidates[0].Displays {
		heat.Rows = append(heat.Rows, cell.Refresh)
	}
	width, _ := room()
	height := float64(len(heat.Rows))*heatMapRowHeight + 2*textRow
	a.surface.Draw("##heat", width, height, func(c *loopcore.Canvas, p widgets.Pointer) {
		column, row, ok := heat.Draw(c, p.X, p.Y)
		if !ok || !p.Hovered {
			return
		}
		cell := candidates[column].Displays[row]
		widgets.Tooltip(fmt.Sprintf("%g Hz steps: judder %.2f ms, latency %.1f ms, %.1f%% of a core.\nClick to try it.",
			heat.Columns[column], cell.JudderMS, cell.LatencyMS, cell.CPUPercent))
		if !p.Clicked {
			return
		}
		patch := t.options.Patch(candidates[column])
		if cell.Refresh > 0 && a.Run.Can().Lanes.OK() {
			patch["refresh"] = strconv.FormatFloat(cell.Refresh, 'f', -1, 64)
			patch["clock"] = string(loopcore.Modelled)
			patch["fps"] = cmp.Or(t.options.Setup.Shared()["fps"], "0")
		}
		// Trying a cell does not put the result out of date.
		wasUpToDate := t.premise == a.tunerPremise()
		a.Notices.Report(a.Settings.Try(patch, t.options.Setup))
		if wasUpToDate {
			t.premise = a.tunerPremise()
		}
	})
	a.spot("heat map")
}
