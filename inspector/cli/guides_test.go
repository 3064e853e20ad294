package cli_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/testneeds"
)

// Each "console" block of these pages has commands, which start with "$ ", and parts of their output.
func TestTheGuidesCommandsPrintWhatTheyShow(t *testing.T) {
	testneeds.Browser(t)
	testneeds.Program(t, "patch")
	for _, page := range []string{"README.md", "docs/guides/too-fast.md", "docs/guides/stutter.md", "docs/guides/timestep.md"} {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			must(t, os.CopyFS(filepath.Join(dir, "cmd", "examples"), os.DirFS("../../cmd/examples")))
			steps := strings.Split("\n"+strings.Join(blocks(read(t, page), "console"), ""), "\n$ ")[1:]
			if len(steps) < 2 {
				t.Fatalf("it has %d commands", len(steps))
			}
			for _, step := range steps {
				line, shown, _ := strings.Cut(step, "\n")
				out, err := guideCommand(t, dir, line).CombinedOutput()
				// A check of a faulty game ends with status 1, and the page then shows its output.
				if err != nil && !strings.Contains(shown, "144 Hz") || !patternOf(shown).Match(out) {
					t.Fatalf("%s: %v\nThe page shows\n%s\nbut the output is\n%s", line, err, shown, out)
				}
			}
		})
	}
}

// guideCommand keeps a command on this machine, and runs it without its window.
func guideCommand(t *testing.T, dir, line string) (cmd *exec.Cmd) {
	line, input, hasInput := strings.Cut(line, " < ")
	words := strings.Fields(line)
	rest := strings.Join(words[1:], " ")
	switch {
	case words[0] != "loopscope":
		cmd = exec.CommandContext(t.Context(), words[0], words[1:]...)
	case strings.Contains(line, "--record before"):
		// This is long enough for a few stalls, even if the browser is slow to start.
		cmd = command(t, rest+" --offline --headless --duration 20s")
	case words[1] == "attach":
		cmd = command(t, rest+" --offline --headless --duration 10s")
	case strings.Contains(line, "cmd/examples"):
		cmd = command(t, rest+" --offline")
	default:
		cmd = command(t, rest)
	}
	cmd.Dir = dir
	if hasInput {
		data, err := os.ReadFile(filepath.Join(dir, input))
		must(t, err)
		cmd.Stdin = bytes.NewReader(data)
	}
	return cmd
}

// measuredStalls differs from one real run to the next.
var measuredStalls = regexp.MustCompile(`\d+ stalls of up to \d+ ms`)

// patternOf takes output in which a line of "..." stands for any lines.
func patternOf(shown string) *regexp.Regexp {
	pattern := regexp.QuoteMeta(strings.TrimSpace(shown))
	pattern = measuredStalls.ReplaceAllLiteralString(pattern, `\d+ stalls? of (up to )?\d+ ms`)
	return regexp.MustCompile(regexp.MustCompile(`\n?\\\.\\\.\\\.\n`).ReplaceAllLiteralString(pattern, `(?s:.*)`))
}

var linkPattern = regexp.MustCompile(`\]\(([^)#:]*)#?([^):]*)\)`)

func TestEachLinkInTheManualLeadsSomewhere(t *testing.T) {
	reference, _ := filepath.Glob("../../docs/*.md")
	guides, _ := filepath.Glob("../../docs/guides/*.md")
	notInAnchor := regexp.MustCompile("[^a-z0-9\n# -]")
	for _, page := range append(append(reference, guides...), "../../README.md") {
		text, err := os.ReadFile(page)
		must(t, err)
		for _, link := range linkPattern.FindAllStringSubmatch(string(text), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			}
			content, _ := os.ReadFile(target)
			anchors := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(string(content)), ""), " ", "-")
			if link[2] != "" && !strings.Contains(anchors, "#-"+link[2]+"\n") {
				t.Errorf("%s: %s has no heading %s", page, target, link[2])
			}
		}
	}
}
