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
	// bytesPerSample is the heap profiler's sampling interval. A page that allocates enough to stall gives some
	// hundreds of samples a second.
	bytesPerSample = 256 << 10
	// With fewer samples than this, the top allocator may be chance, so none is reported.
	fewestSamples = 16
	// leastCollectionMS is the garbage collection time in a late frame that starts the sampling. This much can be a
	// large part of the shortest stall.
	leastCollectionMS = 2 * sampleIntervalMS
	// longestSampling bounds the memory that the samples take in the page, to some tens of MB.
	longestSampling = 10 * time.Minute
	// allocationsWait is the timeout for fetching the samples. It allows for a full garbage collection of a 1 GB
	// heap.
	allocationsWait = 5 * time.Second
)

// allocationSampler finds the functions that allocate most. It starts after garbage collection has made a frame
// late. The browser runs a full collection before it returns the samples, so they are fetched only while the page
// is paused.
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
	// Do not wait for the answer: the page may be in its next stall, and that would hold up its frames. The call
	// fails only if the tab has closed.
	go func() {
		_ = call(a.tab, heapprofiler.StartSampling, heapprofiler.StartSamplingParams{
			SamplingInterval: bytesPerSample, IncludeObjectsCollectedByMajorGC: new(true), IncludeObjectsCollectedByMinorGC: new(true),
		})
	}()
}

// end marks the sampling as finished, if it has run for at least leastAge. It then returns the channel taken, which
// the caller must close. Otherwise it returns nil.
func (a *allocationSampler) end(leastAge time.Duration) (taken chan struct{}) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.since.IsZero() || time.Since(a.since) < leastAge {
		return nil
	}
	a.since = time.Time{}
	return a.taken
}

// forgetIfOld discards the samples after longestSampling, without causing a garbage collection. The next collection
// that makes a frame late starts the sampling again.
func (a *allocationSampler) forgetIfOld() {
	if taken := a.end(longestSampling); taken != nil {
		_ = call(a.tab, heapprofiler.Disable, cdp.Empty{}) // This fails only if the tab has gone.
		close(taken)
	}
}

// take stops the sampling, and returns the functions that allocated. The page must be paused. It returns nil if
// nothing was sampled.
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

// finish pauses a page that is about to be closed, and waits for take. So the run's last report still names the top
// allocators.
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

// allocatorsIn charges each allocation to the innermost function of the game's own code, because that is the
// function to change.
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
