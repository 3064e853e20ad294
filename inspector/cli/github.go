package cli

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/game/project"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
)

// GitHub Actions obeys commands in what a job prints. Ours are annotations, and a game's text must never make one.

func isOnGitHub() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

// A command starts a line with "::", or in its older form has "##[" anywhere. Spaces and invisible letters do not hide it.
var (
	commandStart    = regexp.MustCompile(`(?m)^[^\pL\pN\pP\pS\n]*:`)
	oldCommandStart = regexp.MustCompile(`(#[\pC\pM]*#[\pC\pM]*)\[`)
)

// withoutCommands readies text that has passed through readable for a job's log. Elsewhere it changes nothing.
func withoutCommands(text string) string {
	if !isOnGitHub() {
		return text
	}
	return oldCommandStart.ReplaceAllString(commandStart.ReplaceAllString(text, "> $0"), "$1 [")
}

// jsonLine readies JSON for a terminal or a job's log, and keeps its meaning.
func jsonLine(data []byte) []byte {
	if isOnGitHub() {
		data = bytes.ReplaceAll(data, []byte("#"), []byte(`\u0023`))
	}
	return append(readable.JSON(data), '\n')
}

// withCommandsStopped is for a diff, which must not change. Tools that apply one pass over the lines round it.
func withCommandsStopped(diff string) string {
	asLogged := strings.ReplaceAll(diff, "\r", "\n")
	if withoutCommands(asLogged) == asLogged {
		return diff
	}
	return fmt.Sprintf("::stop-commands::%[1]s\n%[2]s::%[1]s::\n", rand.Text(), diff)
}

var (
	messageEscapes  = strings.NewReplacer("%", "%25", "\n", "%0A")
	propertyEscapes = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// annotation takes its properties as names and values in turn.
func annotation(level, message string, properties ...string) string {
	var pairs []string
	for pair := range slices.Chunk(properties, 2) {
		pairs = append(pairs, pair[0]+"="+propertyEscapes.Replace(withoutCommands(readable.Line(pair[1]))))
	}
	return fmt.Sprintf("::%s %s::%s\n", level, strings.Join(pairs, ","), messageEscapes.Replace(withoutCommands(readable.Lines(message))))
}

// annotations tells of each line once, and of each failure that has no line. The root is that of --root, and may be empty.
func annotations(results []summary.Check, root string) string {
	var text strings.Builder
	isTold := map[string]bool{}
	for _, r := range results {
		all := r.Lines
		if r.Loop != nil {
			all = slices.Concat([]lines.Line{{Diagnostic: *r.Loop}}, all)
		}
		var hasCause bool
		for _, line := range all {
			hasCause = hasCause || line.Accepted == ""
			file := pathInRepository(line.Diagnostic, r.Game, root)
			if key := fmt.Sprintln(file, line.Line, line.Column, line.Accepted); !isTold[key] {
				isTold[key] = true
				text.WriteString(annotationOfLine(line, file))
			}
		}
		if !r.Passes() && !hasCause {
			text.WriteString(annotation("error", r.Summary, "title", r.Title()+": "+r.Outcome()))
		}
	}
	return text.String()
}

func annotationOfLine(line lines.Line, file string) string {
	level, title := "error", "Depends on the frame rate"
	message := line.Text
	switch {
	case line.Accepted != "":
		level, title = "notice", "Depends on the frame rate, and is accepted"
		message += "\nAccepted: " + line.Accepted
	case line.Replacement != "":
		message += "\nChange it to: " + line.Replacement
	}
	return annotation(level, message, "file", file, "line", fmt.Sprint(line.Line), "col", fmt.Sprint(line.Column), "title", title)
}

// pathInRepository leaves the path as the check has it, if the file is not found.
func pathInRepository(line lines.Diagnostic, page, root string) string {
	whole, _, ok := project.FindSource(line, page, root, ".")
	if !ok {
		return line.File
	}
	here, _ := os.Getwd() // With none, the path stays as it is.
	short, err := filepath.Rel(cmp.Or(repositoryOf(whole), os.Getenv("GITHUB_WORKSPACE"), here), whole)
	if err != nil || !filepath.IsLocal(short) {
		return line.File
	}
	return filepath.ToSlash(short)
}

// repositoryOf takes a whole path. It is empty for a file that is in no repository.
func repositoryOf(path string) string {
	for path != filepath.Dir(path) {
		path = filepath.Dir(path)
		if _, err := os.Stat(filepath.Join(path, ".git")); err == nil {
			return path
		}
	}
	return ""
}
