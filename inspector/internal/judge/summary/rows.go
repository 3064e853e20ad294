package summary

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/latency"
	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
)

// Row is one figure, formatted as a label and a text.
type Row struct{ Label, Text string }

type rows []Row

func (s *rows) row(label, text string) { *s = append(*s, Row{label, text}) }

func (s *rows) rowf(label, format string, args ...any) { s.row(label, fmt.Sprintf(format, args...)) }

// Rows gives the figures as the terminal and the report show them.
func (s *Summary) Rows() []Row {
	var all rows
	all.figures(s.Figures)
	all.display(s)
	return all
}

// SystemRows returns the details of the machine that a capture recorded.
func (s *Summary) SystemRows() (all []Row) {
	for _, name := range slices.Sorted(maps.Keys(s.System)) {
		all = append(all, Row{name, s.System[name]})
	}
	return all
}

// figure writes a row, or says that it is unknown.
func (s *rows) figure(label string, known bool, format string, args ...any) {
	if known {
		s.rowf(label, format, args...)
	} else {
		s.row(label, "unknown")
	}
}

func (s *rows) spread(label string, t *stats.Spread, ending string) {
	if t == nil {
		s.row(label, "unknown")
		return
	}
	s.rowf(label, "min %.2f  mean %.2f  p50 %.2f  p95 %.2f  p99 %.2f  max %.2f ms%s", t.Min, t.Mean, t.P50, t.P95, t.P99, t.Max, ending)
}

func (s *rows) figures(f stats.Figures) {
	if f.FPS.Known() {
		s.rowf("frames", "%d in %.2f s: %.2f fps", f.Frames, f.DurationS, f.FPS)
	} else {
		s.rowf("frames", "%d, at an unknown rate", f.Frames)
	}
	if f.Runs > 1 {
		s.rowf("runs", "%d, one after another; every figure covers them all", f.Runs)
	}
	if f.Missed > 0 {
		s.rowf("not received", "%s, left out of every figure", readable.Count(f.Missed, "frame"))
	}
	if f.SlowMotionS > 0 {
		s.rowf("slow motion", "%.1f s; every figure includes those frames at their real length", f.SlowMotionS)
	}
	s.spread("frame time", f.FrameMS, "")
	s.figure("lows", f.Low1FPS.Known(), "1%%: %.2f fps  0.1%%: %.2f fps  (1000 / mean ms of the slowest frames)", f.Low1FPS, f.Low01FPS)
	if f.LoopFigures == nil {
		return
	}
	s.figure("updates", f.HasUpdates(), "%.0f: %s a second", f.Updates, f.UPS.Text("%.2f"))
	if f.HasUpdates() {
		s.row("per frame", updateCounts(f.UpdatesPerFrame))
		s.spread("update time", f.UpdateMS, " in a frame")
	}
	s.figure("game time", f.GameS.Known(), "%.3f s: speed %s, with %.3f s dropped", f.GameS, f.Speed().Text("x%.2f"), f.DroppedS)
	if f.HasAssumedJudder() {
		s.rowf("judder", "assumed: %.3f ms if Render uses alpha, %.3f ms if it does not", f.JudderMS, *f.UnblendedJudderMS)
	} else {
		s.figure("judder", f.HasJudder(), "%.3f ms", f.JudderMS)
	}
	s.latency(f.LoopFigures)
	if f.Memory != nil {
		s.memory(f.Memory)
	}
	for _, name := range slices.Sorted(maps.Keys(f.Scene)) {
		if !motion.IsOwnWatch(name) {
			s.row(name, readable.Number(float64(f.Scene[name])))
		}
	}
}

func (s *rows) latency(f *stats.LoopFigures) {
	switch {
	case f.Latency == nil:
		s.row("latency", "unknown")
		return
	case f.Latency.DisplayMS.Known():
		s.rowf("latency", "%.2f ms from an input to its first picture", f.LatencyMS)
	default:
		s.rowf("latency", "%.2f ms from an input until it is drawn; the wait for the display is not counted", f.LatencyMS)
	}
	for stage := range latency.Stages {
		if wait := f.Latency.Of(stage); wait.Known() {
			s.rowf("", "%6.2f ms: %s", wait, stage)
		}
	}
	if f.TearsPerS > 0 {
		s.rowf("tears", "%.1f a second", f.TearsPerS)
	}
}

func (s *rows) memory(m *stats.MemoryFigures) {
	s.rowf("memory", "%s allocated per frame; heap %s, at most %s",
		readable.Bytes(m.AllocatedPerFrame), readable.Bytes(m.LastHeap), readable.Bytes(m.MostHeap))
	if m.Collections == 0 {
		s.row("", "no garbage collection")
		return
	}
	s.rowf("", "%s: paused %.2f ms in all, at most %.2f ms", readable.Count(m.Collections, "collection"), m.PauseMS, m.LongestPauseMS)
}

func updateCounts(frames map[int32]int64) string {
	const most = 6 // More would not fit on a line.
	counts := slices.Sorted(maps.Keys(frames))
	var parts []string
	for _, n := range counts[:min(len(counts), most)] {
		parts = append(parts, fmt.Sprintf("%s ran %d", readable.Count(frames[n], "frame"), n))
	}
	if len(counts) > most {
		parts = append(parts, fmt.Sprintf("the rest up to %d", slices.Max(counts)))
	}
	return strings.Join(parts, ", ")
}

func (s *rows) display(r *Summary) {
	if r.DisplayedFPS != nil {
		text := fmt.Sprintf("%.2f fps", *r.DisplayedFPS)
		if *r.NeverShown > 0 {
			text += fmt.Sprintf("; %s never reached the display", readable.Count(*r.NeverShown, "frame"))
		}
		if r.Generated > 0 {
			text += fmt.Sprintf("; the driver generated %s", readable.Count(r.Generated, "more frame"))
		}
		s.row("displayed", text)
	}
	if r.MeanJudderMS != nil {
		s.rowf("judder", "%.3f ms (the mean size of the animation error)", *r.MeanJudderMS)
	}
	if r.CPUMS != nil {
		s.rowf("CPU time", "%.2f ms per frame, on average", *r.CPUMS)
	}
	if r.GPUMS != nil {
		s.rowf("GPU time", "%.2f ms per frame, on average", *r.GPUMS)
	}
}
