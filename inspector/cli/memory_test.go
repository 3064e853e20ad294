package cli_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// withMemory loads 1 GB, allocates 2 kB a frame, and collects at each hundredth.
func withMemory(r *loopcore.Report) {
	r.Memory = loopcore.Memory{Allocated: 2000, Heap: 1e6 + 2000*(r.Index%100)}
	if r.Index == 1 {
		r.Memory.Allocated = 1e9
	}
	if r.Index%100 == 0 {
		r.Flags |= loopcore.Collected
		r.Memory.Pause = time.Duration(r.Index/100) * time.Millisecond
	}
}

func TestMemoryIsReported(t *testing.T) {
	path := recordOwnGame(t, "none", withMemory)
	var got struct{ Memory map[string]float64 }
	must(t, json.Unmarshal(loopscope(t, "report --json", path), &got))
	want := map[string]float64{
		"allocated_bytes_per_frame": 2000, "allocated_bytes_max": 2000, "heap_bytes": 1e6, "heap_bytes_max": 1198000,
		"collections": 6, "pause_ms": 21, "pause_ms_max": 6,
	}
	if !maps.Equal(got.Memory, want) {
		t.Errorf("got %v, want %v", got.Memory, want)
	}
	text := string(loopscope(t, "report", path))
	for _, part := range []string{"2.0 kB allocated per frame; heap 1.0 MB, at most 1.2 MB", "6 collections: paused 21.00 ms in all, at most 6.00 ms"} {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}

	exported := filepath.Join(t.TempDir(), "game.csv")
	loopscope(t, "export", path, "-o", exported)
	data, err := os.ReadFile(exported)
	must(t, err)
	c := columns(t, data)
	for name, value := range map[string]float64{"allocated_bytes": 2000, "heap_bytes": 1e6, "gc_pause_ms": 2} {
		within(t, name+" in frame 200", c[name][199], value, 0)
	}
}

func TestTheInspectorsMemoryIsNotAScenes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "scene.lsr")
	live := loopscope(t, "run --live --duration 200ms --record", path)
	recorded := loopscope(t, "report --json", path)
	if strings.Contains(string(live), "allocated") || strings.Contains(string(recorded), "allocated") {
		t.Errorf("%s\n%s", live, recorded)
	}
}
