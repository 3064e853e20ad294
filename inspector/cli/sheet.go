package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/judge/zones"
	"github.com/loopscope/loopscope/inspector/internal/out/loopcode"
)

// sheet collects text to print. It aligns the cells of its rows in columns, and removes control characters from them.
type sheet struct {
	bytes.Buffer
	styles map[int]style // The key is a line number, counted from 0.
}

func (s *sheet) row(cells ...string) {
	for i := range cells {
		cells[i] = readable.Line(cells[i])
	}
	s.WriteString(strings.Join(cells, "\t") + "\n")
}

func (s *sheet) flush(cmd *cobra.Command) error { return s.flushTo(cmd.OutOrStdout()) }

func (s *sheet) flushTo(out io.Writer) error {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	// Writing to memory cannot fail.
	_, _ = s.WriteTo(w)
	_ = w.Flush()
	_, err := io.WriteString(out, s.coloredFor(out, escapeWorkflowCommands(text.String())))
	return err
}

// terminalWidth is the width at which text is wrapped. Any terminal is at least this wide.
const terminalWidth = 80

// paragraph wraps text, and starts each line with indent.
func (s *sheet) paragraph(indent, text string) { s.wrap(indent, indent, text) }

// wrap wraps text. The first line begins with start, and the later lines with indent.
func (s *sheet) wrap(start, indent, text string) {
	line := start
	for _, word := range strings.Fields(text) {
		if len(line)+len(word) > terminalWidth && len(line) > len(indent) {
			s.row(strings.TrimRight(line, " "))
			line = indent
		}
		line += word + " "
	}
	s.row(strings.TrimRight(line, " "))
}

func (s *sheet) result(r result) {
	s.WriteString(readable.Lines(r.heading) + "\n\n")
	if len(r.Overview) > 0 {
		s.paragraph("", strings.Join(r.Overview, " "))
		s.row()
	}
	if len(r.System) > 0 {
		s.rows(r.SystemRows())
		s.row()
	}
	s.rows(r.Rows())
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
		s.row("No other findings.")
	case r.Judged():
		s.row("No findings.")
	default:
		s.row("Nothing was judged, as no frame has a frame time.")
	}
	if r.footer != "" {
		s.WriteString("\n" + readable.Lines(r.footer) + "\n")
	}
}

// table prints the output of "loopscope compare", with a row for each lane.
func (s *sheet) table(results []result) {
	watches := slices.Sorted(maps.Keys(results[0].Scene))
	s.row(slices.Concat([]string{"lane", "fps", "ups", "speed", "judder ms", "latency ms", "dropped s", "frames of 0/1/2+"}, watches, []string{"findings"})...)
	for _, r := range results {
		none, one := r.UpdatesPerFrame[0], r.UpdatesPerFrame[1]
		cells := []string{
			r.Lane, r.FPS.Text("%.2f"), r.UPS.Text("%.2f"), r.Speed().Text("x%.2f"),
			r.JudderMS.Text("%.3f"), r.LatencyMS.Text("%.1f"), r.DroppedS.Text("%.3f"), fmt.Sprintf("%d/%d/%d", none, one, r.Frames-none-one),
		}
		for _, name := range watches {
			cells = append(cells, readable.Number(float64(r.Scene[name])))
		}
		s.row(append(cells, cmp.Or(strings.Join(idsIn(r), ", "), "none"))...)
	}
	endsWhenDrawn := func(r result) bool { return r.Latency != nil && !r.Latency.DisplayMS.Known() }
	if slices.ContainsFunc(results, endsWhenDrawn) {
		s.row()
		s.row("With no queue set, latency leaves out the wait for the display.")
	}
}

// listedStalls is how many stalls a finding lists, which is about two lines of text. The JSON has them all.
const listedStalls = 6

func (s *sheet) findings(found []findings.Finding) {
	for i, f := range found {
		if i > 0 {
			s.row()
		}
		s.styled(faultStyle, func() { s.row(fmt.Sprintf("Finding: %s (%s)", f.Title, f.ID)) })
		s.styled(boldStyle, func() { s.labelled(f.CureLabel(), f.Cure()) })
		s.styled(detailStyle, func() {
			for _, detail := range f.Details() {
				s.labelled(detail.Label, detail.Text)
			}
			s.labelled("Frames", f.ListStalls(listedStalls))
			if f.Loop != nil {
				// A command is never wrapped, so that it can be copied.
				s.row("  Code:        " + loopcode.Command("js", f.Loop) + "   # Or lua, c, python or an engine.")
			}
			s.labelled("Lesson", "loopscope "+f.Lesson)
		})
	}
}

// labelled wraps text in a column beside its label. It writes nothing for an empty text.
func (s *sheet) labelled(label, text string) {
	const column = "               "
	if text != "" {
		s.wrap(fmt.Sprintf("  %-*s", len(column)-2, label+":"), column, text)
	}
}

// histogram prints the frame-time histogram. Its scale is logarithmic, so that a bucket with a single frame still has a
// visible bar.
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

func (s *sheet) rows(rows []summary.Row) {
	for _, r := range rows {
		s.row(r.Label, r.Text)
	}
}

// listedZones is how many zones are printed. Most games have no more that matter. The JSON has them all.
const listedZones = 10

func (s *sheet) zones(costs []zones.Cost) {
	if len(costs) == 0 {
		return
	}
	s.row()
	s.row("costliest zones", "self ms/frame", "total ms/frame", "worst ms", "in frame", "calls")
	for _, c := range costs[:min(len(costs), listedZones)] {
		s.row(fmt.Sprintf("%.60s", c.Path), fmt.Sprintf("%.3f", c.OwnMS), fmt.Sprintf("%.3f", c.MS),
			fmt.Sprintf("%.2f", c.WorstMS), fmt.Sprint(c.WorstFrame), fmt.Sprint(c.Calls))
	}
}
