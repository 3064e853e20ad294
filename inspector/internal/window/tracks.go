package window

import (
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/glossary"
	"github.com/loopscope/loopscope/inspector/internal/in/captures"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets/chart"
)

// series holds the optional values that can be plotted for a lane's frames, such as GPU time and heap size.
type series struct {
	cpu, gpu, outside, gpuLag, shown *chart.Series
	heap, allocated                  *chart.Series
}

func watchSeries(watch, name string, color loopcore.Color) *chart.Series {
	return &chart.Series{Name: name, Color: color, Value: func(r *loopcore.Report) (float64, bool) {
		for _, w := range r.Watches {
			if w.Name == watch {
				return w.Value, true
			}
		}
		return 0, false
	}}
}

func newSeries() series {
	s := series{
		cpu:     watchSeries(captures.CPUWatch, "CPU", loopcore.Orange),
		gpu:     watchSeries(captures.GPUWatch, "GPU", loopcore.Purple),
		outside: watchSeries(captures.OutsideWatch, "CPU, with any sleep", loopcore.Orange),
		gpuLag:  watchSeries(captures.GPULagWatch, "until the GPU finished", loopcore.Purple),
		shown:   watchSeries(captures.ShownWatch, "displayed", loopcore.Muted),
		heap: &chart.Series{Color: loopcore.Purple, Value: func(r *loopcore.Report) (float64, bool) {
			return float64(r.Memory.Heap) / 1e6, r.Memory.Known()
		}},
		allocated: &chart.Series{Color: loopcore.Muted, Bars: true, Value: func(r *loopcore.Report) (float64, bool) {
			return float64(r.Memory.Allocated) / 1e3, r.Memory.Known()
		}},
	}
	s.shown.Bars = true
	for _, each := range []*chart.Series{s.cpu, s.gpu, s.outside, s.gpuLag, s.shown, s.heap, s.allocated} {
		each.ReadLimit = mostReadAtOnce
	}
	return s
}

// track is a plot under the frame times.
type track struct {
	name, hint string
	draw       func(*loopcore.Canvas)
}

func (v *laneView) seriesTrack(title, hint string, all ...*chart.Series) track {
	return track{title, hint, func(c *loopcore.Canvas) { v.graph.Track(c, title, all...) }}
}

func (v *laneView) updateTracks() (all []track) {
	if v.figures.HasUpdates() {
		all = append(all, track{"updates", glossary.Update.String(), v.graph.Updates})
	}
	if v.hasAccumulator() {
		all = append(all, track{"accumulator", glossary.Accumulator.String(), func(c *loopcore.Canvas) {
			v.graph.Accumulator(c, v.Status.Account.Held, v.Status.Account.Step)
		}})
	}
	return all
}

func (v *laneView) memoryTracks() []track {
	if !v.has.memory {
		return nil
	}
	return []track{
		v.seriesTrack("Heap, MB", "The memory in the game's objects. It drops at each garbage collection", v.series.heap),
		v.seriesTrack("Memory allocated in each frame, kB", "The more a game allocates, the more often garbage is collected", v.series.allocated),
	}
}

func (v *laneView) captureTracks() (all []track) {
	var busy []*chart.Series
	for _, s := range []struct {
		watch  string
		series *chart.Series
	}{
		{captures.CPUWatch, v.series.cpu}, {captures.OutsideWatch, v.series.outside},
		{captures.GPUWatch, v.series.gpu}, {captures.GPULagWatch, v.series.gpuLag},
	} {
		if slices.Contains(v.has.watches, s.watch) {
			busy = append(busy, s.series)
		}
	}
	if len(busy) > 0 {
		title := "CPU and GPU time, ms"
		if len(busy) == 1 {
			title = "Time, ms: " + busy[0].Name
		}
		all = append(all, v.seriesTrack(title, "The one that is nearer the frame time limits the frame rate", busy...))
	}
	if slices.Contains(v.has.watches, captures.ShownWatch) {
		const hint = "The time since the last frame that reached the display. This is what the player saw. A frame at 0 was never shown"
		all = append(all, v.seriesTrack("Time on the display, ms", hint, v.series.shown))
	}
	return all
}

// tracks lists the lane's tracks, the most useful first, because the last ones are dropped in a short window.
func (v *laneView) tracks() []track {
	updates := v.updateTracks()
	first := min(len(updates), 1)
	return slices.Concat(updates[:first], v.captureTracks(), v.memoryTracks(), updates[first:])
}
