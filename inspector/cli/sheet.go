package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/stats"
	"github.com/loopscope/loopscope/inspector/internal/out/readable"
)

// sheet is text in columns, safe for a terminal.
type sheet struct{ bytes.Buffer }

func (s *sheet) row(cells ...string) {
	for i := range cells {
		cells[i] = readable.Line(cells[i])
	}
	s.WriteString(strings.Join(cells, "\t") + "\n")
}

func (s *sheet) rowf(label, format string, args ...any) { s.row(label, fmt.Sprintf(format, args...)) }

func (s *sheet) flush(cmd *cobra.Command) error {
	w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	if _, err := s.WriteTo(w); err != nil {
		return err
	}
	return w.Flush()
}

// terminalWidth is the width that any terminal has.
const terminalWidth = 80

// paragraph wraps text.
func (s *sheet) paragraph(indent, text string) {
	line := indent
	for _, word := range strings.Fields(text) {
		if len(line)+len(word) > terminalWidth && line != indent {
			s.row(strings.TrimRight(line, " "))
			line = indent
		}
		line += word + " "
	}
	s.row(strings.TrimRight(line, " "))
}

func (s *sheet) result(r result) {
	s.WriteString(readable.Lines(r.heading) + "\n\n")
	s.system(r.System)
	s.figures(r.Figures)
	s.display(r)
	if r.histogram != nil {
		s.histogram(*r.histogram)
	}
	s.zones(r.Zones)
	s.row()
	for _, note := range r.Texts {
		s.paragraph("", note)
		s.row()
	}
	switch {
	case len(r.Findings) > 0:
		s.findings(r.Findings)
	case r.IsSlow:
		s.row("No findings besides that.")
	case r.judged():
		s.row("No findings.")
	default:
		s.row("Nothing was judged, as there is no frame with a time.")
	}
	if r.footer != "" {
		s.WriteString("\n" + readable.Lines(r.footer) + "\n")
	}
}

// table has a row for each of our own lanes.
func (s *sheet) table(results []result) {
	watches := slices.Sorted(maps.Keys(results[0].Scene))
	s.row(slices.Concat([]string{"lane", "fps", "ups", "speed", "judder ms", "dropped s", "frames of 0/1/2+"}, watches, []string{"findings"})...)
	for _, r := range results {
		none, one := r.UpdatesPerFrame[0], r.UpdatesPerFrame[1]
		cells := []string{
			r.Lane, r.FPS.Text("%.2f"), r.UPS.Text("%.2f"), r.Speed().Text("x%.2f"),
			r.JudderMS.Text("%.3f"), r.DroppedS.Text("%.3f"), fmt.Sprintf("%d/%d/%d", none, one, r.Frames-none-one),
		}
		for _, name := range watches {
			cells = append(cells, readable.Number(float64(r.Scene[name])))
		}
		s.row(append(cells, cmp.Or(strings.Join(idsIn(r), ", "), "none"))...)
	}
}

// listedStalls fills a few lines. The JSON has them all.
const listedStalls = 20

func (s *sheet) findings(found []findings.Finding) {
	for _, f := range found {
		s.row(fmt.Sprintf("Finding: %s (%s)", f.ID, f.Title))
		for _, text := range []string{f.Evidence, f.ListStalls(listedStalls), f.Cause, "Fix: " + f.Advice} {
			if text != "" {
				s.paragraph("  ", text)
			}
		}
	}
}

// histogram has bars on a logarithmic scale, so that a single frame shows.
func (s *sheet) histogram(h stats.Histogram) {
	s.row()
	s.row("frame time, ms", "frames", "(log scale)")
	most := slices.Max(append([]int64{h.Over, 1}, h.Counts...))
	bar := func(label string, n int64) {
		length := terminalWidth / 2 * math.Log1p(float64(n)) / math.Log1p(float64(most))
		s.row(label, fmt.Sprint(n), strings.Repeat("#", int(math.Ceil(length))))
	}
	edge := func(i int) string { return readable.Rounded(h.From+float64(i)*h.Width, 3) }
	for i, n := range h.Counts {
		bar(edge(i)+" to "+edge(i+1), n)
	}
	if h.Over > 0 {
		bar("over "+edge(len(h.Counts)), h.Over)
	}
}

// figure writes a row, or says that it is unknown.
func (s *sheet) figure(label string, known bool, format string, args ...any) {
	if known {
		s.rowf(label, format, args...)
	} else {
		s.row(label, "unknown")
	}
}

func (s *sheet) spread(label string, t *stats.Spread) {
	if t == nil {
		s.row(label, "unknown")
		return
	}
	s.rowf(label, "min %.2f  mean %.2f  p50 %.2f  p95 %.2f  p99 %.2f  max %.2f ms", t.Min, t.Mean, t.P50, t.P95, t.P99, t.Max)
}

func (s *sheet) figures(f stats.Figures) {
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
	s.spread("frame time", f.FrameMS)
	s.figure("lows", f.Low1FPS.Known(), "1%%: %.2f fps  0.1%%: %.2f fps  (1000 / mean ms of the slowest frames)", f.Low1FPS, f.Low01FPS)
	if f.LoopFigures == nil {
		return
	}
	s.figure("updates", f.HasUpdates(), "%.0f: %s a second", f.Updates, f.UPS.Text("%.2f"))
	if f.HasUpdates() {
		s.row("per frame", updateCounts(f.UpdatesPerFrame))
		s.spread("update time", f.UpdateMS)
	}
	s.figure("game time", f.GameS.Known(), "%.3f s: speed %s, with %.3f s dropped", f.GameS, f.Speed().Text("x%.2f"), f.DroppedS)
	if f.HasAssumedJudder() {
		s.rowf("judder", "assumed: %.3f ms if Render uses alpha, %.3f ms if it does not", f.JudderMS, *f.UnblendedJudderMS)
	} else {
		s.figure("judder", f.HasJudder(), "%.3f ms", f.JudderMS)
	}
	if f.Memory != nil {
		s.memory(f.Memory)
	}
	for _, name := range slices.Sorted(maps.Keys(f.Scene)) {
		s.row(name, readable.Number(float64(f.Scene[name])))
	}
}

func (s *sheet) memory(m *stats.MemoryFigures) {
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
