package cli_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/loopscope/loopscope/inspector/cli"
	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/testneeds"
	"github.com/loopscope/loopscope/loopcore"
)

// The files in testdata/released list what scripts can rely on, one promise to
// a line. A release adds lines, and no line is ever changed or removed.

var release = flag.Bool("release", false, "add what is new to the lists in testdata/released")

const releasedDir = "testdata/released/"

func lines(t *testing.T, path string) []string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return strings.Split(strings.TrimSpace(string(data)), "\n")
}

// keepsPromises fails for each released line that is not among the present ones.
func keepsPromises(t *testing.T, name string, present []string) {
	t.Helper()
	released := lines(t, releasedDir+name)
	if *release {
		released = slices.Concat(released, present)
		slices.Sort(released)
		text := strings.TrimSpace(strings.Join(slices.Compact(released), "\n")) + "\n"
		must(t, os.WriteFile(releasedDir+name, []byte(text), 0o666))
		return
	}
	for _, line := range released {
		if !slices.Contains(present, line) {
			t.Errorf("%s promises this, which is gone: %s", name, line)
		}
	}
}

func flagLines(cmd *cobra.Command) []string {
	found := []string{cmd.CommandPath()}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		line := fmt.Sprintf("%s --%s %s", cmd.CommandPath(), f.Name, f.Value.Type())
		if f.Name != "presets" { // Its default is a folder of the user's.
			line += fmt.Sprintf(" %q", f.DefValue)
		}
		found = append(found, line)
		if f.Shorthand != "" {
			found = append(found, fmt.Sprintf("%s -%s is --%s", cmd.CommandPath(), f.Shorthand, f.Name))
		}
	})
	for _, child := range cmd.Commands() {
		found = append(found, flagLines(child)...)
	}
	return found
}

func TestReleasedFlagsAreKept(t *testing.T) {
	keepsPromises(t, "flags.txt", flagLines(cli.RootCommand()))
}

// fieldLines gives the path and the type of each value in some JSON.
func fieldLines(path string, value any) []string {
	var found []string
	switch v := value.(type) {
	case map[string]any:
		for name, field := range v {
			found = append(found, fieldLines(path+"."+name, field)...)
		}
	case []any:
		for _, item := range v {
			found = append(found, fieldLines(path+"[]", item)...)
		}
	default:
		found = append(found, fmt.Sprintf("%s %T", path, v))
	}
	return found
}

func TestReleasedJSONFieldsAreKept(t *testing.T) {
	const beating = " --step 50hz --refresh 60 --blend none"
	const recordings = "../../loopcore/recording/testdata/"
	trace := filepath.Join(t.TempDir(), "trace.json")
	loopscope(t, "export "+recordings+"version1-swarm.lsr -o", trace)
	traceData, err := os.ReadFile(trace)
	must(t, err)
	// One checksum in this recording is wrong, so its replay exits 1.
	differing, _ := command(t, "replay --json "+releasedDir+"differs.lsr").Output()
	attached, _, _ := playTranscript(t, "go-game.jsonl")
	before, after := filepath.Join(t.TempDir(), "before.lsr"), filepath.Join(t.TempDir(), "after.lsr")
	loopscope(t, "run --duration 30s"+beating+" --record", before)
	loopscope(t, "run --duration 30s --step 50hz --refresh 60 --record", after)
	outputs := map[string][]byte{
		"run":               loopscope(t, "run --json"+beating),
		"compare":           loopscope(t, "compare --json --loops fixed"+beating),
		"tune":              loopscope(t, "tune --json --rates 20,60 --displays 60 --blend none --update-cost 1ms"),
		"report(capture)":   loopscope(t, "report --json "+releasedDir+"capture.csv"),
		"report(recording)": loopscope(t, "report --json "+recordings+"version1-jump.lsr"),
		"replay":            loopscope(t, "replay --json "+recordings+"version1-jump.lsr"),
		"replay(differing)": differing,
		"attach":            attached,
		"export(trace)":     traceData,
		"diff":              loopscope(t, "diff --json", before, after),
		"report(page)":      loopscope(t, "report --json "+releasedDir+"page.lsr"),
		"report(stalls)":    loopscope(t, "report --json "+releasedDir+"stalls.csv"),
	}
	var present []string
	for name, data := range outputs {
		present = append(present, fieldsOf(t, name, data)...)
	}
	keepsPromises(t, "json.txt", present)
}

func fieldsOf(t *testing.T, name string, data []byte) []string {
	t.Helper()
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return fieldLines(name+" ", value)
}

// The homework here is the starter as it was released, which a student may have begun from.
func TestReleasedFieldsAndColumnsOfCheckAreKept(t *testing.T) {
	testneeds.Browser(t)
	t.Parallel()
	games := []string{"page", "homework", "missing"}
	marksPath := filepath.Join(t.TempDir(), "marks.csv")
	cmd := command(t, "check --offline --json --displays 144 --duration 1s --csv "+marksPath, games...)
	cmd.Dir = releasedDir
	out, _ := cmd.Output() // None of them passes, so the status is 1.
	results := slices.Collect(bytes.Lines(out))
	if len(results) != len(games) {
		t.Fatalf("%d results for %d games:\n%s", len(results), len(games), out)
	}
	var fields []string
	for i, game := range games {
		fields = append(fields, fieldsOf(t, "check("+game+")", results[i])...)
	}
	keepsPromises(t, "check-json.txt", fields)
	marks := lines(t, marksPath)
	keepsPromises(t, "marks-csv.txt", columnLines(marks[0]))
	if !strings.Contains(marks[2], "more frames make a faster game") {
		t.Errorf("the released starter is not marked by its loop: %s", marks[2])
	}
}

func columnLines(header string) (found []string) {
	for i, name := range strings.Split(header, ",") {
		found = append(found, fmt.Sprintf("%02d %s", i+1, name))
	}
	return found
}

func TestReleasedCSVColumnsKeepTheirPlaces(t *testing.T) {
	header, _, _ := strings.Cut(string(loopscope(t, "run --duration 50ms --csv -")), "\n")
	keepsPromises(t, "csv.txt", columnLines(header))
}

// playTranscript sends all that a game once sent, and returns the JSON that
// "attach" prints, and the path of its recording.
func playTranscript(t *testing.T, name string) (out []byte, figures summary, recording string) {
	recording = filepath.Join(t.TempDir(), "run.lsr")
	inspector := startInspector(t, "--record", recording)
	game := inspector.dial()
	game.send(lines(t, releasedDir+name)...)
	game.leave()
	figures = inspector.finish().summary
	return inspector.out.Bytes(), figures, recording
}

// beatJudder is that of 60 frames of 50 Hz steps, in ms. After the first frame, 9
// repeat a picture, and the other 50 move 20 ms where 16.67 ms have passed.
const beatJudder = (9*50.0/3 + 50*10.0/3) / 59

func TestTheTranscriptOfAVersion1GoGame(t *testing.T) {
	// The game is the jump scene, with 50 Hz steps on a 60 Hz display for a second.
	_, s, recording := playTranscript(t, "go-game.jsonl")
	near(t, "judder", s.Judder, beatJudder)
	if s.Frames != 60 || s.Updates != 50 || s.Scene["true_apex_px"] != 150 {
		t.Errorf("%+v", s)
	}
	if len(s.Findings) != 1 || s.Findings[0].ID != "beat" || s.Findings[0].Fix["blend"] != "interpolate" {
		t.Errorf("%+v", s.Findings)
	}
	verifyAsScene(t, recording, "jump")
}

func TestTheTranscriptOfAVersion1ScriptedGame(t *testing.T) {
	// The game sends only its times, its counts and its step of 20 ms.
	_, s, _ := playTranscript(t, "scripted-game.jsonl")
	near(t, "judder", s.Judder, beatJudder)
	near(t, "game time", s.Game, 1)
	if s.Frames != 60 || s.Updates != 50 || len(s.Findings) != 1 || s.Findings[0].ID != "beat" {
		t.Errorf("%+v", s)
	}
}

// The page moves a box in steps of 50 Hz on a 60 Hz display. It was clicked once, and Space was pressed.
func TestTheTranscriptAndTheRecordingOfAVersion1Page(t *testing.T) {
	_, heard, _ := playTranscript(t, "page-game.jsonl")
	for name, s := range map[string]summary{"transcript": heard, "recording": figures(t, "report", releasedDir+"page.lsr")} {
		// Of each six frames, one repeats a picture, and five move 20 ms where 16.67 ms have passed.
		near(t, name+"'s judder", s.Judder, (50.0/3+5*10.0/3)/6)
		if s.Frames != 123 || len(s.Findings) != 1 || s.Findings[0].ID != "beat" {
			t.Errorf("%s: %+v", name, s)
		}
	}
	file, err := framefile.Open(t.Context(), releasedDir+"page.lsr", "", nil)
	must(t, err)
	defer file.Close()
	var play probe.Recorded
	var pictures int
	must(t, file.Each(func(r *loopcore.Report) {
		play.Add(r)
		if len(r.Picture) > 0 {
			pictures++
		}
	}))
	var actions []probe.Action
	for _, input := range play.Script {
		if input.Action != probe.MouseMove {
			actions = append(actions, input.Action)
		}
	}
	if !slices.Equal(actions, []probe.Action{probe.MouseDown, probe.MouseUp, probe.KeyDown, probe.KeyUp}) || pictures == 0 {
		t.Errorf("the recording has the actions %v, and %d pictures", actions, pictures)
	}
}
