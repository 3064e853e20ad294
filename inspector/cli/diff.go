package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/judge/diff"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/out/report"
	"github.com/loopscope/loopscope/loopcore"
)

type diffFlags struct {
	cmd     *cobra.Command
	process string
	failOn  string
	part    *partFlags
	report  *reportFlag
	printer printer
}

func diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff BEFORE AFTER",
		Short: "Tell whether a change made a game better or worse, beyond noise",
		Long: `Compare the frames from before a change with those from after it. Each is a
capture, a recording, or a folder of runs of the same thing. Several runs on each
side give a surer answer, as they show how much one run differs from the next.`,
		Example: `  loopscope diff before.lsr after.lsr -o change.html
  loopscope diff --from 10s --fail-on worse runs/main runs/branch`,
		Args: arguments(2, 2, "two files or folders"),
	}
	f := &diffFlags{cmd: cmd, printer: printer{cmd: cmd}}
	addProcessFlag(cmd, &f.process)
	f.part = addPartFlags(cmd)
	f.report = addReportFlag(cmd)
	cmd.Flags().BoolVar(&f.printer.json, "json", false, "Print the result as JSON")
	cmd.Flags().StringVar(&f.failOn, "fail-on", "", "With `worse`, exit 1 if any figure or zone is worse")
	cmd.RunE = func(_ *cobra.Command, args []string) error { return f.run(args[0], args[1]) }
	return cmd
}

func (f *diffFlags) run(beforePath, afterPath string) error {
	hasFailOn := f.cmd.Flags().Changed("fail-on")
	if hasFailOn && loopcore.NormalName(f.failOn) != string(diff.Worse) {
		return usagef("diff's --fail-on takes only \"worse\"")
	}
	part, err := f.part.chosen()
	if err = cmp.Or(err, f.report.check(beforePath, afterPath)); err != nil {
		return err
	}
	files := &diffFiles{cmd: f.cmd, process: f.process, part: part, piped: map[string]*framefile.File{}}
	before, skippedBefore, err := diff.ReadAll(f.cmd.Context(), beforePath, files.open)
	if err != nil {
		return err
	}
	after, skippedAfter, err := diff.ReadAll(f.cmd.Context(), afterPath, files.open)
	if err != nil {
		return err
	}
	r := diff.Compare(before, after)
	r.Warnings = slices.Concat(r.Warnings, skippedBefore, skippedAfter, []string{})

	written := f.report.write(func(w io.Writer) error {
		return report.OfDiff(w, r, files.side(beforePath, before), files.side(afterPath, after))
	})
	err = errors.Join(written, f.printer.emit(r, func(s *sheet) { s.comparison(r, beforePath, afterPath) }))
	switch {
	case hasFailOn && r.TooShort:
		return errors.Join(err, errors.New("--fail-on: there are too few frames to judge"))
	case hasFailOn && (r.Verdict == diff.Worse || r.Verdict == diff.Mixed):
		return errors.Join(err, fmt.Errorf("--fail-on: the verdict is %s", r.Verdict))
	}
	return err
}

// diffFiles opens the files to compare. It can read them a second time, to draw the report's graphs.
type diffFiles struct {
	cmd     *cobra.Command
	process string
	part    framefile.Part
	piped   map[string]*framefile.File // A pipe cannot be opened again, so its frames are kept here.
}

func (k *diffFiles) open(path string) (*framefile.File, error) {
	file, err := openFile(k.cmd, path, k.process)
	if err != nil {
		return nil, err
	}
	file.Part = k.part
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		k.piped[path] = file
	}
	return file, nil
}

func (k *diffFiles) side(name string, runs []*diff.Run) report.Side {
	side := report.Side{Name: name}
	for _, run := range runs {
		frames := func(each func(*loopcore.Report)) error {
			if file := k.piped[run.Path]; file != nil {
				return file.Each(each)
			}
			file, err := framefile.Open(k.cmd.Context(), run.Path, k.process, nil)
			if err != nil {
				return err
			}
			defer file.Close()
			file.Part = k.part
			return file.Each(each)
		}
		side.Runs = append(side.Runs, report.Run{Name: run.Path, Summary: run.Summary, Part: k.part, Frames: frames})
	}
	return side
}

func (s *sheet) comparison(r diff.Result, before, after string) {
	s.row("before:", before, r.Before.String())
	s.row("after:", after, r.After.String())
	s.row()
	s.row("", "before", "after", "change", "95% interval", "verdict")
	s.changes(r.FigureList)
	if len(r.ZoneList) > 0 {
		s.row("zones, in a frame:", "", "", "", "", "")
		// List the first zones, which changed most, and any other zone whose verdict is not "same".
		var listed []diff.Figure
		for i, zone := range r.ZoneList {
			if i < listedZones || zone.Verdict != diff.Same {
				zone.Label = fmt.Sprintf("  %.50s", zone.Label)
				listed = append(listed, zone)
			}
		}
		s.changes(listed)
		if more := len(r.ZoneList) - len(listed); more > 0 {
			s.row(fmt.Sprintf("  %d more show no clear change; --json has them all.", more))
		}
	}
	s.changedFindings("Gone", r.Gone)
	s.changedFindings("New", r.New)
	s.row()
	s.row("Verdict: " + r.VerdictText())
	s.paragraph("  ", r.Explanation)
	for _, caveat := range r.Caveats {
		s.row()
		s.paragraph("  ", caveat)
	}
	for _, warning := range r.Warnings {
		s.row()
		s.paragraph("", warning)
	}
}

func (s *sheet) changes(figures []diff.Figure) {
	for _, f := range figures {
		before, after, change, interval := f.Texts()
		s.row(f.Label, before, after, change, interval, f.VerdictText())
	}
}

func (s *sheet) changedFindings(how string, found []findings.Finding) {
	for _, f := range found {
		s.row()
		s.row(fmt.Sprintf("%s: %s (%s)", how, f.ID, f.Title))
		s.paragraph("  ", f.Evidence)
	}
}
