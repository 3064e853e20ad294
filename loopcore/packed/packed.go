// Package packed compresses tables of integers without loss. Any row can be read without unpacking the
// others. Frames shrink to about a quarter of their size. It imports only the standard library.
//
// Most numbers that describe frames are constant, rise steadily, or stay near one value. So each column is
// stored as a straight line. A row stores only each value's distance above its column's line, in as few
// bytes as that column needs.
//
// Deprecated: this package is plumbing that the loop and loopscope's own
// inspector share. It goes on working, but a game has no use for it.
package packed

import (
	"encoding/binary"
	"math/bits"
)

// Table is rows of numbers. It is never changed, so any goroutine may read it.
// A nil Table has no rows. Its layout is no file format, and may change.
type Table []byte

// A Table has its head, then a line for each column, then the rows, then padding.
const (
	headBytes = 8  // The number of rows, and the bytes in one row.
	lineBytes = 17 // The line's start and slope, and the bytes in one distance.
	// Every distance is read and written as a whole 8-byte word. The padding keeps the last word inside the table.
	wordBytes = 8
)

var order = binary.LittleEndian

// line lies at or below every value of a column. Its arithmetic may overflow. That loses nothing, because
// reading overflows in the opposite direction.
type line struct {
	start, slope  int64
	distanceBytes int
}

// Pack compresses a table. values holds the rows one after another, and each row has columns values.
func Pack(values []int64, columns int) Table {
	rows := len(values) / columns
	if rows == 0 {
		return nil
	}
	lines := make([]line, columns)
	rowBytes := 0
	for column := range lines {
		lines[column] = bestLine(values[column:], columns, rows)
		rowBytes += lines[column].distanceBytes
	}
	t := make(Table, 0, headBytes+columns*lineBytes+rows*rowBytes+wordBytes)
	t = order.AppendUint32(t, uint32(rows))
	t = order.AppendUint32(t, uint32(rowBytes))
	for _, l := range lines {
		t = order.AppendUint64(t, uint64(l.start))
		t = order.AppendUint64(t, uint64(l.slope))
		t = append(t, byte(l.distanceBytes))
	}
	at := len(t)
	t = t[:cap(t)]
	for row := range rows {
		for column, l := range lines {
			distance := values[row*columns+column] - l.start - l.slope*int64(row)
			order.PutUint64(t[at:], uint64(distance))
			at += l.distanceBytes
		}
	}
	return t
}

// bestLine returns a horizontal line, unless the slope from the column's first value to its last needs fewer bytes.
func bestLine(values []int64, stride, rows int) line {
	level := lineUnder(values, stride, rows, 0)
	if level.distanceBytes == 0 {
		return level
	}
	rise := values[(rows-1)*stride] - values[0]
	sloping := lineUnder(values, stride, rows, rise/int64(rows-1))
	if sloping.distanceBytes < level.distanceBytes {
		return sloping
	}
	return level
}

func lineUnder(values []int64, stride, rows int, slope int64) line {
	least, most := values[0], values[0]
	for row := range rows {
		value := values[row*stride] - slope*int64(row)
		least = min(least, value)
		most = max(most, value)
	}
	distanceBits := bits.Len64(uint64(most - least))
	return line{start: least, slope: slope, distanceBytes: (distanceBits + 7) / 8}
}

// Len counts the rows.
func (t Table) Len() int {
	if len(t) == 0 {
		return 0
	}
	return int(order.Uint32(t))
}

// Read unpacks one row. into must have as many columns as were packed.
func (t Table) Read(row int, into []int64) {
	rowBytes := int(order.Uint32(t[4:]))
	at := headBytes + len(into)*lineBytes + row*rowBytes
	for column := range into {
		l := (*[lineBytes]byte)(t[headBytes+column*lineBytes:])
		start, slope := order.Uint64(l[:]), order.Uint64(l[8:])
		distanceBytes := uint(l[16])
		distance := order.Uint64(t[at:]) & (1<<(8*distanceBytes) - 1)
		into[column] = int64(start + slope*uint64(row) + distance)
		at += int(distanceBytes)
	}
}
