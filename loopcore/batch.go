package loopcore

import (
	"slices"
	"unsafe"
)

// batch stores the variable-size parts of many reports, such as zones and events. Each kind of part goes
// into one shared slice, so adding a report allocates only when a slice has to grow.
type batch struct {
	ends     []batchEnd
	watches  []Watch
	zones    []Zone
	events   []Event
	states   []byte
	pictures []byte
	stacks   []byte
	memories []Memory // A report whose memory is unknown has no entry here.
}

// batchEnd is where one report's parts end in each slice of a batch.
type batchEnd struct{ watches, zones, events, states, pictures, stacks, memories int32 }

func (b *batch) add(r *Report) {
	b.watches = append(b.watches, r.Watches...)
	b.zones = append(b.zones, r.Zones...)
	b.events = append(b.events, r.Events...)
	b.states = append(b.states, r.State...)
	b.pictures = append(b.pictures, r.Picture...)
	b.stacks = append(b.stacks, r.Stacks...)
	if r.Memory.Known() {
		b.memories = append(b.memories, r.Memory)
	}
	b.ends = append(b.ends, batchEnd{
		watches:  int32(len(b.watches)),
		zones:    int32(len(b.zones)),
		events:   int32(len(b.events)),
		states:   int32(len(b.states)),
		pictures: int32(len(b.pictures)),
		stacks:   int32(len(b.stacks)),
		memories: int32(len(b.memories)),
	})
}

func (b *batch) start(i int) batchEnd {
	if i == 0 {
		return batchEnd{}
	}
	return b.ends[i-1]
}

// fill points r at the parts of the i'th report.
func (b *batch) fill(r *Report, i int) {
	from, to := b.start(i), b.ends[i]
	r.Watches = b.watches[from.watches:to.watches:to.watches]
	r.Zones = b.zones[from.zones:to.zones:to.zones]
	r.Events = b.events[from.events:to.events:to.events]
	r.State = b.states[from.states:to.states:to.states]
	r.Picture = b.pictures[from.pictures:to.pictures:to.pictures]
	r.Stacks = b.stacks[from.stacks:to.stacks:to.stacks]
	r.Memory = Memory{}
	if to.memories > from.memories {
		r.Memory = b.memories[from.memories]
	}
}

func (b *batch) clone() batch {
	return batch{
		ends: slices.Clone(b.ends), watches: slices.Clone(b.watches), zones: slices.Clone(b.zones), events: slices.Clone(b.events),
		states: slices.Clone(b.states), pictures: slices.Clone(b.pictures), stacks: slices.Clone(b.stacks), memories: slices.Clone(b.memories),
	}
}

// keep drops all but the first n reports.
func (b *batch) keep(n int) {
	end := b.start(n)
	b.ends = b.ends[:n]
	b.watches = b.watches[:end.watches]
	b.zones = b.zones[:end.zones]
	b.events = b.events[:end.events]
	b.states = b.states[:end.states]
	b.pictures = b.pictures[:end.pictures]
	b.stacks = b.stacks[:end.stacks]
	b.memories = b.memories[:end.memories]
}

func (b *batch) size() int {
	return len(b.ends)*int(unsafe.Sizeof(batchEnd{})) + len(b.watches)*int(unsafe.Sizeof(Watch{})) +
		len(b.zones)*int(unsafe.Sizeof(Zone{})) + len(b.events)*int(unsafe.Sizeof(Event{})) +
		len(b.memories)*int(unsafe.Sizeof(Memory{})) + len(b.states) + len(b.pictures) + len(b.stacks)
}
