package stats

import (
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
)

// MemoryFigures sums up the frames that reported the game's memory use.
type MemoryFigures struct {
	AllocatedPerFrame float64 `json:"allocated_bytes_per_frame"`
	MostAllocated     int64   `json:"allocated_bytes_max"`
	LastHeap          int64   `json:"heap_bytes"`
	MostHeap          int64   `json:"heap_bytes_max"`
	// Collections counts frames, so two collections that end in one frame count once.
	Collections    int64   `json:"collections"`
	PauseMS        float64 `json:"pause_ms"`
	LongestPauseMS float64 `json:"pause_ms_max"`
}

type memoryTally struct {
	frames, collections int64
	allocated           float64
	mostAllocated       int64
	lastHeap, mostHeap  int64
	pauseMS             float64
	longestPause        time.Duration
}

func (t *memoryTally) add(r *loopcore.Report) {
	// Skip a run's first frame, because it includes everything that the game allocated while loading.
	if !r.Memory.Known() || r.Flags&loopcore.Restarted != 0 {
		return
	}
	t.frames++
	t.allocated += float64(r.Memory.Allocated)
	t.mostAllocated = max(t.mostAllocated, r.Memory.Allocated)
	t.lastHeap = r.Memory.Heap
	t.mostHeap = max(t.mostHeap, r.Memory.Heap)
	t.pauseMS += readable.MS(r.Memory.Pause)
	t.longestPause = max(t.longestPause, r.Memory.Pause)
	if r.Flags&loopcore.Collected != 0 {
		t.collections++
	}
}

// figures returns nil if no frame reported memory use.
func (t *memoryTally) figures() *MemoryFigures {
	if t.frames == 0 {
		return nil
	}
	return &MemoryFigures{
		AllocatedPerFrame: t.allocated / float64(t.frames),
		MostAllocated:     t.mostAllocated,
		LastHeap:          t.lastHeap,
		MostHeap:          t.mostHeap,
		Collections:       t.collections,
		PauseMS:           t.pauseMS,
		LongestPauseMS:    readable.MS(t.longestPause),
	}
}
