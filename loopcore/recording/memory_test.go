package recording_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
)

func readMemories(t *testing.T, file []byte) (memories []loopcore.Memory, damage string) {
	t.Helper()
	rec, err := recording.Read(bytes.NewReader(file))
	must(t, err)
	must(t, rec.Each(func(r *loopcore.Report) error {
		memories = append(memories, r.Memory)
		return nil
	}))
	return memories, rec.Damage
}

func TestMemoryIsReadBackWithItsOwnFrameWhereverTheFileIsCut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var file bytes.Buffer
	w := recording.NewWriter(&file, "game")
	want := make([]loopcore.Memory, 250)
	for i := range want {
		// The unknown stretch is longer than two chunks, so one chunk has no memory at all.
		if unknown := i%7 == 0 || i > 60 && i < 180; !unknown {
			want[i] = loopcore.Memory{Allocated: random.Int64N(1e6), Heap: random.Int64N(1e10), Pause: time.Duration(random.Int64N(1e6))}
		}
		r := frameWithPicture(int64(i+1), "")
		if i == 20 {
			r.Picture = []byte("picture")
		}
		r.Memory = want[i]
		w.Add(r)
	}
	must(t, w.Close())
	if got, damage := readMemories(t, file.Bytes()); !slices.Equal(got, want) || damage != "" {
		t.Fatal(got, damage)
	}
	for cut := 1; cut < file.Len(); cut += 11 {
		if got, _ := readMemories(t, file.Bytes()[:cut]); !slices.Equal(got, want[:len(got)]) {
			t.Fatalf("cut at byte %d: %v", cut, got)
		}
	}
}

func TestSamplesWithAndWithoutMemoryOpen(t *testing.T) {
	for name, wantKnown := range map[string]bool{"logo": false, "memory": true} {
		file, err := os.ReadFile("testdata/version1-" + name + ".lsr")
		must(t, err)
		memories, damage := readMemories(t, file)
		if len(memories) != 60 || damage != "" {
			t.Fatalf("%s: %d frames; %s", name, len(memories), damage)
		}
		for i, m := range memories {
			// The game of the sample allocated 1 MiB in each frame, and kept 8 MiB.
			if plausible := m.Allocated >= 1<<20 && m.Heap >= 8<<20; plausible != wantKnown || m.Known() != wantKnown {
				t.Errorf("%s: frame %d has %+v", name, i+1, m)
			}
		}
	}
}
