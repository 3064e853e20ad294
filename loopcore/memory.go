package loopcore

import (
	"errors"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Memory is the heap use of the game's whole process, from the end of the previous frame's work to the end
// of this frame's work. The zero value means unknown.
type Memory struct {
	// Allocated is the bytes allocated. Go counts small objects a block at a
	// time, so it is exact over many frames, and not for each.
	Allocated int64 `json:"allocated_bytes"`
	// Heap is the size of the heap's objects at the end of the frame, including garbage that is not freed yet.
	Heap int64 `json:"heap_bytes"`
	// Pause is the stop-the-world time of the garbage collections that ended in this frame. It excludes
	// the marking phase, which runs beside the game and may slow it far more.
	Pause time.Duration `json:"gc_pause_ns"`
}

// Known reports whether the memory was measured.
func (m Memory) Known() bool { return m != Memory{} }

func (m Memory) check() error {
	if m.Allocated < 0 || m.Heap < 0 {
		return errors.New("allocated_bytes or heap_bytes is negative")
	}
	if m.Pause < 0 || m.Pause > century {
		return errors.New("gc_pause_ns is negative, or over a century")
	}
	return nil
}

// IgnoreMemory leaves the Memory of every report unknown. Use it when the loop shares its process with an
// inspector, because the inspector's heap would be counted as the game's. Frames are still marked as
// Collected. Call it before the loop runs.
func (l *Loop) IgnoreMemory() { l.memoryIgnored = true }

// These are the indexes into memoryMeter.samples.
const (
	allocatedSample = iota
	heapSample
	collectionsSample
	sampleCount
)

// memoryMeter reads the runtime's counters. Once started, it neither allocates
// nor stops the world.
type memoryMeter struct {
	samples [sampleCount]metrics.Sample
	// runtime/metrics gives pauses only as a coarse histogram. So the exact total comes from GCStats,
	// which is read only after a collection.
	collections debug.GCStats
	allocated   uint64
}

// start makes the next reading count from now.
func (m *memoryMeter) start() {
	m.samples[allocatedSample].Name = "/gc/heap/allocs:bytes"
	m.samples[heapSample].Name = "/memory/classes/heap/objects:bytes"
	m.samples[collectionsSample].Name = "/gc/cycles/total:gc-cycles"
	debug.ReadGCStats(&m.collections)
	m.read()
}

// read returns what has happened since it was last called.
func (m *memoryMeter) read() (memory Memory, collected bool) {
	allocated := m.allocatedSoFar()
	memory.Allocated = int64(allocated - m.allocated)
	memory.Heap = int64(m.samples[heapSample].Value.Uint64())
	m.allocated = allocated

	collected = int64(m.samples[collectionsSample].Value.Uint64()) > m.collections.NumGC
	if collected {
		pausedBefore := m.collections.PauseTotal
		debug.ReadGCStats(&m.collections)
		memory.Pause = m.collections.PauseTotal - pausedBefore
	}
	return memory, collected
}

// leaveOut calls work, and excludes what is allocated during the call from the next reading.
func (m *memoryMeter) leaveOut(work func()) {
	before := m.allocatedSoFar()
	work()
	m.allocated += m.allocatedSoFar() - before
}

// allocatedSoFar returns the total bytes allocated. It also refreshes the other samples.
func (m *memoryMeter) allocatedSoFar() uint64 {
	metrics.Read(m.samples[:])
	return m.samples[allocatedSample].Value.Uint64()
}
