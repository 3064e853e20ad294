package cli_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"

	"github.com/loopscope/loopscope/inspector/internal/testneeds"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the manual")

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../..", path))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// generated checks the part of a page between <!-- name --> and <!-- end -->.
func generated(t *testing.T, path, name, want string) {
	t.Helper()
	page := read(t, path)
	before, rest, _ := strings.Cut(page, "<!-- "+name+" -->\n")
	got, after, found := strings.Cut(rest, "<!-- end -->")
	if found && *update {
		got = want
		if err := os.WriteFile("../../"+path, fmt.Appendf(nil, "%s<!-- %s -->\n%s<!-- end -->%s", before, name, want, after), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got != want {
		t.Errorf("%s is out of date; run this test with -update. It should say:\n%s", path, want)
	}
}

func TestTheManualListsTheSettings(t *testing.T) {
	table := "| Key | Meaning | Range | Default |\n|---|---|---|---|\n"
	for _, key := range loopcore.Keys() {
		table += fmt.Sprintf("| `%s` | %s | %s | `%s` |\n", key.Name, key.Help, key.Range(), key.Text(loopcore.Defaults()))
	}
	generated(t, "docs/settings.md", "keys", table)
}

func TestTheManualMeasuresTheLoops(t *testing.T) {
	table := "| Loop | 60 Hz | 59.94 Hz | 120 Hz | 143.9 Hz | 144 Hz | 165 Hz | Odd frames at 60 Hz |\n|---|---|---|---|---|---|---|---|\n"
	for _, loop := range []string{"smooth", "fixed", "variable", "classic", "ebitengine", "godot3 --blend none", "godot3 --blend interpolate"} {
		table += "| `" + loop + "` |"
		var odd float64
		for _, refresh := range []string{"60", "59.94", "120", "143.9", "144", "165"} {
			s := figures(t, "run --jitter 1ms --duration 60s --loop "+loop+" --refresh "+refresh)
			table += fmt.Sprintf(" %.3f |", s.Judder)
			if refresh == "60" {
				odd = s.Frames - s.PerFrame[1]
			}
		}
		table += fmt.Sprintf(" %.0f |\n", odd)
	}
	generated(t, "docs/loops.md", "judder", table)
}

func TestTheWorkedExampleIsWhatTheCommandsPrint(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "stutter.csv"), []byte(read(t, "docs/stutter.csv")), 0o644); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ line, from, to string }{
		"report": {"report stutter.csv", "Finding", "\nA capture"},
		"run":    {"run --frames stutter.csv --loop fixed --step 50hz --blend none", "Finding: Motion judders", "\x00"},
		"tune":   {"tune --frames stutter.csv --update-cost 3ms --rates 20,30,40,60,240 --save-choice game.toml", "Ship", "\nFor the least CPU"},
	} {
		cmd := command(t, c.line)
		cmd.Dir = dir
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		_, shown, found := strings.Cut(string(out), c.from)
		if !found {
			t.Fatalf("%s does not print %q", c.line, c.from)
		}
		shown, _, _ = strings.Cut(shown, c.to)
		generated(t, "docs/tuning.md", name, "```\n$ loopscope "+c.line+"\n...\n"+c.from+shown+"```\n")
	}
}

func blocks(page, language string) (found []string) {
	for _, m := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		found = append(found, m[1])
	}
	return found
}

func TestTheGuideQuotesCodeThatCompiles(t *testing.T) {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	var examples string
	for _, name := range []string{"embed", "server", "handwritten", "ebitengine"} {
		examples += squeeze(read(t, "cmd/examples/"+name+"/main.go"))
	}
	code := blocks(read(t, "docs/your-game.md"), "go")
	for part := range strings.SplitSeq(strings.Join(code, "// ..."), "// ...") {
		if len(code) == 0 || !strings.Contains(examples, squeeze(part)) {
			t.Errorf("this is in no example:\n%s", part)
		}
	}
}

func TestTheProtocolsPythonGameWorks(t *testing.T) {
	testneeds.Program(t, "python3")
	t.Parallel()
	var s summary
	out := loopscope(t, "attach --headless --json -- python3 -c", blocks(read(t, "docs/protocol.md"), "python")[0])
	must(t, json.Unmarshal(out, &s))
	if s.Application != "my game" || s.Frames != 120 || s.Warning != "" || s.FrameMS["min"] < 16 {
		t.Errorf("%+v", s)
	}
}

func TestTheManualsPresetsPassTheCheck(t *testing.T) {
	for _, page := range []string{"docs/settings.md", "docs/teaching.md"} {
		path := filepath.Join(t.TempDir(), "p.toml")
		if err := os.WriteFile(path, []byte(blocks(read(t, page), "toml")[0]), 0o644); err != nil {
			t.Fatal(err)
		}
		loopscope(t, "presets check", path)
	}
}

// BenchmarkTenTimesTheInput gives each command's time on 20 minutes of frames,
// over its time on 2 minutes.
// The target is at most 12.
func BenchmarkTenTimesTheInput(b *testing.B) {
	dir := b.TempDir()
	for _, length := range []string{"2m", "20m"} {
		for flag, ext := range map[string]string{"--csv": ".csv", "--record": ".lsr"} {
			timedCommand(b, "run --refresh 144 --jitter 1ms --duration "+length+" "+flag, filepath.Join(dir, length+ext))
		}
	}
	for _, c := range [][2]string{{"report", ".csv"}, {"replay", ".lsr"}, {"tune --rates 30,60 --update-cost 1ms --frames", ".csv"}} {
		b.Run(strings.Fields(c[0])[0], func(b *testing.B) {
			var small, large time.Duration
			for b.Loop() {
				small += timedCommand(b, c[0], filepath.Join(dir, "2m"+c[1]))
				large += timedCommand(b, c[0], filepath.Join(dir, "20m"+c[1]))
			}
			b.ReportMetric(float64(large)/float64(small), "times")
		})
	}
}
