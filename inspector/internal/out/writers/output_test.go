package writers

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/testneeds"
	"github.com/loopscope/loopscope/loopcore"
)

func content(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func TestWriteFileReplacesOnlyWhenTold(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "p.toml")
	for _, c := range []struct {
		text    string
		replace bool
		err     error
		left    string
	}{
		{text: "a", left: "a"},
		{text: "b", err: fs.ErrExist, left: "a"},
		{text: "c", replace: true, left: "c"},
	} {
		if err := WriteFile(path, []byte(c.text), c.replace); !errors.Is(err, c.err) || content(path) != c.left {
			t.Errorf("writing %q: %v, leaving %q", c.text, err, content(path))
		}
	}
}

func TestWriteKeepsLinksModesAndOnFailureTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "private"), filepath.Join(dir, "link")
	testneeds.Symlink(t, path, link)
	if err := errors.Join(os.WriteFile(path, nil, 0o600), WriteFile(link, []byte("good"), true)); err != nil {
		t.Fatal(err)
	}
	err := Write(link, true, func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return io.ErrShortWrite
	})
	info, _ := os.Stat(path)
	if left, _ := os.ReadDir(dir); !errors.Is(err, io.ErrShortWrite) || content(path) != "good" || info.Mode() != 0o600 || len(left) != 2 {
		t.Errorf("%v, leaving %q with mode %v among %v", err, content(path), info.Mode(), left)
	}
}

// writeRun opens the files, adds so many frames, and closes them.
func writeRun(t *testing.T, p Paths, live bool, frames int64) {
	t.Helper()
	files, err := Open(p, live)
	if err != nil {
		t.Fatal(err)
	}
	for i := range frames {
		files.Add(&loopcore.Report{Frame: loopcore.Frame{Index: i + 1}})
	}
	if err := files.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestNoFileChangesBeforeTheFirstFrame(t *testing.T) {
	precious := strings.Repeat("precious", 1000)
	for _, live := range []bool{false, true} {
		t.Chdir(t.TempDir())
		if err := WriteFile("old", []byte(precious), false); err != nil {
			t.Fatal(err)
		}
		for _, p := range []Paths{{Record: "old", Force: true, CSV: "new"}, {Record: "new", CSV: "old"}} {
			writeRun(t, p, live, 0)
			if left, _ := os.ReadDir("."); content("old") != precious || len(left) != 1 {
				t.Fatalf("%+v leaves %.20q among %v", p, content("old"), left)
			}
		}
		writeRun(t, Paths{Record: "new", CSV: "old"}, live, 2)
		if csv := content("old"); strings.Count(csv, "\n") != 3 || strings.Contains(csv, "precious") || content("new") == "" {
			t.Errorf("the CSV is %q, and the recording %q", csv, content("new"))
		}
	}
}

func TestAFileThatFailsGivesWayToTheOldOneAtOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(WriteFile("recording", []byte("precious"), false), WriteFile("csv", []byte("precious"), false)); err != nil {
		t.Fatal(err)
	}
	files, err := Open(Paths{Record: "recording", Force: true, CSV: "csv"}, false)
	if err != nil {
		t.Fatal(err)
	}
	unrecordable := loopcore.Report{} // A recording counts frames from 1.
	for range flushEvery {
		files.Add(&unrecordable)
	}
	if files.Err() == nil || content("recording") != "precious" {
		t.Errorf("during the run: %v, leaving %.20q", files.Err(), content("recording"))
	}
	files.Add(&unrecordable)
	err = files.Close()
	if left, _ := os.ReadDir("."); err == nil || content("recording") != "precious" || len(left) != 2 {
		t.Errorf("after the run: %v, leaving %.20q among %v", err, content("recording"), left)
	}
	if lines := strings.Count(content("csv"), "\n"); lines != flushEvery+2 {
		t.Errorf("the CSV, which did not fail, has %d lines", lines)
	}
}

func TestAFileThatCannotBeMovedAsideIsWrittenInPlace(t *testing.T) {
	// Most file systems allow a name 255 bytes, so nothing can be added to this one.
	path := filepath.Join(t.TempDir(), strings.Repeat("n", 250))
	if err := os.WriteFile(path, []byte("old"), 0o644); err != nil {
		t.Skip(err)
	}
	writeRun(t, Paths{CSV: path}, false, 2)
	if csv := content(path); !strings.HasPrefix(csv, csvHeader) || strings.Count(csv, "\n") != 3 {
		t.Error(csv)
	}
}

func TestARecordingThatAppearsAfterOpenIsKept(t *testing.T) {
	t.Chdir(t.TempDir())
	files, err := Open(Paths{Record: "new"}, false)
	if err := errors.Join(err, WriteFile("new", []byte("precious"), false)); err != nil {
		t.Fatal(err)
	}
	files.Add(&loopcore.Report{})
	if err := files.Close(); err == nil || content("new") != "precious" {
		t.Errorf("%v, leaving %q", err, content("new"))
	}
}

func TestTheCSVCanGoToStandardOutput(t *testing.T) {
	var out strings.Builder
	writeRun(t, Paths{CSV: "-", Stdout: &out}, false, 2)
	if strings.Count(out.String(), "\n") != 3 {
		t.Error(out.String())
	}
}

func TestAFrameSliceLastsUntilTheNextFrame(t *testing.T) {
	var out bytes.Buffer
	trace := NewTrace(&out, "game")
	var now time.Duration
	for _, interval := range []time.Duration{10 * time.Millisecond, 20 * time.Millisecond, 30 * time.Millisecond} {
		now += interval
		trace.Add(&loopcore.Report{Frame: loopcore.Frame{Display: now, Interval: interval, Updates: 1}})
	}
	var file struct{ TraceEvents []traceEvent }
	if err := errors.Join(trace.Close(), json.Unmarshal(out.Bytes(), &file)); err != nil {
		t.Fatal(err)
	}
	lengths := map[string][]float64{}
	for _, e := range file.TraceEvents {
		if e.Duration != nil {
			lengths[e.Name] = append(lengths[e.Name], *e.Duration)
		}
	}
	if !slices.Equal(lengths["frame"], []float64{20000, 30000, 30000}) || !slices.Equal(lengths["update"], []float64{0, 0, 0}) {
		t.Error(lengths)
	}
}

func TestAFailedOpenCostsNoFile(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := WriteFile("old", []byte("precious"), false); err != nil {
		t.Fatal(err)
	}
	for _, p := range []Paths{
		{Record: "old", Force: true, CSV: "missing/x.csv"}, {Record: "old", Force: true, CSV: "./old"},
		{Record: "./new", CSV: "new"}, {Record: "missing/x.lsr", CSV: "old"},
	} {
		_, err := Open(p, false)
		if left, _ := os.ReadDir("."); err == nil || content("old") != "precious" || len(left) != 1 {
			t.Errorf("%+v: %v, leaving %q among %v", p, err, content("old"), left)
		}
	}
}
