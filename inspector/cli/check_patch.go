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

// diffStartLength is how many bytes isDiff reads. It is far more than any text that comes before a diff's first file
// header.
const diffStartLength = 16 << 10

// diffHeader matches the two lines that name a file in a unified diff.
var diffHeader = regexp.MustCompile(`(?m)^--- .*\n\+\+\+ `)

// checkPatch validates --patch. It runs before the slow check, so that a mistake is reported at once.
func (f *checkFlags) checkPatch(games []string) error {
	switch {
	case !f.cmd.Flags().Changed("patch"):
		return nil
	case f.isProgram:
		return usagef("--patch is for a page, as loopscope cannot see a Linux program's variables")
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

// checkPatchFile refuses to overwrite a file, unless the file is empty or is an earlier patch. Any other file could be
// the game's source, because a dev server or a source map can use files in any folder.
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

// writePatch writes the diff and prints how well it works. If there is no diff, it prints why.
func (f *checkFlags) writePatch(r summary.Check) error {
	if f.patch == "" {
		return nil
	}
	var s sheet
	s.row()
	if r.Patch == nil || r.Patch.Diff == "" {
		s.paragraph("", "No patch was written. "+whyNoPatch(r))
		if len(r.LinesToChange()) > 0 {
			s.paragraph("", `Change the lines yourself, or run them in fixed steps: "loopscope code js" prints such a loop.`)
		}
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

// notesOutput returns where to print text for people. That is standard error when standard output carries JSON, a CSV
// or a patch.
func (f *checkFlags) notesOutput() io.Writer {
	if f.printer.json || f.writesFileToStdout() {
		return f.cmd.ErrOrStderr()
	}
	return f.cmd.OutOrStdout()
}

// writesFileToStdout reports whether the CSV or the patch goes to standard output, in place of the usual text.
func (f *checkFlags) writesFileToStdout() bool { return f.csv == "-" || f.patch == "-" }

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
		return "No fix is known for these lines."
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
	// The user will run this command in the game's folder, so the patch's path must be absolute.
	if whole, err := filepath.Abs(path); err == nil {
		path = whole
	}
	s.row("  patch -p1 < " + shellWord(path))
	if r.TriedInput != "" {
		s.paragraph("", "Then check it again with the --input above, so that the same part of the game is played.")
	}
}
