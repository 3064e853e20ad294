package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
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

// findingIDs is the value of --fail-on: a list of finding IDs, such as "hitch".
type findingIDs []string

func (ids *findingIDs) Type() string   { return "IDs" }
func (ids *findingIDs) String() string { return strings.Join(*ids, ",") }

func (ids *findingIDs) Set(text string) error {
	named, err := findings.Named(strings.Split(text, ","))
	*ids = append(*ids, named...)
	return err
}

func idsIn(results ...result) (ids []string) {
	for _, r := range results {
		for _, f := range r.Findings {
			ids = append(ids, f.ID)
		}
	}
	return ids
}

// failOnError returns an error if --fail-on names any of the finding IDs that were found.
func (p *printer) failOnError(found []string) error {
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

// yieldToCSV silences the printer if the CSV goes to standard output. It returns a usage error if --json needs standard
// output too.
func (p *printer) yieldToCSV(paths *writers.Paths) error {
	p.silent = paths.CSV == "-"
	if p.silent && p.json {
		return usagef("--json and --csv - both want standard output; give --csv a file")
	}
	return nil
}

// emit prints value as JSON if --json was given. Otherwise it prints the sheet that text fills in.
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
	_, err = p.cmd.OutOrStdout().Write(jsonLine(data))
	return err
}

// failOnErrorForRuns is like failOnError, for whole results. With --fail-on, a run with no frames to judge also fails.
func (p *printer) failOnErrorForRuns(results ...result) error {
	for _, r := range results {
		if len(p.failOn) > 0 && !r.Judged() {
			return errors.New("--fail-on: no frame has a frame time, so nothing was judged")
		}
	}
	return p.failOnError(idsIn(results...))
}

func (p *printer) print(r result) error { return p.printRuns([]result{r}) }

// printRuns prints each run's result in turn. With --json it prints a single object: the last run, with the others in
// its earlier_runs field.
func (p *printer) printRuns(runs []result) error {
	last := runs[len(runs)-1]
	last.EarlierRuns = runs[:len(runs)-1]
	err := p.emit(last, func(s *sheet) {
		for i, r := range runs {
			if i > 0 {
				s.row()
			}
			s.result(r)
		}
	})
	return errors.Join(err, p.failOnErrorForRuns(runs...))
}

func (p *printer) printTable(results []result) error {
	err := p.emit(results, func(s *sheet) { s.table(results) })
	return errors.Join(err, p.failOnErrorForRuns(results...))
}

func describeRun(setup lanes.Setup, spec lanes.Spec) string {
	s := spec.Settings
	clock := "the " + string(s.Clock) + " clock"
	switch {
	case setup.Frames != nil:
		clock = "frames from a file"
	case s.Refresh > 0 && s.Clock == loopcore.Modelled:
		clock = fmt.Sprintf("a modelled %g Hz display%s", s.Refresh, lanes.DescribeSync(s))
	}
	limit := "no cap"
	if s.FPS > 0 {
		limit = fmt.Sprintf("cap %g fps", s.FPS)
	}
	return fmt.Sprintf("%s: loop %s, step %s, %s, slow %g, on %s", s.Scene, s.Loop, s.Step, limit, s.Slow, clock)
}
