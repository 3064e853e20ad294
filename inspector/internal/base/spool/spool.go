// Package spool keeps long lists of numbers in little memory. It packs them, and
// moves what is past a limit to a temporary file that vanishes with the list.
// It imports nothing of ours but loopcore/packed.
package spool

import (
	"fmt"
	"os"
	"sync/atomic"

	"github.com/loopscope/loopscope/loopcore/packed"
)

const (
	// chunkRows are packed together. So many make the cost of one read of the file small.
	chunkRows = 2048
	// mostHeldBytes keeps the frame times of over half an hour at 144 fps clear of the disk.
	mostHeldBytes = 1 << 20
)

// List is rows of numbers, all of one length. The zero value is ready. Once the
// last row has been added, any number of goroutines may read it.
type List struct {
	columns, rows int
	chunks        []chunk
	newest        []int64 // These rows are not yet enough for a chunk.

	heldBytes int
	file      *os.File // The collector closes it.
	fileBytes int64
	fileFails bool // No more can be written, so the rest stays in memory.
	readErr   atomic.Pointer[error]
}

// chunk is held in memory, or else lies in the file.
type chunk struct {
	held   packed.Table
	offset int64
	bytes  int
}

// Len counts the rows.
func (l *List) Len() int { return l.rows }

// Add appends a row.
func (l *List) Add(row ...int64) {
	l.columns = len(row)
	l.rows++
	l.newest = append(l.newest, row...)
	if l.rows%chunkRows == 0 {
		l.chunks = append(l.chunks, l.store(packed.Pack(l.newest, l.columns)))
		l.newest = l.newest[:0]
	}
}

func (l *List) store(table packed.Table) chunk {
	if l.heldBytes >= mostHeldBytes && !l.fileFails {
		stored, err := l.write(table)
		if err == nil {
			return stored
		}
		l.fileFails = true
	}
	l.heldBytes += len(table)
	return chunk{held: table}
}

func (l *List) write(table packed.Table) (stored chunk, err error) {
	if l.file == nil {
		if l.file, err = namelessFile(); err != nil {
			return chunk{}, err
		}
	}
	stored = chunk{offset: l.fileBytes, bytes: len(table)}
	l.fileBytes += int64(len(table))
	_, err = l.file.WriteAt(table, stored.offset)
	return stored, err
}

// Err is not nil if some rows could not be read back. They were then given as zeros.
func (l *List) Err() error {
	if err := l.readErr.Load(); err != nil {
		return fmt.Errorf("frames that were set aside in %s could not be read back: %w", os.TempDir(), *err)
	}
	return nil
}

// Reader reads a List, for one goroutine. It is quickest in rising order.
type Reader struct {
	list   *List
	row    []int64
	loaded int          // The buffer has the chunk of this number.
	buffer packed.Table // It is empty until a chunk has been read from the file.
}

// Reader returns a new one.
func (l *List) Reader() *Reader { return &Reader{list: l, row: make([]int64, l.columns)} }

// Row returns the i'th row, which is good until the next call. Do not change it.
func (r *Reader) Row(i int) []int64 {
	l := r.list
	number, place := i/chunkRows, i%chunkRows
	if number == len(l.chunks) {
		return l.newest[place*l.columns:][:l.columns]
	}
	table, err := r.load(number)
	if err != nil {
		l.readErr.Store(new(err))
		clear(r.row)
	} else {
		table.Read(place, r.row)
	}
	return r.row
}

func (r *Reader) load(number int) (packed.Table, error) {
	c := &r.list.chunks[number]
	if c.held != nil {
		return c.held, nil
	}
	if len(r.buffer) > 0 && r.loaded == number {
		return r.buffer, nil
	}
	r.buffer = append(r.buffer[:0], make([]byte, c.bytes)...)
	r.loaded = number
	_, err := r.list.file.ReadAt(r.buffer, c.offset)
	if err != nil {
		r.buffer = nil
	}
	return r.buffer, err
}
