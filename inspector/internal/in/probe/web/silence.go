package web

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/chromedp"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

const (
	// silencePoll is longer than a healthy page takes to answer, so its CPU use is never polled.
	silencePoll = 500 * time.Millisecond
	// A page that uses less than idleShare of a core is not short of CPU. It is waiting for something else.
	idleShare = 0.01
	// leastShare is the slowest rate at which the timeout runs, so that a page that gets little CPU still times
	// out.
	leastShare = 0.1
)

var errSilent = errors.New("the page is silent")

// withHangTimeout runs work, which calls into the page. It reports a hang if the page does not answer within the
// timeout.
func withHangTimeout[T any](r *run, work func(context.Context) (T, error)) (T, error) {
	ctx, stop := context.WithCancelCause(r.tab)
	defer stop(nil)
	go r.watchSilence(ctx, func() { stop(errSilent) })
	result, err := work(ctx)
	if err != nil && errors.Is(context.Cause(ctx), errSilent) {
		err = probe.Undecided{Reason: fmt.Sprintf(
			"it hangs: it gave no answer for %v, after %.1f s of play. Look for a loop that never ends. If it is only slow, give a longer --timeout",
			r.player.timeout, r.now.Seconds())}
	}
	return result, err
}

// watchSilence calls giveUp after the timeout. The timeout runs more slowly while the page gets only part of a
// core, so that a busy machine is not mistaken for a hang.
func (r *run) watchSilence(ctx context.Context, giveUp func()) {
	ticker := time.NewTicker(silencePoll)
	defer ticker.Stop()
	var silence, usedBefore time.Duration
	for silence < r.player.timeout {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		used := r.player.browser.processorTime(ctx)
		silence += countedSilence(used-usedBefore, silencePoll)
		usedBefore = used
	}
	giveUp()
}

// countedSilence returns how much of the elapsed real time counts towards the timeout, given the CPU time that the
// page used.
func countedSilence(used, elapsed time.Duration) time.Duration {
	share := float64(used) / float64(elapsed)
	if share < idleShare {
		return elapsed
	}
	return time.Duration(min(max(share, leastShare), 1) * float64(elapsed))
}

// processorTime returns the total CPU time of the browser's renderer and GPU processes. It is 0 if the browser does
// not answer.
func (b *Browser) processorTime(ctx context.Context) (used time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, silencePoll)
	defer cancel()
	all, _ := chromedp.CallBrowser(ctx, systeminfo.GetProcessInfo, cdp.Empty{})
	for _, process := range all.ProcessInfo {
		if process.Type == "renderer" || process.Type == "GPU" {
			used += time.Duration(process.CPUTime * float64(time.Second))
		}
	}
	return used
}
