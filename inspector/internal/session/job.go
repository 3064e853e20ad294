package session

import (
	"context"
	"sync/atomic"
)

// Job runs one function in the background, and hands its result to the session's goroutine. The zero value is idle.
type Job[T any] struct {
	// Discard, if set, gets the result of work that was cancelled, on another goroutine.
	Discard func(T)

	cancel context.CancelFunc
	result chan T
}

// Start runs work on a new goroutine. It first cancels any earlier work.
func (j *Job[T]) Start(work func(context.Context) T) {
	j.Cancel()
	ctx, cancel := context.WithCancel(context.Background())
	result := make(chan T, 1)
	j.cancel = cancel
	j.result = result
	go func() { result <- work(ctx) }()
}

// Running reports whether work has been started, and its result has not yet been taken.
func (j *Job[T]) Running() bool { return j.result != nil }

// Take returns the result if it is ready, and does not block. Each result is returned only once.
func (j *Job[T]) Take() (result T, ok bool) {
	select {
	case result = <-j.result:
		j.cancel()
		j.result = nil
		return result, true
	default:
		return result, false
	}
}

// Wait blocks until the result is ready, and returns it. Call it only while Running is true.
func (j *Job[T]) Wait() T {
	result := <-j.result
	j.cancel()
	j.result = nil
	return result
}

// Cancel drops the work and its result.
func (j *Job[T]) Cancel() {
	if !j.Running() {
		return
	}
	j.cancel()
	if discard, result := j.Discard, j.result; discard != nil {
		go func() { discard(<-result) }()
	}
	j.result = nil
}

// jobProgress holds the latest progress of a job. The zero value reads as 0.
type jobProgress struct {
	latest *atomic.Pointer[progressNews] // Each job has its own pointer, because a cancelled job may still report progress.
}

type progressNews struct {
	share float64
	doing string
}

// startOver resets the progress, and returns the callback for a new job. The callback is safe on any goroutine.
func (p *jobProgress) startOver() func(done, total int, doing string) {
	latest := new(atomic.Pointer[progressNews])
	p.latest = latest
	return func(done, total int, doing string) {
		latest.Store(&progressNews{share: float64(done) / float64(max(total, 1)), doing: doing})
	}
}

func (p *jobProgress) read() (share float64, doing string) {
	if p.latest == nil || p.latest.Load() == nil {
		return 0, ""
	}
	news := p.latest.Load()
	return news.share, news.doing
}
