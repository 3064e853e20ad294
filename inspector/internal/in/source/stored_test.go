package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

func TestALongFileIsThereFromItsStart(t *testing.T) {
	const frames = loopcore.HistoryFrames + 5000
	path := filepath.Join(t.TempDir(), "long.csv")
	if err := os.WriteFile(path, []byte("MsBetweenPresents\n900\n"+strings.Repeat("7\n", frames-1)), 0o644); err != nil {
		t.Fatal(err)
	}
	file, err := framefile.Open(t.Context(), path, "", nil)
	if err != nil {
		t.Fatal(err)
	}
	s, err := Load(file, lanes.Scenes())
	if err != nil {
		t.Fatal(err)
	}
	h := &s.Lanes()[0].History
	if first, end := h.Bounds(); first != 0 || end != frames || h.Summary(first, end).Span != 900*time.Millisecond {
		t.Errorf("it has frames %d to %d", first, end)
	}
}
