package loopcore

import (
	"errors"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Memory is what the game's whole process did with its heap, from the end of the
// last frame's work to the end of this frame's. The zero value means unknown.
type Memory struct {
	// Allocated is the bytes allocated. Go counts small objects a block at a
	// time, so it is exact over many frames, and not for each.
	Allocated int64 `json:"allocated_bytes"`
	// Heap is the bytes in objects at the end, garbage that is not yet freed included.
	Heap int64 `json:"heap_bytes"`
	// Pause is how long the collections that ended had stopped the program. It
	// leaves out their marking, which runs beside the game and may slow it far more.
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

// IgnoreMemory leaves the Memory of every report unknown. It is for a loop that
// shares its process with an inspector, whose heap would pass for the game's.
// Frames are still marked as Collected. Call it before the loop runs.
func (l *Loop) IgnoreMemory() { l.memoryIgnored = true }

// These are the places of a memoryMeter's samples.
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
	// The metrics give pauses only in rough buckets, so the exact total is read
	// from here, and only after a collection.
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

// leaveOut calls work, and counts nothing that is allocated meanwhile.
func (m *memoryMeter) leaveOut(work func()) {
	before := m.allocatedSoFar()
	work()
	m.allocated += m.allocatedSoFar() - before
}

// allocatedSoFar reads all the samples afresh.
func (m *memoryMeter) allocatedSoFar() uint64 {
	metrics.Read(m.samples[:])
	return m.samples[allocatedSample].Value.Uint64()
}
