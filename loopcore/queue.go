package loopcore

import (
	"sync"
	"time"
)

// A Queue is full when it reaches either limit. queueFrames is half a minute at 1000 fps. Frames with many
// zones or large snapshots reach queueBytes first.
const (
	queueFrames = 1 << 15
	queueBytes  = 16 << 20
)

// Queue passes reports from a loop to one slower reader. The loop never waits for the reader: when the
// queue is full, frames are lost. The newest frame is still delivered, without its details. It has the Gap
// flag, and Missed counts the lost frames. So the reader learns of a loss even at the very end of a run.
// The zero value is ready.
type Queue struct {
	mu               sync.Mutex
	filling, reading queueSide
	overflow         Frame // The newest frame that did not fit. It is valid only if it has the Gap flag.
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

// lose handles a frame that does not fit. The frame replaces q.overflow, and the frame that it replaces is
// counted as missed.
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

// Serve starts a goroutine that drains the queue ten times a second, and calls flush after each drain.
// stop drains the queue once more, and ends the goroutine.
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
