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
	// silencePoll is longer than a sound page takes to answer, so such a page is never looked at.
	silencePoll = 500 * time.Millisecond
	// A page that gets under idleShare of a core is waiting for something else.
	idleShare = 0.01
	// leastShare keeps a page that hardly works from being waited for without end.
	leastShare = 0.1
)

var errSilent = errors.New("the page is silent")

// unlessSilent does some work in the page, and gives up if the page stays silent for the timeout.
func unlessSilent[T any](r *run, work func(context.Context) (T, error)) (T, error) {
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

// watchSilence counts only the time that the page had. So a busy machine, which gives it less, is no hang.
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

// countedSilence is how much of some real time counts for a page that used so much of a processor in it.
func countedSilence(used, elapsed time.Duration) time.Duration {
	share := float64(used) / float64(elapsed)
	if share < idleShare {
		return elapsed
	}
	return time.Duration(min(max(share, leastShare), 1) * float64(elapsed))
}

// processorTime is what the processes that run and paint pages have used. It is 0 if the browser does not tell.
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
