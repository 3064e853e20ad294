package window

import (
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/glossary"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

const (
	overviewHeight = 26
	// The frame-time plot is this many times as tall as each track below it, if there is room.
	frameTimesWeight = 2.4
	// The frame-time plot gets at least this height. Other parts are left out to make room.
	leastFrameTimes = 84
	// A track is never taller than this, because more height would show nothing more.
	tallestTrack = 130
)

// timelinePanel shows each frame's time, with the tracks that go with it, and the selected frame's zones.
type timelinePanel struct {
	run       *session.Run
	diagnosis *session.Diagnosis
	game      *session.Game
	views     *views
	commands  *commands
	plots     *plots
	flame     *flamePane

	surface widgets.Surface
}

func (p *timelinePanel) draw(r ui.Rect) {
	r = r.Inset(ui.Gap, ui.Tight)
	v := p.views.selected()
	p.drawBar(r.CutTop(ui.RowHeight+ui.Tight).Inset(ui.Tight, 0))
	spare := r.Height - leastFrameTimes - axisHeight
	hasOverview := spare >= overviewHeight+ui.Gap
	spare -= overviewHeight + 2*ui.Gap
	if height := min(p.flame.height(v), spare, r.Height/2); v.has.zones && height >= leastFlameHeight {
		p.flame.draw(r.CutBottom(height), v)
		r.CutBottom(ui.Gap)
	} else if advice := p.zonesAdvice(v); advice != "" && spare >= 2*leastPlot {
		ui.Small.WriteIn(r.CutBottom(ui.RowHeight).Inset(ui.Tight, 0), ui.Left, advice, ui.Muted)
	}
	p.plots.sideBySide(r, frameTop, func(c column) {
		if hasOverview {
			drawOverview(&p.surface, &c.graph, c.CutTop(overviewHeight))
			c.CutTop(ui.Gap)
		}
		p.drawTracks(c, true, c.tracks())
	})
}

// zonesAdvice tells the user how to add zones to a game that has none. It returns "" if no advice is needed.
func (p *timelinePanel) zonesAdvice(v *laneView) string {
	if about := p.run.About(); v.has.zones || about.Builtin || about.Complete || !v.hasFrames() {
		return ""
	}
	if p.game.IsPage() {
		return `To see where a frame's time goes, add zones, with performance.measure or loopscope.zone.`
	}
	return `To see where a frame's time goes, add zones. In Go: defer g.Zone("physics").End()`
}

// drawOnSlide draws only the frame times if times is set, and otherwise only the updates and the accumulator.
func (p *timelinePanel) drawOnSlide(r ui.Rect, times bool) {
	p.plots.sideBySide(r.Inset(ui.Gap, ui.Tight), frameTop, func(c column) {
		if times {
			p.drawTracks(c, true, nil)
		} else {
			p.drawTracks(c, false, c.updateTracks())
		}
	})
}

// drawTracks draws the frame times, if withTimes is set, and the tracks below them. The last tracks are left out
// if they do not fit.
func (p *timelinePanel) drawTracks(c column, withTimes bool, tracks []track) {
	p.plots.axis(c.laneView, c.CutBottom(axisHeight))
	height := c.Height / float64(max(len(tracks), 1))
	if withTimes {
		tracks = tracks[:min(len(tracks), max(int((c.Height-leastFrameTimes)/leastPlot), 0))]
		count := float64(len(tracks))
		height = min(max(c.Height/(frameTimesWeight+count), leastPlot), tallestTrack)
		p.plots.frameTimes(c, c.CutTop(c.Height-count*height))
	}
	for _, t := range tracks {
		p.plots.plot(c.laneView, t.name, t.hint, c.CutTop(height), t.draw)
	}
}

func (p *timelinePanel) drawBar(r ui.Rect) {
	r = r.CutTop(ui.RowHeight)
	v := p.views.selected()
	chip := func(b ui.Button) bool {
		b.Kind = ui.Chip
		return b.DrawIn(r.CutRight(b.Width()))
	}
	isNewest := !v.graph.Pinned && !v.showsAll && v.graph.Span <= zoomedOutSpan
	if !p.run.About().Complete && chip(ui.Button{Label: "Newest", Hint: "Follow the newest frames (End)", On: isNewest}) {
		p.views.zoomTo(false)
	}
	if chip(ui.Button{Label: "Whole run", Name: "All", Hint: "Zoom out to every frame. Each column shows its worst (Home)", On: v.showsAll}) {
		p.views.zoomTo(true)
	}
	if stalls := p.diagnosis.Stalls(); len(stalls) > 0 {
		r.CutRight(ui.Gap)
		if chip(ui.Button{Name: "Stall after", Hint: "The next stall (J)", Icon: ui.Next}) {
			p.views.jumpToStall(p.views.stalls(), true)
		}
		text := p.countStalls(v)
		place := r.CutRight(ui.Small.Width(text))
		ui.Small.WriteIn(place, ui.Left, text, ui.Fault)
		ui.HintOver(place, glossary.Stall.String())
		if chip(ui.Button{Name: "Stall before", Hint: "The stall before (K)", Icon: ui.Previous}) {
			p.views.jumpToStall(p.views.stalls(), false)
		}
	}
	r.CutRight(ui.Gap)
	if goBack := p.commands.goBack(); goBack.applies() {
		button := ui.Button{Label: goBack.label, Hint: goBack.described(), Icon: ui.StepBack, Kind: ui.Chip, On: true}
		if button.Width() > r.Width {
			button.Name = button.Label
			button.Label = "Go back"
		}
		if button.DrawIn(r.CutLeft(button.Width())) {
			goBack.do()
		}
		r.CutLeft(ui.Gap)
	}
	p.drawSelection(r, v)
}

// countStalls returns the label that counts the stalls. The first number matches the Findings tab. Stalls outside the judged
// frames are counted separately.
func (p *timelinePanel) countStalls(v *laneView) string {
	stalls, judgement := p.diagnosis.Stalls(), p.diagnosis.Findings()
	selected := slices.IndexFunc(stalls, func(s session.Stall) bool { return s.Position == v.graph.Selected })
	inFindings := judgement.StallCount()
	others := len(stalls) - inFindings
	switch {
	case others == 0 && selected >= 0 && v.graph.HasSelected:
		return fmt.Sprintf("stall %d of %d", selected+1, len(stalls))
	case others == 0:
		return readable.Count(inFindings, "stall")
	case !p.diagnosis.Selection().IsEmpty():
		return fmt.Sprintf("%s selected, %d outside", readable.Count(inFindings, "stall"), others)
	case inFindings == 0:
		return readable.Count(others, "earlier stall")
	}
	return fmt.Sprintf("%s, and %d earlier", readable.Count(inFindings, "stall"), others)
}

// drawSelection names the frames that are selected, or else says what the pointer can do.
func (p *timelinePanel) drawSelection(r ui.Rect, v *laneView) {
	frames := p.diagnosis.Selection()
	if first, end := v.History.Bounds(); frames.IsEmpty() || frames.From < first || frames.To > end {
		for _, tip := range p.tips(&v.Status) {
			if ui.Small.Width(tip) <= r.Width {
				ui.Small.WriteIn(r, ui.Left, tip, ui.Muted)
				break
			}
		}
		return
	}
	from, to := v.History.Frame(frames.From), v.History.Frame(frames.To-1)
	chip := ui.Button{
		Label: fmt.Sprintf("Frames %d to %d", from.Index, to.Index), Name: "Clear the selection", Icon: ui.Close, Kind: ui.Chip, On: true,
		Hint: "The figures, findings and zones are of these frames. Click to clear (Esc)",
	}
	if chip.DrawIn(r.CutLeft(chip.Width())) {
		p.diagnosis.Select(session.Span{})
	}
}

// tips returns several wordings of a tip, the longest first. The caller shows the first that fits.
func (p *timelinePanel) tips(status *loopcore.Status) []string {
	switch {
	case status.Rewound:
		past := readable.Time(status.Newest-status.Frame.Display) + " in the past."
		return []string{past + " Resuming replaces the later frames.", past}
	case status.CanRewind && status.Oldest > 0:
		reach := "Rewind reaches " + readable.Rounded((status.Newest-status.Oldest).Seconds(), 0) + " s back."
		return []string{reach + " Drag to select a range, and scroll to zoom.", reach}
	case p.run.About().Page != nil && !p.views.selected().graph.HasSelected:
		return []string{"Click a frame to go back to it. Drag to select a range, and scroll to zoom.", "Click a frame to go back to it.", "Click a frame."}
	case p.run.About().Page != nil && !p.commands.goBack().applies():
		return []string{"No going back here: " + p.commands.goBack().whyNot + ".", "No going back here."}
	}
	return []string{"Click a frame, drag to select a range, or scroll to zoom.", "Drag to select. Scroll to zoom.", "Drag to select."}
}
