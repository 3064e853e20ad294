// Package spool stores long lists of numbers in little memory. It compresses the numbers, and moves any beyond 1
// MiB to a temporary file. The file is deleted when the list is garbage collected. Of our packages it imports
// only loopcore/packed.
package spool

import (
	"fmt"
	"os"
	"sync/atomic"

	"github.com/loopscope/loopscope/loopcore/packed"
)

const (
	// chunkRows is how many rows are compressed together. A large chunk means few reads of the file.
	chunkRows = 2048
	// maxHeldBytes is how much stays in memory before the file is used. It holds over half an hour of frame
	// times at 144 fps.
	maxHeldBytes = 1 << 20
)

// List is an append-only list of rows of numbers. All rows must have the same length. The zero value is ready.
// After the last row is added, any number of goroutines may read the list.
type List struct {
	columns, rows int
	chunks        []chunk
	newest        []int64 // These are the latest rows, which do not yet fill a chunk.

	heldBytes int
	file      *os.File // The garbage collector closes this file.
	fileBytes int64
	fileFails bool // A write failed, so later chunks stay in memory.
	readErr   atomic.Pointer[error]
}

// chunk is a block of compressed rows. It is in memory if held is not nil, and otherwise in the file at offset.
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
	if l.heldBytes >= maxHeldBytes && !l.fileFails {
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

// Err returns an error if some rows could not be read back from the file. Row returned zeros for those rows.
func (l *List) Err() error {
	if err := l.readErr.Load(); err != nil {
		return fmt.Errorf("frames that were set aside in %s could not be read back: %w", os.TempDir(), *err)
	}
	return nil
}

// Reader reads a List. Only one goroutine may use a Reader. Reading the rows in order is fastest.
type Reader struct {
	list   *List
	row    []int64
	loaded int          // This is the number of the chunk in buffer.
	buffer packed.Table // It is empty until a chunk has been read from the file.
}

// Reader returns a new Reader for the list.
func (l *List) Reader() *Reader { return &Reader{list: l, row: make([]int64, l.columns)} }

// Row returns the i'th row. The slice is valid until the next call, and must not be modified.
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
