package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The sample is of a C game whose rebuild_navmesh computes every 3 s, and whose autosave writes a file every 7 s.
var sampledRecording = filepath.Join("testdata", "stacks.lsr")

func TestARecordingKeepsTheCausesOfItsStalls(t *testing.T) {
	t.Parallel()
	type function struct {
		Name, File string
		Line       int
	}
	type hitch struct {
		Function function
		Spent    string
	}
	var report struct {
		Findings []struct {
			hitch
			Stack []function
		}
	}
	must(t, json.Unmarshal(loopscope(t, "report --json", sampledRecording), &report))
	var got []hitch
	for _, f := range report.Findings {
		if slices.Contains(f.Stack, f.Function) {
			got = append(got, f.hitch)
		}
	}
	want := []hitch{{function{"rebuild_navmesh", "game.c", 10}, "computing"}, {function{"autosave", "game.c", 11}, "file"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	for line, texts := range map[string][]string{
		"report -o stalls.html": {"Sampled stacks", "sampled: rebuild_navmesh", "sampled: autosave", "rebuild_navmesh (game.c:10)", "GPU or display"},
		"export -o stalls.json": {`"sampled stacks"`, `"rebuild_navmesh (game.c:10)"`, `"reading or writing a file"`},
	} {
		words := strings.Fields(line)
		path := filepath.Join(t.TempDir(), words[2])
		loopscope(t, words[0], sampledRecording, "-o", path)
		data, err := os.ReadFile(path)
		must(t, err)
		for _, text := range texts {
			if !strings.Contains(string(data), text) {
				t.Errorf("%s has no %s", words[2], text)
			}
		}
	}
}
