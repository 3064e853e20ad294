package loopcore

import (
	"bytes"
	"time"

	"github.com/loopscope/loopscope/loopcore/packed"
)

// packedBatch is a compressed, read-only batch. It has very few pointers, so it costs the garbage collector little.
type packedBatch struct {
	ends, watches, zones, events, memories packed.Table
	states, pictures, stacks               []byte
	names                                  []string // The tables store each name as an index into this list.
	unpackedSize                           int
}

// These count the columns of each table.
const (
	endColumns    = 7
	watchColumns  = 2
	zoneColumns   = 4
	eventColumns  = 4
	memoryColumns = 3
)

// nameList gives each distinct name an index.
type nameList struct {
	names  []string
	places map[string]int64
}

func (l *nameList) placeOf(name string) int64 {
	place, isKnown := l.places[name]
	if !isKnown {
		place = int64(len(l.names))
		l.places[name] = place
		l.names = append(l.names, name)
	}
	return place
}

// packEach makes a table with a row for each item.
func packEach[T any](items []T, columns int, appendRow func([]int64, T) []int64) packed.Table {
	values := make([]int64, 0, len(items)*columns)
	for _, item := range items {
		values = appendRow(values, item)
	}
	return packed.Pack(values, columns)
}

func packBatch(b *batch) packedBatch {
	list := nameList{places: map[string]int64{}}
	p := packedBatch{states: bytes.Clone(b.states), pictures: bytes.Clone(b.pictures), stacks: bytes.Clone(b.stacks), unpackedSize: b.size()}
	p.ends = packEach(b.ends, endColumns, func(values []int64, e batchEnd) []int64 {
		return append(values, int64(e.watches), int64(e.zones), int64(e.events), int64(e.states), int64(e.pictures), int64(e.stacks), int64(e.memories))
	})
	p.watches = packEach(b.watches, watchColumns, func(values []int64, w Watch) []int64 {
		return append(values, list.placeOf(w.Name), bitsOf(w.Value))
	})
	p.zones = packEach(b.zones, zoneColumns, func(values []int64, z Zone) []int64 {
		return append(values, list.placeOf(z.Name), int64(z.Start), int64(z.Length), int64(z.Depth))
	})
	p.events = packEach(b.events, eventColumns, func(values []int64, e Event) []int64 {
		return append(values, list.placeOf(e.Name), int64(e.Kind), int64(e.Sum), bitsOf(e.Value))
	})
	p.memories = packEach(b.memories, memoryColumns, func(values []int64, m Memory) []int64 {
		return append(values, m.Allocated, m.Heap, int64(m.Pause))
	})
	p.names = list.names
	return p
}

// unpackEach returns a new slice of the items with indexes in [from, to).
func unpackEach[T any](from, to int32, itemAt func(int) T) []T {
	items := make([]T, to-from)
	for i := range items {
		items[i] = itemAt(int(from) + i)
	}
	return items
}

// fill gives r the parts of the i'th report.
func (p *packedBatch) fill(r *Report, i int) {
	var from batchEnd
	if i > 0 {
		from = p.end(i - 1)
	}
	to := p.end(i)
	r.Watches = unpackEach(from.watches, to.watches, p.watch)
	r.Zones = unpackEach(from.zones, to.zones, p.zone)
	r.Events = unpackEach(from.events, to.events, p.event)
	r.State = p.states[from.states:to.states:to.states]
	r.Picture = p.pictures[from.pictures:to.pictures:to.pictures]
	r.Stacks = p.stacks[from.stacks:to.stacks:to.stacks]
	r.Memory = Memory{}
	if to.memories > from.memories {
		r.Memory = p.memory(int(from.memories))
	}
}

func (p *packedBatch) end(i int) batchEnd {
	var row [endColumns]int64
	p.ends.Read(i, row[:])
	return batchEnd{
		watches:  int32(row[0]),
		zones:    int32(row[1]),
		events:   int32(row[2]),
		states:   int32(row[3]),
		pictures: int32(row[4]),
		stacks:   int32(row[5]),
		memories: int32(row[6]),
	}
}

func (p *packedBatch) watch(i int) Watch {
	var row [watchColumns]int64
	p.watches.Read(i, row[:])
	return Watch{Name: p.names[row[0]], Value: floatOf(row[1])}
}

func (p *packedBatch) zone(i int) Zone {
	var row [zoneColumns]int64
	p.zones.Read(i, row[:])
	return Zone{Name: p.names[row[0]], Start: time.Duration(row[1]), Length: time.Duration(row[2]), Depth: int(row[3])}
}

func (p *packedBatch) event(i int) Event {
	var row [eventColumns]int64
	p.events.Read(i, row[:])
	return Event{Name: p.names[row[0]], Kind: EventKind(row[1]), Sum: uint32(row[2]), Value: floatOf(row[3])}
}

func (p *packedBatch) memory(i int) Memory {
	var row [memoryColumns]int64
	p.memories.Read(i, row[:])
	return Memory{Allocated: row[0], Heap: row[1], Pause: time.Duration(row[2])}
}
