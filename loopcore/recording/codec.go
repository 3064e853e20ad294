// Package recording writes, reads and replays loopscope's own files: the
// frames of a run, with all that reached the game and a checksum after each
// update. docs/recordings.md describes the format. It imports loopcore only.
package recording

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

const (
	magic   = "\x89LSR\r\n\x1a\n"
	version = 1

	chunkHeader = 'H'
	chunkFrames = 'F'
	chunkEnd    = 'E'

	maxName   = 1 << 10
	maxEvents = 1 << 17
	maxState  = 16 << 20
	maxChunk  = 32 << 20 // packed or not
)

// series predicts a number from the ones before it. Only the miss is stored,
// which is small, and mostly zero.
type series struct{ last, rise int64 }

// codec turns reports into bytes, or bytes into reports. One walk over the
// fields does both, so the two cannot disagree. Each chunk starts afresh.
type codec struct {
	reading bool
	data    []byte
	bad     bool

	fields  [20]series
	watches [loopcore.MaxWatches]series
	events  [loopcore.EventSetting + 1]series
	names   []string
	ids     map[string]int
}

func (c *codec) reset(data []byte) {
	clear(c.ids)
	*c = codec{reading: c.reading, data: data, names: c.names[:0], ids: c.ids}
}

func (c *codec) number(v *int64) {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, *v)
		return
	}
	var n int
	if *v, n = binary.Varint(c.data); n <= 0 {
		*v, n, c.bad = 0, len(c.data), true
	}
	c.data = c.data[n:]
}

// count passes a length, which no file can make larger than most.
func (c *codec) count(n, most int) int {
	v := int64(min(n, most))
	if c.number(&v); v < 0 || v > int64(most) {
		c.bad = true
		return 0
	}
	return int(v)
}

// level passes a number that is expected to stay as it was.
func (c *codec) level(s *series, v *int64) {
	s.rise = 0
	c.rising(s, v)
}

// rising passes a number that is expected to grow as it last did.
func (c *codec) rising(s *series, v *int64) {
	miss := *v - s.last - s.rise
	c.number(&miss)
	s.rise += miss
	s.last += s.rise
	if c.reading {
		*v = s.last
	}
}

// float passes a float's bits, in which steady growth is steady too.
func (c *codec) float(s *series, v *float64, steady bool) {
	bits := int64(math.Float64bits(*v))
	if steady {
		c.rising(s, &bits)
	} else {
		c.level(s, &bits)
	}
	if c.reading {
		*v = math.Float64frombits(uint64(bits))
	}
}

func (c *codec) bytes(b []byte, most int) []byte {
	n := c.count(len(b), most)
	switch {
	case !c.reading:
		c.data = append(c.data, b[:n]...)
	case n > len(c.data):
		c.bad, b = true, nil
	default:
		b, c.data = c.data[:n:n], c.data[n:]
	}
	return b
}

// name passes a text once, and after that its number.
func (c *codec) name(text *string) {
	id, known := c.ids[*text]
	if !known {
		id = len(c.names)
	}
	switch id = c.count(id, len(c.names)); {
	case id < len(c.names):
	case c.reading:
		c.names = append(c.names, string(c.bytes(nil, maxName)))
	default:
		c.bytes([]byte(*text), maxName)
		c.ids[*text], c.names = id, append(c.names, *text)
	}
	if c.reading {
		*text = c.names[id]
	}
}

func nanos(d *time.Duration) *int64 { return (*int64)(d) }

// list passes a list's length, and returns the items to pass.
func list[T any](c *codec, items *[]T, most int) []T {
	n := c.count(len(*items), most)
	if !c.reading {
		return (*items)[:n]
	}
	if n > len(c.data) { // each item takes a byte at least
		n, c.bad = 0, true
	}
	*items = append((*items)[:0], make([]T, n)...)
	return *items
}

func (c *codec) frame(f *loopcore.Frame) {
	flags, updates, s := int64(f.Flags), int64(f.Updates), &c.fields
	c.level(&s[0], &flags)
	c.level(&s[1], &updates)
	c.level(&s[2], &f.Missed)
	c.rising(&s[3], &f.Index)
	c.rising(&s[4], &f.Tick)
	c.rising(&s[5], nanos(&f.Time))
	interval, late := int64(f.Interval)-s[5].rise, int64(f.Display-f.Time)
	c.number(&interval)
	c.level(&s[6], &late)
	c.rising(&s[7], nanos(&f.Game))
	c.rising(&s[8], nanos(&f.Shown))
	for i, d := range [...]*time.Duration{&f.Held, &f.Dropped, &f.Judder, &f.Update, &f.Render} {
		c.level(&s[9+i], nanos(d))
	}
	for i, v := range [...]*float64{&f.Alpha, &f.FPS, &f.Step, &f.Slow} {
		c.float(&s[14+i], v, false)
	}
	if c.reading {
		f.Flags, f.Updates = loopcore.Flags(flags), int32(updates)
		f.Interval, f.Display = time.Duration(interval+s[5].rise), f.Time+time.Duration(late)
	}
}

func (c *codec) report(r *loopcore.Report) {
	c.frame(&r.Frame)
	for i := range list(c, &r.Watches, loopcore.MaxWatches) {
		c.name(&r.Watches[i].Name)
		c.float(&c.watches[i], &r.Watches[i].Value, true)
	}
	for i := range list(c, &r.Zones, loopcore.MaxZones) {
		z := &r.Zones[i]
		c.name(&z.Name)
		c.number(nanos(&z.Start))
		c.number(nanos(&z.Length))
		if depth := c.count(z.Depth, loopcore.MaxZones); c.reading {
			z.Depth = depth
		}
	}
	for i := range list(c, &r.Events, maxEvents) {
		c.event(&r.Events[i])
	}
	if c.reading {
		r.State = c.bytes(nil, maxState)
	} else if len(r.State) <= maxState {
		c.bytes(r.State, maxState)
	} else {
		c.bytes(nil, 0)
	}
}

func (c *codec) event(e *loopcore.Event) {
	kind := loopcore.EventKind(c.count(int(e.Kind), int(loopcore.EventSetting)))
	c.float(&c.events[kind], &e.Value, kind == loopcore.EventFrame)
	sum := e.Sum
	switch {
	case kind == loopcore.EventFrame:
	case kind != loopcore.EventUpdate:
		c.name(&e.Name)
	case !c.reading:
		c.data = binary.LittleEndian.AppendUint32(c.data, sum)
	case len(c.data) < 4:
		c.bad = true
	default:
		sum, c.data = binary.LittleEndian.Uint32(c.data), c.data[4:]
	}
	if c.reading {
		e.Kind, e.Sum = kind, sum
	}
}
