package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/output"
	"github.com/loopscope/loopscope/inspector/internal/plain"
	"github.com/loopscope/loopscope/inspector/internal/stats"
	"github.com/loopscope/loopscope/loopcore"
)

// result is what a command says of one run. Its JSON is a promise to users.
type result struct {
	Loop string `json:"loop,omitempty"`
	Lane string `json:"lane,omitempty"`
	stats.Figures

	heading string
}

// printer writes results as text or JSON.
type printer struct {
	cmd    *cobra.Command
	json   bool
	silent bool
}

func addPrinter(cmd *cobra.Command) *printer {
	p := &printer{cmd: cmd}
	cmd.Flags().BoolVar(&p.json, "json", false, "Print the result as JSON")
	return p
}

// besides gives way to a CSV on standard output.
func (p *printer) besides(paths *output.Paths) error {
	if p.silent = paths.CSV == "-"; p.silent && p.json {
		return usagef("--json and --csv - both want standard output; give --csv a file")
	}
	return nil
}

// emit writes the value as JSON, or else lines up the text at its tabs.
func (p *printer) emit(value any, text func(*sheet)) error {
	if p.silent {
		return nil
	}
	if !p.json {
		var s sheet
		text(&s)
		return s.flush(p.cmd)
	}
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	_, err = p.cmd.OutOrStdout().Write(append(plain.JSON(data), '\n'))
	return err
}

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

func (p *printer) print(r result) error {
	return p.emit(r, func(s *sheet) {
		s.row(r.heading)
		s.row()
		s.figures(r.Figures)
	})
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

func (p *printer) printTable(results []result) error {
	return p.emit(results, func(s *sheet) {
		names := slices.Sorted(maps.Keys(results[0].Scene))
		s.row(append([]string{"lane", "fps", "ups", "speed", "judder ms", "dropped s", "frames of 0/1/2+"}, names...)...)
		for _, r := range results {
			none, one := r.UpdatesPerFrame[0], r.UpdatesPerFrame[1]
			cells := []string{
				r.Lane, fmt.Sprintf("%.2f", r.FPS), fmt.Sprintf("%.2f", r.UPS), fmt.Sprintf("x%.2f", r.Speed()),
				fmt.Sprintf("%.3f", r.JudderMS), fmt.Sprintf("%.3f", r.DroppedS), fmt.Sprintf("%d/%d/%d", none, one, r.Frames-none-one),
			}
			for _, name := range names {
				cells = append(cells, plain.Number(float64(r.Scene[name])))
			}
			s.row(cells...)
		}
	})
}

func describeRun(setup lanes.Setup, spec lanes.Spec) string {
	s := spec.Settings
	clock := "the " + string(s.Clock) + " clock"
	switch {
	case setup.Frames != nil:
		clock = "frames from a file"
	case s.Refresh > 0 && s.Clock == loopcore.Modelled:
		clock = fmt.Sprintf("a modelled %g Hz display", s.Refresh)
	}
	limit := "no cap"
	if s.FPS > 0 {
		limit = fmt.Sprintf("cap %g fps", s.FPS)
	}
	return fmt.Sprintf("%s: loop %s, step %s, %s, slow %g, on %s", s.Scene, s.Loop, s.Step, limit, s.Slow, clock)
}
