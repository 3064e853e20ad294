package cli

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/findings"
	"github.com/loopscope/loopscope/inspector/internal/plain"
	"github.com/loopscope/loopscope/inspector/internal/stats"
)

// sheet is text in columns, safe for a terminal.
type sheet struct{ bytes.Buffer }

func (s *sheet) row(cells ...string) {
	for i := range cells {
		cells[i] = plain.Line(cells[i])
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

// paragraph wraps text at 80 columns.
func (s *sheet) paragraph(indent, text string) {
	line := indent
	for _, word := range strings.Fields(text) {
		if len(line)+len(word) > 80 && line != indent {
			s.row(strings.TrimRight(line, " "))
			line = indent
		}
		line += word + " "
	}
	s.row(strings.TrimRight(line, " "))
}

func (s *sheet) findings(found []findings.Finding) {
	if len(found) == 0 {
		s.row("No findings.")
	}
	for _, f := range found {
		s.row("Finding: " + f.ID)
		for _, text := range []string{f.Evidence, f.Cause, "Fix: " + f.Advice} {
			s.paragraph("  ", text)
		}
	}
}

// histogram has bars on a logarithmic scale, so that a single frame shows.
func (s *sheet) histogram(h stats.Histogram) {
	s.row()
	s.row("frame time, ms", "frames", "(log scale)")
	most := slices.Max(append([]int64{h.Over, 1}, h.Counts...))
	bar := func(label string, n int64) {
		s.row(label, fmt.Sprint(n), strings.Repeat("#", int(math.Ceil(40*math.Log1p(float64(n))/math.Log1p(float64(most))))))
	}
	edge := func(i int) string { return plain.Rounded(h.From+float64(i)*h.Width, 3) }
	for i, n := range h.Counts {
		bar(edge(i)+" to "+edge(i+1), n)
	}
	if h.Over > 0 {
		bar("over "+edge(len(h.Counts)), h.Over)
	}
}

func (s *sheet) figures(f stats.Figures) {
	spread := func(label string, t stats.Spread) {
		s.rowf(label, "min %.2f  mean %.2f  p50 %.2f  p95 %.2f  p99 %.2f  max %.2f ms", t.Min, t.Mean, t.P50, t.P95, t.P99, t.Max)
	}
	s.rowf("frames", "%d in %.2f s: %.2f fps", f.Frames, f.DurationS, f.FPS)
	if f.Missed > 0 {
		s.rowf("not received", "%s, left out of every figure", plain.Count(f.Missed, "frame"))
	}
	spread("frame time", f.FrameMS)
	s.rowf("lows", "1%%: %.2f fps  0.1%%: %.2f fps  (1000 / mean ms of the slowest frames)", f.Low1FPS, f.Low01FPS)
	if f.LoopFigures == nil {
		return
	}
	s.rowf("updates", "%d: %.2f a second", f.Updates, f.UPS)
	s.row("per frame", updateCounts(f.UpdatesPerFrame))
	spread("update time", f.UpdateMS)
	s.rowf("game time", "%.3f s: speed x%.2f, with %.3f s dropped", f.GameS, f.Speed(), f.DroppedS)
	s.rowf("judder", "%.3f ms", f.JudderMS)
	for _, name := range slices.Sorted(maps.Keys(f.Scene)) {
		s.row(name, plain.Number(float64(f.Scene[name])))
	}
}

func updateCounts(frames map[int32]int64) string {
	const most = 6
	counts := slices.Sorted(maps.Keys(frames))
	var parts []string
	for _, n := range counts[:min(len(counts), most)] {
		parts = append(parts, fmt.Sprintf("%s ran %d", plain.Count(frames[n], "frame"), n))
	}
	if len(counts) > most {
		parts = append(parts, fmt.Sprintf("the rest up to %d", slices.Max(counts)))
	}
	return strings.Join(parts, ", ")
}
