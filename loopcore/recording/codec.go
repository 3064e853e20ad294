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

	chunkHeader  = 'H'
	chunkFrames  = 'F'
	chunkPicture = 'P' // It belongs to the frame that follows it.
	chunkStacks  = 'S' // It belongs to the frame that follows it.
	chunkMemory  = 'M' // It describes the next chunk of frames.
	chunkDisplay = 'D' // It describes the next chunk of frames.
	chunkEnd     = 'E'

	versionBytes = 2
	// A chunk starts with its length and its checksum, of four bytes each.
	chunkHeadBytes = 8
	sumBytes       = 4

	// These bound what a damaged file can make a reader allocate.
	maxName   = 1 << 10
	maxEvents = 1 << 17
	maxState  = 16 << 20
	maxChunk  = 32 << 20 // both before and after decompression
)

// These are the indexes into codec.fields: one series for each numeric field of a frame.
const (
	flagsSeries = iota
	updatesSeries
	missedSeries
	indexSeries
	tickSeries
	timeSeries
	lateSeries
	gameSeries
	shownSeries
	heldSeries
	droppedSeries
	judderSeries
	updateSeries
	renderSeries
	alphaSeries
	fpsSeries
	stepSeries
	slowSeries
	frameSeries // how many there are
)

// series predicts a field's next value from its previous values. The file stores only the prediction's
// error, which is small and usually zero.
type series struct{ last, rise int64 }

// codec encodes reports, or decodes them if reading is set. The same methods do both, so the writer and
// the reader cannot disagree on the format. Each chunk starts with a reset codec.
type codec struct {
	reading   bool
	data      []byte
	malformed bool

	fields  [frameSeries]series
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
	value, n := binary.Varint(c.data)
	if n <= 0 {
		c.malformed = true
		value = 0
		n = len(c.data)
	}
	*v = value
	c.data = c.data[n:]
}

// count writes or reads a length. A length above most is cut when writing, and is malformed when reading.
func (c *codec) count(n, most int) int {
	v := int64(min(n, most))
	c.number(&v)
	if v < 0 || v > int64(most) {
		c.malformed = true
		return 0
	}
	return int(v)
}

// level writes or reads a number that is expected to equal its previous value.
func (c *codec) level(s *series, v *int64) {
	s.rise = 0
	c.rising(s, v)
}

// rising writes or reads a number that is expected to grow by the same amount as last time.
func (c *codec) rising(s *series, v *int64) {
	residual := *v - s.last - s.rise
	c.number(&residual)
	s.rise += residual
	s.last += s.rise
	if c.reading {
		*v = s.last
	}
}

// float writes or reads a float's bits as an integer. Set steady for a value that grows steadily, because
// its bits then grow steadily too.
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
		c.malformed = true
		b = nil
	default:
		b = c.data[:n:n]
		c.data = c.data[n:]
	}
	return b
}

// name writes or reads a name. The text is stored only the first time in a chunk. After that, only its index is stored.
func (c *codec) name(text *string) {
	id, known := c.ids[*text]
	if !known {
		id = len(c.names)
	}
	id = c.count(id, len(c.names))
	switch {
	case id < len(c.names): // a known name needs only its index
	case c.reading:
		c.names = append(c.names, string(c.bytes(nil, maxName)))
	default:
		c.bytes([]byte(*text), maxName)
		c.ids[*text] = id
		c.names = append(c.names, *text)
	}
	if c.reading {
		*text = c.names[id]
	}
}

func nanos(d *time.Duration) *int64 { return (*int64)(d) }

// list writes or reads a list's length. It returns the items, which the caller must then write or read.
func list[T any](c *codec, items *[]T, most int) []T {
	n := c.count(len(*items), most)
	if !c.reading {
		return (*items)[:n]
	}
	if n > len(c.data) { // each item takes a byte at least
		c.malformed = true
		n = 0
	}
	*items = append((*items)[:0], make([]T, n)...)
	return *items
}

func (c *codec) frame(f *loopcore.Frame) {
	s := &c.fields
	flags := int64(f.Flags)
	updates := int64(f.Updates)
	c.level(&s[flagsSeries], &flags)
	c.level(&s[updatesSeries], &updates)
	c.level(&s[missedSeries], &f.Missed)
	c.rising(&s[indexSeries], &f.Index)
	c.rising(&s[tickSeries], &f.Tick)
	c.rising(&s[timeSeries], nanos(&f.Time))
	// The interval nearly always equals the change in Time, so only the difference between the two is stored.
	intervalMiss := int64(f.Interval) - s[timeSeries].rise
	late := int64(f.Display - f.Time)
	c.number(&intervalMiss)
	c.level(&s[lateSeries], &late)
	c.rising(&s[gameSeries], nanos(&f.Game))
	c.rising(&s[shownSeries], nanos(&f.Shown))
	c.level(&s[heldSeries], nanos(&f.Held))
	c.level(&s[droppedSeries], nanos(&f.Dropped))
	c.level(&s[judderSeries], nanos(&f.Judder))
	c.level(&s[updateSeries], nanos(&f.Update))
	c.level(&s[renderSeries], nanos(&f.Render))
	c.float(&s[alphaSeries], &f.Alpha, false)
	c.float(&s[fpsSeries], &f.FPS, false)
	c.float(&s[stepSeries], &f.Step, false)
	c.float(&s[slowSeries], &f.Slow, false)
	if c.reading {
		f.Flags = loopcore.Flags(flags)
		f.Updates = int32(updates)
		f.Interval = time.Duration(intervalMiss + s[timeSeries].rise)
		f.Display = f.Time + time.Duration(late)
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
		depth := c.count(z.Depth, loopcore.MaxZones)
		if c.reading {
			z.Depth = depth
		}
	}
	for i := range list(c, &r.Events, maxEvents) {
		c.event(&r.Events[i])
	}
	switch {
	case c.reading:
		r.State = c.bytes(nil, maxState)
	case len(r.State) <= maxState:
		c.bytes(r.State, maxState)
	default: // a snapshot that is too large is left out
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
	case len(c.data) < sumBytes:
		c.malformed = true
	default:
		sum = binary.LittleEndian.Uint32(c.data)
		c.data = c.data[sumBytes:]
	}
	if c.reading {
		e.Kind = kind
		e.Sum = sum
	}
}
