package web

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
)

const (
	// bytesPerSample gives a page that allocates enough to stall some hundreds of samples a second.
	bytesPerSample = 256 << 10
	// With fewer samples than this, the largest share may be chance.
	fewestSamples = 16
	// A collection of leastCollectionMS may be a fair part of the shortest stall.
	leastCollectionMS = 2 * sampleIntervalMS
	// longestSampling bounds the memory that the samples take in the page, to some tens of MB.
	longestSampling = 10 * time.Minute
	// allocationsWait allows for a full collection of a heap of a GB.
	allocationsWait = 5 * time.Second
)

// allocationSampler finds what allocates most, once the collector has made a frame late. The browser
// collects all garbage before it hands the samples over. So they are taken only while the page is paused.
type allocationSampler struct {
	tab context.Context

	mu    sync.Mutex
	since time.Time     // It is zero while nothing is sampled.
	taken chan struct{} // It is closed when that sampling ends.
}

func (a *allocationSampler) startIfNeeded(late stacks.Profile) {
	var collectionMS float64
	for _, s := range late.Samples {
		if s.Spent == stacks.Garbage {
			collectionMS += s.MS
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if collectionMS < leastCollectionMS || !a.since.IsZero() {
		return
	}
	a.since = time.Now()
	a.taken = make(chan struct{})
	// The page may be in its next stall, and its frames must not wait for the answer. This fails only if the tab has gone.
	go func() {
		_ = call(a.tab, heapprofiler.StartSampling, heapprofiler.StartSamplingParams{
			SamplingInterval: bytesPerSample, IncludeObjectsCollectedByMajorGC: new(true), IncludeObjectsCollectedByMinorGC: new(true),
		})
	}()
}

// end returns nil unless the sampling has run for some time. The caller closes the channel.
func (a *allocationSampler) end(leastAge time.Duration) (taken chan struct{}) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.since.IsZero() || time.Since(a.since) < leastAge {
		return nil
	}
	a.since = time.Time{}
	return a.taken
}

// forgetIfOld makes no collection. The next late one starts the sampling again.
func (a *allocationSampler) forgetIfOld() {
	if taken := a.end(longestSampling); taken != nil {
		_ = call(a.tab, heapprofiler.Disable, cdp.Empty{}) // This fails only if the tab has gone.
		close(taken)
	}
}

// take is for a page that is paused. It returns none if nothing has been sampled.
func (a *allocationSampler) take(names *namer) []stacks.Allocator {
	taken := a.end(0)
	if taken == nil {
		return nil
	}
	defer close(taken)
	asking, cancel := context.WithTimeout(a.tab, allocationsWait)
	defer cancel()
	result, err := chromedp.Call(asking, heapprofiler.StopSampling, cdp.Empty{})
	if err != nil || result.Profile == nil {
		return nil
	}
	allocators, _ := withPlaces(names, func(find placeFinder) []stacks.Allocator { return allocatorsIn(result.Profile.Head, find) })
	return allocators
}

// finish pauses a page that is about to be closed, so that its run ends with what allocates most.
func (a *allocationSampler) finish() {
	a.mu.Lock()
	isSampling, taken := !a.since.IsZero(), a.taken
	a.mu.Unlock()
	if !isSampling {
		return
	}
	asking, cancel := context.WithTimeout(a.tab, allocationsWait)
	defer cancel()
	wasRunning, err := chromedp.Run(asking, chromedp.Evaluate[bool](probeObject+".control.pauseForGood()"))
	if err == nil && wasRunning {
		select {
		case <-taken:
		case <-asking.Done():
		}
	}
}

// allocatorsIn counts bytes for the author's deepest function, as that is the one to change.
func allocatorsIn(root *heapprofiler.SamplingHeapProfileNode, find placeFinder) (allocators []stacks.Allocator) {
	names := newFunctionNamer(find)
	bytesOf := map[stacks.Function]float64{}
	var total float64
	var visit func(node *heapprofiler.SamplingHeapProfileNode, calls []*runtime.CallFrame)
	visit = func(node *heapprofiler.SamplingHeapProfileNode, calls []*runtime.CallFrame) {
		calls = append(calls, node.CallFrame)
		if node.SelfSize > 0 {
			total += node.SelfSize
			if stack := names.stackOf(calls); stacks.DeepestOwn(stack) >= 0 {
				bytesOf[stack[stacks.DeepestOwn(stack)]] += node.SelfSize
			}
		}
		for _, child := range node.Children {
			visit(child, calls)
		}
	}
	if root != nil {
		visit(root, nil)
	}
	if total < fewestSamples*bytesPerSample {
		return nil
	}
	for f, size := range bytesOf {
		allocators = append(allocators, stacks.Allocator{Function: f, Share: size / total})
	}
	slices.SortFunc(allocators, func(a, b stacks.Allocator) int { return cmp.Compare(b.Share, a.Share) })
	return allocators
}
