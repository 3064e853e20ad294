package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/findings"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/output"
	"github.com/loopscope/loopscope/inspector/internal/plain"
	"github.com/loopscope/loopscope/loopcore"
)

// printer writes results as text or JSON.
type printer struct {
	cmd    *cobra.Command
	json   bool
	silent bool
	failOn findingIDs
}

func addPrinter(cmd *cobra.Command) *printer {
	p := &printer{cmd: cmd}
	cmd.Flags().BoolVar(&p.json, "json", false, "Print the result as JSON")
	cmd.Flags().Var(&p.failOn, "fail-on", "Exit 1 if there is such a finding: any, or some of "+strings.Join(findings.IDs(), ", "))
	return p
}

// findingIDs is a flag for a list of kinds of finding.
type findingIDs []string

func (ids *findingIDs) Type() string   { return "IDs" }
func (ids *findingIDs) String() string { return strings.Join(*ids, ",") }

func (ids *findingIDs) Set(text string) error {
	for id := range strings.SplitSeq(strings.ReplaceAll(strings.ToLower(text), "_", "-"), ",") {
		switch id = strings.TrimSpace(id); {
		case id == "any":
			*ids = append(*ids, findings.IDs()...)
		case slices.Contains(findings.IDs(), id):
			*ids = append(*ids, id)
		default:
			return fmt.Errorf("use any, or some of %s", strings.Join(findings.IDs(), ", "))
		}
	}
	return nil
}

func idsIn(results ...result) (ids []string) {
	for _, r := range results {
		for _, f := range r.Findings {
			ids = append(ids, f.ID)
		}
	}
	return ids
}

// guard is the error that --fail-on asks for, given the IDs that were found.
func (p *printer) guard(found []string) error {
	var present []string
	for _, id := range findings.IDs() {
		if slices.Contains(p.failOn, id) && slices.Contains(found, id) {
			present = append(present, id)
		}
	}
	if len(present) == 0 {
		return nil
	}
	return fmt.Errorf("--fail-on: found %s", strings.Join(present, ", "))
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

func (p *printer) print(r result) error {
	return errors.Join(p.emit(r, func(s *sheet) {
		s.WriteString(plain.Lines(r.heading) + "\n\n")
		s.figures(r.Figures)
		if r.histogram != nil {
			s.histogram(*r.histogram)
		}
		s.row()
		s.findings(r.Findings)
		if r.footer != "" {
			s.WriteString("\n" + plain.Lines(r.footer) + "\n")
		}
	}), p.guard(idsIn(r)))
}

func (p *printer) printTable(results []result) error {
	return errors.Join(p.emit(results, func(s *sheet) {
		names := slices.Sorted(maps.Keys(results[0].Scene))
		s.row(slices.Concat([]string{"lane", "fps", "ups", "speed", "judder ms", "dropped s", "frames of 0/1/2+"}, names, []string{"findings"})...)
		for _, r := range results {
			none, one := r.UpdatesPerFrame[0], r.UpdatesPerFrame[1]
			cells := []string{
				r.Lane, fmt.Sprintf("%.2f", r.FPS), fmt.Sprintf("%.2f", r.UPS), fmt.Sprintf("x%.2f", r.Speed()),
				fmt.Sprintf("%.3f", r.JudderMS), fmt.Sprintf("%.3f", r.DroppedS), fmt.Sprintf("%d/%d/%d", none, one, r.Frames-none-one),
			}
			for _, name := range names {
				cells = append(cells, plain.Number(float64(r.Scene[name])))
			}
			s.row(append(cells, cmp.Or(strings.Join(idsIn(r), ", "), "none"))...)
		}
	}), p.guard(idsIn(results...)))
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
