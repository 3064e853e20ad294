package remote

import (
	"strings"
	"testing"

	"github.com/loopscope/loopscope/loopcore"
)

func TestMemoryCrossesTheLink(t *testing.T) {
	for _, memory := range []loopcore.Memory{{}, {Heap: 1 << 33}, {Allocated: 1, Heap: 2, Pause: 3}} {
		data := encodeFrame(&loopcore.Report{Frame: loopcore.Frame{Index: 1}, Memory: memory})
		r, err := new(frameDecoder).decode(data)
		if err != nil || r.Memory != memory || strings.Contains(string(data), "heap_bytes") != memory.Known() {
			t.Errorf("%s gave %+v, %v", data, r, err)
		}
	}
}

func TestPartOfTheMemoryIsUnknown(t *testing.T) {
	r, err := new(frameDecoder).decode([]byte(`{"heap_bytes": 100}`))
	if err != nil || r.Memory.Known() {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestNegativeMemoryIsRefused(t *testing.T) {
	_, err := new(frameDecoder).decode([]byte(`{"allocated_bytes": -1, "heap_bytes": 100, "gc_pause_ns": 0}`))
	if err == nil || !strings.Contains(err.Error(), "allocated_bytes") {
		t.Error(err)
	}
}
