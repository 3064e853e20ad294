package recording

import "github.com/loopscope/loopscope/loopcore"

// memoryTrack encodes or decodes an M chunk, which has three numbers for each frame of the next F chunk.
// Memory has its own kind of chunk, so that a reader without memory support can skip it.
type memoryTrack struct {
	codec    codec
	heap     series
	anyKnown bool
}

func (t *memoryTrack) reset(data []byte) {
	t.codec.reset(data)
	t.heap = series{}
	t.anyKnown = false
}

// pass writes or reads one frame's memory.
func (t *memoryTrack) pass(m *loopcore.Memory) {
	t.codec.number(&m.Allocated)
	// Between collections the heap grows by what was allocated, so only the difference is stored.
	t.heap.rise = m.Allocated
	t.codec.rising(&t.heap, &m.Heap)
	t.codec.number(nanos(&m.Pause))
}

func (t *memoryTrack) write(m loopcore.Memory) {
	t.anyKnown = t.anyKnown || m.Known()
	t.pass(&m)
}

// read returns the next frame's memory, which is unknown if the track has run out.
func (t *memoryTrack) read() (m loopcore.Memory) {
	if len(t.codec.data) > 0 {
		t.pass(&m)
	}
	return m
}
