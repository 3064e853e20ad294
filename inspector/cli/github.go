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

// GitHub Actions runs the workflow commands that it finds in a job's output, such as "::error ...". This file prints
// annotations in that way. It also escapes text from a game, which must never be run as a command.

func isOnGitHub() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

// A workflow command is a line that starts with "::", or in the older syntax contains "##[". These patterns also match
// when spaces or invisible characters are mixed in.
var (
	commandStart    = regexp.MustCompile(`(?m)^[^\pL\pN\pP\pS\n]*:`)
	oldCommandStart = regexp.MustCompile(`(#[\pC\pM]*#[\pC\pM]*)\[`)
)

// escapeWorkflowCommands changes text so that GitHub Actions finds no command in it. The text must already have been
// cleaned by package readable. Outside GitHub Actions, it returns the text unchanged.
func escapeWorkflowCommands(text string) string {
	if !isOnGitHub() {
		return text
	}
	return oldCommandStart.ReplaceAllString(commandStart.ReplaceAllString(text, "> $0"), "$1 [")
}

// jsonLine escapes JSON so that it is safe to print in a terminal or a CI log, and adds a newline. The JSON's values do
// not change.
func jsonLine(data []byte) []byte {
	if isOnGitHub() {
		data = bytes.ReplaceAll(data, []byte("#"), []byte(`\u0023`))
	}
	return append(readable.JSON(data), '\n')
}

// withCommandsStopped protects a diff, which cannot be escaped because it must stay exact. If the diff contains a
// workflow command, it is wrapped in "::stop-commands::" lines. Tools that apply a diff ignore those lines.
func withCommandsStopped(diff string) string {
	asLogged := strings.ReplaceAll(diff, "\r", "\n")
	if escapeWorkflowCommands(asLogged) == asLogged {
		return diff
	}
	return fmt.Sprintf("::stop-commands::%[1]s\n%[2]s::%[1]s::\n", rand.Text(), diff)
}

var (
	messageEscapes  = strings.NewReplacer("%", "%25", "\n", "%0A")
	propertyEscapes = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// annotation formats one GitHub annotation. properties alternates names and values.
func annotation(level, message string, properties ...string) string {
	var pairs []string
	for pair := range slices.Chunk(properties, 2) {
		pairs = append(pairs, pair[0]+"="+propertyEscapes.Replace(escapeWorkflowCommands(readable.Line(pair[1]))))
	}
	return fmt.Sprintf("::%s %s::%s\n", level, strings.Join(pairs, ","), messageEscapes.Replace(escapeWorkflowCommands(readable.Lines(message))))
}

// annotations returns one annotation for each faulty line, even if several plays found it. A failure with no faulty
// line gets an annotation too. root is the value of --root, and may be empty.
func annotations(results []summary.Check, root string) string {
	var text strings.Builder
	isAnnotated := map[string]bool{}
	for _, r := range results {
		all := r.Lines
		if r.Loop != nil {
			all = slices.Concat([]lines.Line{{Diagnostic: *r.Loop}}, all)
		}
		var hasCause bool
		for _, line := range all {
			hasCause = hasCause || line.Accepted == ""
			file := pathInRepository(line.Diagnostic, r.Game, root)
			if key := fmt.Sprintln(file, line.Line, line.Column, line.Accepted); !isAnnotated[key] {
				isAnnotated[key] = true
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

// pathInRepository returns the path of the line's file relative to its repository, as GitHub needs it. If the file is
// not found, it returns line.File unchanged.
func pathInRepository(line lines.Diagnostic, page, root string) string {
	whole, _, ok := project.FindSource(line, page, root, ".")
	if !ok {
		return line.File
	}
	here, _ := os.Getwd() // If this fails, the path stays unchanged.
	short, err := filepath.Rel(cmp.Or(repositoryOf(whole), os.Getenv("GITHUB_WORKSPACE"), here), whole)
	if err != nil || !filepath.IsLocal(short) {
		return line.File
	}
	return filepath.ToSlash(short)
}

// repositoryOf returns the root of the Git repository that holds a file, or "" if there is none. path must be absolute.
func repositoryOf(path string) string {
	for path != filepath.Dir(path) {
		path = filepath.Dir(path)
		if _, err := os.Stat(filepath.Join(path, ".git")); err == nil {
			return path
		}
	}
	return ""
}
