package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
)

// diffStartLength, in bytes, is far more than any text that comes before a diff's first file.
const diffStartLength = 16 << 10

// diffHeader matches the two lines that name a file in a unified diff.
var diffHeader = regexp.MustCompile(`(?m)^--- .*\n\+\+\+ `)

// checkPatch comes before the work, so that a slip costs no time.
func (f *checkFlags) checkPatch(games []string) error {
	switch {
	case !f.cmd.Flags().Changed("patch"):
		return nil
	case f.isProgram:
		return usagef("--patch is for a page, as a Linux program's variables cannot be watched")
	case len(games) > 1:
		return usagef("--patch takes one game; check each by itself")
	case f.patch == "":
		return usagef("--patch needs a file, or - for standard output")
	case f.patch != "-":
		return checkPatchFile(f.patch)
	case f.printer.json || f.csv == "-":
		return usagef("--patch - needs standard output to itself; give --patch a file")
	}
	return nil
}

// checkPatchFile lets a patch replace only an earlier one. Any other file may be the
// game's, as a dev server or a source map can lead to files in any folder.
func checkPatchFile(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return usagef("--patch: %w", err)
	case !info.Mode().IsRegular():
		return usagef("--patch: %s is not a regular file; name a new file, such as fix.patch", path)
	case info.Size() > 0 && !isDiff(path):
		return usagef("--patch: %s is not a patch, and would be written over; name a new file, such as fix.patch", path)
	}
	return nil
}

func isDiff(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, diffStartLength))
	return err == nil && diffHeader.Match(start)
}

// writePatch writes the diff if there is one, and says what came of it.
func (f *checkFlags) writePatch(r summary.Check) error {
	if f.patch == "" {
		return nil
	}
	var s sheet
	s.row()
	if r.Patch == nil || r.Patch.Diff == "" {
		s.paragraph("", "No patch was written. "+whyNoPatch(r))
		return s.flushTo(f.notesOutput())
	}
	if err := writeDiff(f.cmd, f.patch, r.Patch.Diff); err != nil {
		return err
	}
	s.paragraph("", r.Patch.Text)
	if len(r.Patch.Left) > 0 {
		s.row("The patch does not cure:")
		s.shortLines(r.Patch.Left)
	}
	s.howToApply(f.patch, r)
	return s.flushTo(f.notesOutput())
}

// notesOutput is standard output, unless a program is to read that.
func (f *checkFlags) notesOutput() io.Writer {
	if f.printer.json || f.pipesAFile() {
		return f.cmd.ErrOrStderr()
	}
	return f.cmd.OutOrStdout()
}

// pipesAFile reports whether a file takes the place of the text on standard output.
func (f *checkFlags) pipesAFile() bool { return f.csv == "-" || f.patch == "-" }

func writeDiff(cmd *cobra.Command, path, diff string) error {
	if path == "-" {
		_, err := io.WriteString(cmd.OutOrStdout(), withCommandsStopped(diff))
		return err
	}
	return writers.WriteFile(path, []byte(diff), true)
}

func whyNoPatch(r summary.Check) string {
	switch {
	case r.Patch != nil:
		return r.Patch.Text
	case r.IsAssignment():
		return "The homework is only marked."
	case len(r.LinesToChange()) > 0:
		return "None could be made for these lines."
	case r.Verdict == check.Same:
		return "There is no line to change."
	}
	return "No line to change was found."
}

func (s *sheet) howToApply(path string, r summary.Check) {
	folder := "the game's folder"
	if len(r.Lines) > 0 {
		folder = fmt.Sprintf("the folder where the path %s starts", r.Lines[0].File)
	}
	if path == "-" {
		s.paragraph("", fmt.Sprintf(`To apply it, pipe it to "patch -p1" in %s.`, folder))
		return
	}
	s.row("Wrote " + path)
	s.paragraph("", fmt.Sprintf("To apply it, run this in %s:", folder))
	// The command is run in another folder, from which a relative path would lead nowhere.
	if whole, err := filepath.Abs(path); err == nil {
		path = whole
	}
	s.row("  patch -p1 < " + shellWord(path))
}
