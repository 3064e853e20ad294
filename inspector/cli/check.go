package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/game"
	"github.com/loopscope/loopscope/inspector/internal/game/project"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/native"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/web"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
	"github.com/loopscope/loopscope/inspector/internal/judge/homework"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
)

type checkFlags struct {
	cmd     *cobra.Command
	browser *browserFlags
	printer *printer
	report  *reportFlag

	displays      []string
	start, length duration
	from, until   duration
	timeout       duration
	seed          int64
	csv, patch    string

	isProgram bool // The game is a command, and not a page.
}

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [PAGE... | -- COMMAND...]",
		Short: "Tell whether a game runs the same on every display",
		Long: `Play a game on several modelled displays, and tell whether it runs the same on
all of them. The exit status is 0 only if every verdict is "same".

A PAGE is a folder with an index.html, an HTML file, or an http address. With no
--input, its buttons and keys are tried until its game is being played. A
COMMAND is a Linux program that draws with OpenGL, Vulkan or SDL. It is started
several times, with a probe preloaded. Anti-cheat systems forbid that, so do not
check an online game. With no display, run loopscope under xvfb-run.

With no game named, each play of loopscope.toml in this folder is checked. That
file also lists the lines that are accepted. Under GitHub Actions, lines are
also printed as annotations.

The course's homework (see "loopscope homework") is marked by its four stages, and
the exit status is 0 only if all are met. Give several folders, or several students'
loop.js files, to mark a class.`,
		Example: `  loopscope check ./mygame
  loopscope check ./mygame --input "0.2s press Space; 1s down ArrowRight"
  loopscope check ./mygame --patch fix.patch
  loopscope check ./mygame -o pair.gif
  loopscope check -- love .
  loopscope check submissions/* --csv marks.csv
  loopscope attach ./mygame --record play.lsr && loopscope check ./mygame --input play.lsr`,
	}
	usual := game.DefaultPlay()
	f := &checkFlags{cmd: cmd, length: duration(usual.Duration), timeout: duration(usual.Timeout)}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.displays, "displays", nil, "The displays' rates in Hz, as `A,B` (default 30,60,75,144,240)")
	addInputFlag(cmd)
	flags.Var(&f.until, "until", "Judge the whole play up to this time (default: its end, if it lasts over 6s)")
	flags.Var(&f.from, "from", "With --until, leave out the play before this time")
	flags.Var(&f.start, "start", "Judge only the scene that follows this time")
	flags.Var(&f.length, "duration", "How long a scene is watched")
	flags.Var(&f.timeout, "timeout", "How long to wait for the game before reporting a hang")
	flags.Int64Var(&f.seed, "seed", usual.Seed, "The seed for the game's random numbers")
	flags.StringVar(&f.patch, "patch", "", "Write the lines to change to this `FILE` as a diff, and test the patched game; - is standard output")
	flags.StringVar(&f.csv, "csv", "", "Also write the homework's marks to this `FILE`, a row for each; - is standard output")
	f.browser = addBrowserFlags(cmd)
	flags.BoolVar(&f.browser.Isolate, "isolate", false, "Keep each page to its own folder, with no network; use it for other people's code")
	f.report = addReportOrGIFFlag(cmd)
	f.printer = addPrinter(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		f.isProgram = cmd.ArgsLenAtDash() == 0 && !arePages(args)
		play, err := f.play()
		if err == nil && len(args) == 0 {
			return f.checkProject(play)
		}
		if err = cmp.Or(err, f.report.check(gameFiles(args)...), f.checkPatch(args), f.checkOutputs(args)); err != nil {
			return err
		}
		if dash := cmd.ArgsLenAtDash(); dash > 0 && dash < len(args) {
			return usagef("check takes pages or a command, but not both")
		}
		if f.isProgram {
			return f.checkProgram(args, play)
		}
		return f.checkPages(args, play)
	}
	return cmd
}

func (f *checkFlags) play() (play game.Play, err error) {
	if play, err = withInputFlag(f.cmd, f.browser.play(f.seed)); err != nil {
		return play, err
	}
	play.Start = time.Duration(f.start)
	play.Duration = time.Duration(f.length)
	play.Timeout = time.Duration(f.timeout)
	play.From = time.Duration(f.from)
	play.Until = time.Duration(f.until)
	play.WantsPicture = true
	play.WantsPatch = f.patch != ""
	err = parseNumbers("--displays", f.displays, "hz", game.SlowestDisplay, game.FastestDisplay, &play.Displays)
	if err != nil {
		return play, err
	}
	switch {
	case play.Start > 0 && play.Until > 0:
		return play, usagef("--start judges one scene and --until a whole play, so give only one of them")
	case play.From > 0 && play.From >= play.Until:
		return play, usagef("--from %v needs a later --until", play.From)
	}
	if err := play.Validate(); err != nil {
		return play, usagef("--%w", err)
	}
	return play, nil
}

// checkOutputs validates the output paths. It runs before the slow check, so that a mistake is reported at once.
func (f *checkFlags) checkOutputs(games []string) error {
	if f.csv == "-" && f.printer.json {
		return usagef("--csv - and --json both write to standard output; give --csv a file")
	}
	return checkOverlap([]string{f.report.path, f.csv, f.patch}, gameFiles(games)...)
}

// gameFiles lists the games' own files, which no output may overwrite.
func gameFiles(games []string) []string {
	files := slices.Clone(games)
	for _, name := range games {
		files = append(files, filepath.Join(name, homework.LoopFile))
		if page, err := web.FindPage(name); err == nil && page.IsFile() {
			files = append(files, page.Path())
		}
	}
	return files
}

// arePages reports whether all the arguments after "--" are pages, and none is a program. A user may write "--" only to
// end the flags, as when a folder's name starts with a dash.
func arePages(args []string) bool {
	return !slices.ContainsFunc(args, func(arg string) bool {
		_, notProgram := exec.LookPath(arg)
		return notProgram == nil || !web.LooksLikePage(arg)
	})
}

func (f *checkFlags) checkPages(games []string, play game.Play) error {
	playFlags := []string{"displays", "input", "start", "duration", "from", "until"}
	if i := slices.IndexFunc(playFlags, f.cmd.Flags().Changed); i >= 0 && slices.ContainsFunc(games, isSubmission) {
		warn(f.cmd, "The homework is always marked in the same way, so --%s does not apply to it.", playFlags[i])
	}
	checker := game.NewPageChecker(f.browser.Options)
	defer checker.Close()
	return f.checkAll(games, func(name string) (summary.Check, error) {
		page, _ := web.FindPage(name) // If the page is missing, the check's verdict says so.
		progress, finish := showProgress(cmp.Or(page.Name, filepath.Base(name)))
		defer finish()
		return checker.Check(f.cmd.Context(), name, play, progress)
	})
}

// refuseBrowserFlags returns a usage error if a browser flag, such as --size, was given for a Linux program.
func (f *checkFlags) refuseBrowserFlags() error {
	if i := slices.IndexFunc(browserFlagNames, f.cmd.Flags().Changed); i >= 0 && f.isProgram {
		return usagef("--%s is for a page; give a program its own flags, after its name", browserFlagNames[i])
	}
	return nil
}

func (f *checkFlags) checkProgram(command []string, play game.Play) error {
	if err := f.refuseBrowserFlags(); err != nil {
		return err
	}
	if err := native.CheckScript(play.Script); err != nil {
		return usagef("--input: %w", err)
	}
	return f.checkAll([]string{strings.Join(command, " ")}, func(name string) (summary.Check, error) {
		progress, finish := showProgress(name)
		defer finish()
		return game.CheckProgram(f.cmd.Context(), process.Line{Args: command}, play, progress)
	})
}

func (f *checkFlags) checkAll(games []string, checkOne func(name string) (summary.Check, error)) error {
	// Several homework submissions are printed as one table, after all of them have been checked.
	showsClass := len(games) > 1 && !f.printer.json && slices.ContainsFunc(games, isSubmission)
	showsEach := !showsClass && !f.writesFileToStdout()
	var ids []string
	var results []summary.Check
	for i, name := range games {
		r, err := checkOne(name)
		if err != nil {
			return err
		}
		keepPicture(r, i)
		if showsEach {
			if err := withoutClosedPipes(f.print(r, i > 0)); err != nil {
				return err
			}
		}
		results = append(results, r)
		for _, finding := range r.Findings {
			ids = append(ids, finding.ID)
		}
	}
	var printErr error
	if showsClass && f.csv != "-" {
		var s sheet
		s.class(results)
		printErr = s.flush(f.cmd)
	}
	if isOnGitHub() {
		_, err := io.WriteString(f.notesOutput(), annotations(results, f.browser.Root))
		printErr = errors.Join(printErr, err)
	}
	// --patch takes only one game, so all these results are plays of the same game.
	patchErr := f.writePatch(project.WholePatch(results))
	pageErr := f.writeReport(results)
	return errors.Join(failuresIn(results), printErr, patchErr, pageErr, f.writeCSV(results), f.printer.failOnError(ids))
}

// failuresIn returns an error that lists the games that failed, or nil if every game passes.
func failuresIn(results []summary.Check) error {
	var notSame []string
	var incomplete int
	for _, r := range results {
		switch {
		case r.Passes():
		case r.IsAssignment():
			incomplete++
		default:
			notSame = append(notSame, fmt.Sprintf("%s: %s", readable.Line(r.Title()), r.Verdict))
		}
	}
	var err error
	if incomplete > 0 {
		err = fmt.Errorf("not every stage is met, in %s", readable.Count(incomplete, "submission"))
	}
	if len(notSame) > 0 {
		err = errors.Join(err, fmt.Errorf(`not every verdict is "same" (%s)`, strings.Join(notSame, "; ")))
	}
	return err
}

func (f *checkFlags) writeCSV(results []summary.Check) error {
	switch f.csv {
	case "":
		return nil
	case "-":
		var marks strings.Builder
		if err := writeMarks(&marks, results); err != nil {
			return err
		}
		_, err := io.WriteString(f.cmd.OutOrStdout(), escapeWorkflowCommands(marks.String()))
		return err
	}
	err := writers.Write(f.csv, true, func(w io.Writer) error { return writeMarks(w, results) })
	if err == nil {
		warn(f.cmd, "Wrote %s", f.csv)
	}
	return err
}

// showProgress draws a progress bar for a check, until finish is called.
func showProgress(shortName string) (progress game.Progress, finish func()) {
	bar := progressBar(1, "")
	progress = func(done, total int, doing string) {
		bar.ChangeMax(total)
		bar.Describe(fmt.Sprintf("%.30s: %-11s", readable.Line(shortName), doing))
		_ = bar.Set(done)
	}
	return progress, func() { _ = bar.Finish() }
}
