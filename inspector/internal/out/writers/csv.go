// Package writers writes frames to the files that other programs read.
package writers

import (
	"bufio"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
)

const csvHeader = "frame,time_ms,frame_ms,updates,tick,alpha,game_ms,dropped_ms,update_ms,render_ms,fps,step_ms,slow,stepped,display_ms,judder_ms,missed"

// memoryHeader comes last, after any watches.
const memoryHeader = "allocated_bytes,heap_bytes,gc_pause_ms"

// bufferSize, in bytes, makes writes to the disk few.
const bufferSize = 64 << 10

// noLoopCells is every column after the first three, empty.
var noLoopCells = strings.Repeat(",", strings.Count(csvHeader, ",")-2)

// CSV writes one row for each frame.
type CSV struct {
	out     *bufio.Writer
	row     []byte
	watches []string
}

// NewCSV writes the header, with a column for each of these watches. Their
// names get a prefix, so none is taken for one of ours or for a formula.
func NewCSV(w io.Writer, watches ...string) *CSV {
	c := &CSV{out: bufio.NewWriterSize(w, bufferSize), watches: watches}
	names := strings.Split(csvHeader, ",")
	for _, name := range watches {
		names = append(names, "watch_"+readable.Line(name))
	}
	names = append(names, strings.Split(memoryHeader, ",")...)
	_ = csv.NewWriter(c.out).WriteAll([][]string{names}) // Flush reports the error.
	return c
}

func (c *CSV) integer(n int64) { c.row = append(strconv.AppendInt(c.row, n, 10), ',') }

func (c *CSV) number(v float64, decimals int) {
	c.row = append(strconv.AppendFloat(c.row, v, 'f', decimals, 64), ',')
}

// ms works in integers, so that every nanosecond is kept however long the run.
func (c *CSV) ms(d time.Duration) {
	if d < 0 {
		c.row = append(c.row, '-')
		d = d.Abs()
	}
	c.row = strconv.AppendInt(c.row, int64(d/1e6), 10)
	// A leading 1 keeps the zeros of the fraction, and the point then takes its place.
	point := len(c.row)
	c.integer(int64(1e6 + d%1e6))
	c.row[point] = '.'
}

// Add writes a frame's row.
func (c *CSV) Add(r *loopcore.Report) {
	c.row = c.row[:0]
	c.integer(r.Index)
	c.ms(r.Time)
	c.ms(r.Interval)
	if r.Flags&loopcore.Captured != 0 { // A capture knows no more than that.
		c.row = append(c.row, noLoopCells...)
	} else {
		c.loopCells(&r.Frame)
	}
	for _, name := range c.watches {
		if i := slices.IndexFunc(r.Watches, func(w loopcore.Watch) bool { return w.Name == name }); i >= 0 {
			// Without its sign, +Inf starts no formula.
			text := strconv.FormatFloat(r.Watches[i].Value, 'g', -1, 64)
			c.row = append(c.row, strings.TrimPrefix(text, "+")...)
		}
		c.row = append(c.row, ',')
	}
	c.memoryCells(r.Memory)
	c.row[len(c.row)-1] = '\n'
	if c.out.Available() < len(c.row) { // Flushing first means that a kill leaves whole rows.
		_ = c.Flush()
	}
	_, _ = c.out.Write(c.row)
}

func (c *CSV) loopCells(f *loopcore.Frame) {
	c.integer(int64(f.Updates))
	c.integer(f.Tick)
	c.number(f.Alpha, 9)
	c.ms(f.Game)
	c.ms(f.Dropped)
	c.ms(f.Update)
	c.ms(f.Render)
	c.number(f.FPS, -1)
	c.number(f.Step*1000, 6)
	c.number(f.Slow, -1)
	c.integer(int64(f.Flags & loopcore.Stepped))
	c.ms(f.Display)
	c.ms(f.Judder)
	c.integer(f.Missed)
}

func (c *CSV) memoryCells(m loopcore.Memory) {
	if !m.Known() {
		c.row = append(c.row, ",,,"...)
		return
	}
	c.integer(m.Allocated)
	c.integer(m.Heap)
	c.ms(m.Pause)
}

// Flush writes what is buffered, and returns the first error since the start.
func (c *CSV) Flush() error { return c.out.Flush() }
