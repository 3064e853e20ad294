package report

import (
	"html/template"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/captures"
	"github.com/loopscope/loopscope/inspector/internal/out/pictures"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets/chart"
)

// These sizes are in px.
const (
	// These must match the margins that package chart leaves beside a plot.
	plotLeft, plotRight = 50, 8

	// A run of any length is cut into this many time slots of equal length. Each slot is one pixel of a wide plot.
	slots       = 768
	wideWidth   = plotLeft + slots + plotRight
	narrowWidth = 340

	plotHeight      = 150
	smallPlotHeight = 90
	plotGap         = 10
	axisHeight      = 22
)

// distributionBins is roughly how many bins the frame times are counted in.
const distributionBins = 20

// scale is the time axis and the frame-time bins, which all the graphs of a page share.
type scale struct {
	start, length time.Duration
	// The first bin starts at fromMS, and each bin is binMS wide.
	fromMS, binMS float64
	bins          int
}

func scaleOf(runs []Run) scale {
	s := scale{start: runs[0].Part.From, length: 1}
	least, most := math.Inf(1), 0.0
	for _, r := range runs {
		s.length = max(s.length, time.Duration(float64(r.DurationS)*float64(time.Second)))
		least = min(least, r.FrameMS.Min)
		// One stall must not squeeze all the rest into the first bin.
		most = max(most, min(r.FrameMS.Max, 1.5*r.FrameMS.P99))
	}
	// A bin has a minimum width. Otherwise tiny differences in a steady game would look like a wide spread.
	const finestShare, finestMS = 0.005, 0.001
	s.binMS = readable.RoundUp(max((most-least)/distributionBins, finestShare*most, finestMS))
	s.fromMS = math.Floor(least/s.binMS/2) * 2 * s.binMS
	s.bins = 2 * (int((most-s.fromMS)/s.binMS)/2 + 1)
	return s
}

// swapZone is the zone in which a game waits for the GPU or the display. The graph of frame times gives it a colour of its own.
const swapZone = "swap"

// graphData holds what the graphs need from one or more runs. Its size does not depend on their length.
type graphData struct {
	scale
	// Each slot holds the longest frame that overlaps it, so that no spike is hidden.
	slots [slots]loopcore.Frame
	swaps [slots]time.Duration // This is the time that each slot's frame spent in swapZone.
	used  int
	// stalls has the length of each stall of the present run, by its frame's number. stallLengths has the longest in each slot.
	stalls       map[int64]time.Duration
	stallLengths [slots]time.Duration
	usual        time.Duration // This is the median frame time, by which other frames count as late.
	counts       []int64
	over         int64

	// worst is the longest frame after the start-up, with its zones. picture is the game's last screenshot up to that frame.
	worst        loopcore.Report
	longest      time.Duration
	picture      []byte
	pictureFrame int64
	// displayed holds the display times, and uses only the field slots. It is nil if the runs have no display times.
	displayed *graphData
	// sampled has one stall for each finding that has sampled stacks.
	sampled []sampledStall
}

func graphDataOf(runs []Run, s scale) (*graphData, error) {
	k := &graphData{scale: s, counts: make([]int64, s.bins)}
	for _, run := range runs {
		if err := k.addRun(run); err != nil {
			return nil, err
		}
	}
	return k, nil
}

func (k *graphData) addRun(run Run) error {
	var now time.Duration
	var last loopcore.Report
	var picture []byte
	k.startRun(run)
	err := run.Frames(func(r *loopcore.Report) {
		if motion.IsLoading(r) {
			return
		}
		k.count(r)
		// In a capture, Interval is the frame's own time. In a loop's report, Interval is the time since the previous frame, so it
		// is drawn with the previous frame's work.
		if r.Flags&loopcore.Captured != 0 || last.Index == 0 || r.Flags&loopcore.Restarted != 0 {
			k.place(loopcore.Frame{Index: r.Index, Idle: r.Interval, Judder: r.Judder, Flags: r.Flags}, nil, now, r.Interval)
		} else {
			last.Idle = max(r.Interval-last.Work(), 0)
			last.Judder = r.Judder
			k.place(last.Frame, last.Zones, now, r.Interval)
			k.keepIfLongest(&last, picture, run)
		}
		if shownMS := captures.MetricsOf(r).ShownMS; shownMS > 0 {
			k.placeDisplayed(r.Index, now+r.Interval, time.Duration(shownMS*1e6))
		}
		k.keepSampledStall(r, run)
		now += r.Interval
		if len(r.Picture) > 0 {
			picture = slices.Clone(r.Picture)
		}
		last.Frame = r.Frame
		last.Zones = append(last.Zones[:0], r.Zones...)
	})
	if k.picture == nil {
		k.picture = picture
		k.pictureFrame = last.Index
	}
	return err
}

func (k *graphData) startRun(run Run) {
	k.usual = time.Duration(run.FrameMS.P50 * float64(time.Millisecond))
	k.stalls = map[int64]time.Duration{}
	for _, f := range run.Findings {
		for _, stall := range f.Stalls {
			k.stalls[stall.Frame] = time.Duration(stall.MS * float64(time.Millisecond))
		}
	}
}

func (k *graphData) placeDisplayed(index int64, end, wait time.Duration) {
	if k.displayed == nil {
		k.displayed = &graphData{scale: k.scale}
	}
	k.displayed.stalls = k.stalls
	start := max(end-wait, 0)
	k.displayed.place(loopcore.Frame{Index: index, Idle: wait, Flags: loopcore.Captured}, nil, start, end-start)
}

func (k *graphData) count(r *loopcore.Report) {
	if r.Interval == 0 && r.Flags&loopcore.Restarted != 0 {
		return // The first frame of a run may have no frame time.
	}
	if bin := max((readable.MS(r.Interval)-k.fromMS)/k.binMS, 0); bin < float64(len(k.counts)) {
		k.counts[int(bin)]++
	} else {
		k.over++
	}
}

func (k *graphData) place(f loopcore.Frame, zones []loopcore.Zone, start, length time.Duration) {
	slotAt := func(t time.Duration) int { return min(int(float64(t)/float64(k.length)*slots), slots-1) }
	first := slotAt(start)
	end := max(slotAt(start+length), first+1)
	if start+length >= k.length {
		end = slots
	}
	var swap time.Duration
	for _, z := range zones {
		if z.Name == swapZone && z.Depth == 0 && f.Flags&loopcore.OwnLoop != 0 {
			swap += z.Length
		}
	}
	kept := loopcore.Captured | loopcore.Collected
	if swap > 0 {
		kept |= loopcore.OwnLoop
	}
	f.Flags &= kept
	for i := first; i < end; i++ {
		slot := &k.slots[i]
		k.stallLengths[i] = max(k.stallLengths[i], k.stalls[f.Index])
		judder, flags := slot.Judder, slot.Flags
		if f.Span() >= slot.Span() {
			*slot = f
			k.swaps[i] = swap
		}
		slot.Flags = flags | f.Flags
		slot.Judder = judder
		if f.Judder.Abs() > judder.Abs() {
			slot.Judder = f.Judder
		}
	}
	k.used = max(k.used, end)
}

// keepIfLongest remembers the longest frame. It skips the start-up, whose frames are often the longest but seldom the problem.
func (k *graphData) keepIfLongest(r *loopcore.Report, picture []byte, run Run) {
	if r.Span() <= k.longest || run.isStartUp(r.Index) {
		return
	}
	k.longest = r.Span()
	k.worst.Frame = r.Frame
	k.worst.Zones = append(k.worst.Zones[:0], r.Zones...)
	k.picture = picture
	k.pictureFrame = r.Index
}

// timeline turns the slots into a chart.Timeline, with one frame for each slot.
func (k *graphData) timeline(width float64) *chart.Timeline {
	var h loopcore.History
	for i, f := range k.slots[:k.used] {
		f.Missed = 1 // With Missed set, History.Append does not recalculate the previous frame's idle time.
		h.Append(&loopcore.Report{Frame: f, Zones: []loopcore.Zone{{Name: swapZone, Length: k.swaps[i]}}})
	}
	// A shorter run fills only part of the width, so that all runs have the same time scale.
	view := &chart.Timeline{Span: slots, Usual: k.usual}
	for i, length := range k.stallLengths {
		if length > 0 {
			view.Marks = append(view.Marks, chart.Mark{Position: int64(i), Length: length})
		}
	}
	view.Layout(&h, plotLeft+(width-plotLeft-plotRight)*float64(k.used)/slots+plotRight)
	return view
}

// timeAxis draws the horizontal axis, in seconds.
func (s scale) timeAxis(width float64) *loopcore.Canvas {
	c := &loopcore.Canvas{Width: width, Height: axisHeight}
	c.Text(2, 0, "time", loopcore.Muted)
	const labelPitch, halfLabel = 70, 24
	plotWidth := width - plotLeft - plotRight
	start, length := s.start.Seconds(), s.length.Seconds()
	every := readable.RoundUp(length * labelPitch / plotWidth)
	for n := math.Ceil(start / every); n*every <= start+length; n++ {
		x := plotLeft + (n*every-start)/length*plotWidth
		align := 0.5
		if x > width-halfLabel {
			align = 1
		}
		c.AlignedText(x, 0, align, readable.Rounded(n*every, 4)+" s", loopcore.Muted)
	}
	return c
}

// drawn calls draw for the wide and the narrow width, and makes a graph of the results.
func drawn(label string, draw func(width float64) []*loopcore.Canvas) graph {
	// The conversion to template.HTML is safe, because pictures.SVG escapes all text.
	return graph{Wide: template.HTML(pictures.SVG(label, draw(wideWidth)...)), Narrow: template.HTML(pictures.SVG(label, draw(narrowWidth)...))}
}

// named is graph data with a prefix for its titles, such as "Before: ".
type named struct {
	prefix string
	*graphData
}

// overTime draws one plot for each item of all, one under another. The plots share their vertical scale and their time axis.
func overTime(label string, all []named, height float64, top func(*chart.Timeline) float64, plot func(*chart.Timeline, *loopcore.Canvas, string, float64)) graph {
	return drawn(label, func(width float64) (canvases []*loopcore.Canvas) {
		var highest float64
		for _, k := range all {
			highest = max(highest, top(k.timeline(width)))
		}
		for _, k := range all {
			c := &loopcore.Canvas{Width: width, Height: height}
			plot(k.timeline(width), c, k.prefix+label, highest)
			c.Height += plotGap
			canvases = append(canvases, c)
		}
		canvases[len(all)-1].Height -= plotGap
		return append(canvases, all[0].timeAxis(width))
	})
}

// frameGraphs returns the graph of frame times. If every side has display times, their graph comes first, as it shows what the
// player saw.
func frameGraphs(all ...named) []graph {
	frames := timesGraph("Frame time, ms", all)
	frames.Caption = "Frame time is the time from one frame of the game to the next."
	// The graph's own legend is dropped where it does not fit, as on a phone.
	if all[0].slots[0].Flags&loopcore.Captured == 0 || all[len(all)-1].slots[0].Flags&loopcore.Captured == 0 {
		frames.Caption += " Orange is updating, blue is rendering, pale purple is waiting for the GPU or the display, and grey is idle. A purple dot is a garbage collection."
	}
	var displayed []named
	for _, k := range all {
		if k.displayed == nil {
			return []graph{frames}
		}
		displayed = append(displayed, named{k.prefix, k.displayed})
	}
	display := timesGraph("Display time, ms", displayed)
	display.Caption = "Display time is how long the player waited for each new picture."
	return []graph{display, frames}
}

func timesGraph(label string, all []named) graph {
	return overTime(label, all, plotHeight,
		func(t *chart.Timeline) float64 { return t.FrameTop(0) },
		func(t *chart.Timeline, c *loopcore.Canvas, title string, top float64) { t.FrameTimes(c, title, 0, top) })
}

func judderGraph(all ...named) graph {
	g := overTime("Judder, ms", all, smallPlotHeight, (*chart.Timeline).JudderTop, (*chart.Timeline).Judder)
	g.Caption = "Judder is uneven motion. Above 0, the game moved too far in a frame. Below 0, it moved too little."
	return g
}
