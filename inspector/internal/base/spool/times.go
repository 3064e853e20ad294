package spool

import "time"

// Times has the timestamp of each frame in a file, in rising order. A nil *Times is an empty list.
type Times struct {
	list List
	last time.Duration
}

// TimesOf returns a Times with a copy of the given timestamps.
func TimesOf(times []time.Duration) *Times {
	t := new(Times)
	for _, at := range times {
		t.Add(at)
	}
	return t
}

// Add appends a time.
func (t *Times) Add(at time.Duration) {
	t.list.Add(int64(at))
	t.last = at
}

// Len counts the times.
func (t *Times) Len() int {
	if t == nil {
		return 0
	}
	return t.list.Len()
}

// Last returns the latest time, or 0 if there is none.
func (t *Times) Last() time.Duration {
	if t == nil {
		return 0
	}
	return t.last
}

// Reader returns a function that gives the i'th timestamp. Only one goroutine may use the function. t must not be empty.
func (t *Times) Reader() func(i int) time.Duration {
	reader := t.list.Reader()
	return func(i int) time.Duration { return time.Duration(reader.Row(i)[0]) }
}

// Err is not nil if some times could not be read back.
func (t *Times) Err() error {
	if t == nil {
		return nil
	}
	return t.list.Err()
}
