package stats

import (
	"time"

	"github.com/loopscope/loopscope/loopcore/packed"
)

// To save memory, a sample stores its exact values in runs. A run is a batch of values, sorted and compressed. The runs
// are merged as they are read, so a million values are never uncompressed in memory at once.

// runLength is chosen to give at most 16 runs. With so few, a merge can simply compare them all.
const runLength = exactUpTo / 16

// packRun sorts and compresses the newest values into a new run.
func (s *sample) packRun() {
	s.sort()
	values := make([]int64, len(s.exact))
	for i, d := range s.exact {
		values[i] = int64(d)
	}
	s.runs = append(s.runs, packed.Pack(values, 1))
	s.exact = s.exact[:0]
}

// runReader goes through sorted values from the largest down.
type runReader struct {
	valueAt func(i int) time.Duration
	left    int
	value   time.Duration // It is noValue once every value has been read.
}

// noValue is less than any value in a sample.
const noValue = -1

func (r *runReader) advance() {
	r.value = noValue
	if r.left > 0 {
		r.left--
		r.value = r.valueAt(r.left)
	}
}

func (s *sample) runReaders() []runReader {
	s.sort()
	readers := []runReader{{left: len(s.exact), valueAt: func(i int) time.Duration { return s.exact[i] }}}
	for _, run := range s.runs {
		readers = append(readers, runReader{left: run.Len(), valueAt: func(i int) time.Duration {
			var row [1]int64
			run.Read(i, row[:])
			return time.Duration(row[0])
		}})
	}
	for i := range readers {
		readers[i].advance()
	}
	return readers
}

// exactDescending yields the values that are stored exactly, from largest to smallest.
func (s *sample) exactDescending(yield func(time.Duration) bool) {
	readers := s.runReaders()
	for {
		largest := &readers[0]
		for i := range readers {
			if readers[i].value > largest.value {
				largest = &readers[i]
			}
		}
		value := largest.value
		if value == noValue {
			return
		}
		for largest.value == value {
			if !yield(value) {
				return
			}
			largest.advance()
		}
	}
}
