package loopcore

import (
	"sync"
	"time"
)

// A Queue is full at either of these: half a minute at 1000 fps, or less with
// many zones or large snapshots.
const (
	queueFrames = 1 << 15
	queueBytes  = 16 << 20
)

// Queue hands reports from a loop to one slower reader. The loop never waits
// for the reader: when the queue is full it loses frames. The newest still
// gets through, bare, with the Gap flag and the number of the others, so even a
// loss at the very end is told. The zero value is ready.
type Queue struct {
	mu               sync.Mutex
	filling, reading queueSide
	overflow         Frame // If it has the Gap flag, it is the newest that found no room.
}

type queueSide struct {
	frames []Frame
	batch
}

// Push copies the report in. It allocates only while the queue is growing.
func (q *Queue) Push(r *Report) {
	q.mu.Lock()
	defer q.mu.Unlock()
	side := &q.filling
	if len(side.frames) >= queueFrames || side.size() >= queueBytes {
		q.lose(r.Frame)
		return
	}
	side.add(r)
	side.frames = append(side.frames, r.Frame)
}

// lose keeps only the bare frame, in place of the last one that found no room.
func (q *Queue) lose(f Frame) {
	lost := q.overflow
	f.Flags |= Gap | lost.Flags&(Changed|Rewound|Restarted)
	if lost.Flags&Gap != 0 {
		f.Missed += 1 + lost.Missed
	}
	q.overflow = f
}

// Drain calls f with each waiting report, in order and with no lock held.
func (q *Queue) Drain(f func(*Report)) {
	q.mu.Lock()
	overflow := q.overflow
	q.overflow = Frame{}
	q.filling, q.reading = q.reading, q.filling
	q.mu.Unlock()
	side := &q.reading
	if len(side.frames) == 0 {
		return
	}
	var r Report
	for i := range side.frames {
		r.Frame = side.frames[i]
		side.fill(&r, i)
		f(&r)
	}
	if overflow.Flags&Gap != 0 {
		r = Report{Frame: overflow}
		f(&r)
	}
	side.frames = side.frames[:0]
	side.keep(0)
}

// Serve drains the queue ten times a second on a goroutine of its own, calling
// flush after each time. The function that it returns drains it once more, and
// ends the goroutine.
func (q *Queue) Serve(each func(*Report), flush func()) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		ticker := time.NewTicker(time.Second / 10)
		defer ticker.Stop()
		for last := false; !last; {
			select {
			case <-ticker.C:
			case <-stopping:
				last = true
			}
			q.Drain(each)
			flush()
		}
	}()
	return sync.OnceFunc(func() {
		close(stopping)
		<-stopped
	})
}
