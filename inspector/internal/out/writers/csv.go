// Package writers writes frames as CSV, as a recording, or as a Chrome trace. It also replaces files safely: if a write fails, the
// old file is kept.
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

// bufferSize is in bytes. It is large, so that there are few writes to the disk.
const bufferSize = 64 << 10

// noLoopCells is the empty cells after the first three columns, for a frame from a capture.
var noLoopCells = strings.Repeat(",", strings.Count(csvHeader, ",")-2)

// CSV writes one row for each frame.
type CSV struct {
	out     *bufio.Writer
	row     []byte
	watches []string
}

// NewCSV writes the header, with a column for each watch. A watch's column starts with "watch_", so it cannot clash with a
// built-in column, and a spreadsheet cannot take it for a formula.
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

// ms appends a time in ms with six decimals. It uses integers, because a float64 would lose nanoseconds in a long run.
func (c *CSV) ms(d time.Duration) {
	if d < 0 {
		c.row = append(c.row, '-')
		d = d.Abs()
	}
	c.row = strconv.AppendInt(c.row, int64(d/1e6), 10)
	// Adding 1e6 keeps the fraction's leading zeros. The extra digit 1 is then overwritten with the decimal point.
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
	if r.Flags&loopcore.Captured != 0 { // A capture has no data for the other columns.
		c.row = append(c.row, noLoopCells...)
	} else {
		c.loopCells(&r.Frame)
	}
	for _, name := range c.watches {
		if i := slices.IndexFunc(r.Watches, func(w loopcore.Watch) bool { return w.Name == name }); i >= 0 {
			// A spreadsheet would take "+Inf" for a formula, so the plus sign is removed.
			text := strconv.FormatFloat(r.Watches[i].Value, 'g', -1, 64)
			c.row = append(c.row, strings.TrimPrefix(text, "+")...)
		}
		c.row = append(c.row, ',')
	}
	c.memoryCells(r.Memory)
	c.row[len(c.row)-1] = '\n'
	if c.out.Available() < len(c.row) { // Flush only between rows, so that a killed process leaves no half row.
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
