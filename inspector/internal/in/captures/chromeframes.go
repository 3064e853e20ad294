package captures

// Chrome makes a frame in two threads. At a vsync (BeginFrame), the compositor
// asks the main thread for a main frame (RequestMainThreadFrame). The main thread
// starts on it (BeginMainThreadFrame), and calls the game's requestAnimationFrame
// callbacks. If they changed something, the compositor takes the new content
// (ActivateLayerTree), and presents it (DrawFrame).
//
// The compositor also presents by itself, to scroll or to run a CSS animation,
// even while the game is stuck. So only the first DrawFrame after an
// ActivateLayerTree is a frame of the game.

import (
	"cmp"
	"slices"
	"time"
)

// mainFrame is one attempt by the main thread to produce a frame.
type mainFrame struct {
	id               int64
	requested, began time.Duration
	// drawn is when the frame was presented, or 0 if it changed nothing. vsync is the sequence number of the
	// vsync at which it was drawn.
	drawn time.Duration
	vsync int64
}

// framesOf returns the game's frames and the refresh period. The period is 0 if the trace does not give it exactly.
func (p *chromeProcess) framesOf(tree *layerTree) ([]drawnFrame, time.Duration) {
	thread := cmp.Or(p.threads[tree.mainThread], new(chromeThread))
	measured, isExact := tree.refresh()
	refresh := cmp.Or(measured, assumedRefresh)
	mainFrames := tree.mainFrames(thread.requests)
	waits := tree.waits(mainFrames, thread.tasks, refresh)

	var frames []drawnFrame
	var lastDrawn, lastEmpty time.Duration
	emptyFrames := 0
	for _, m := range mainFrames {
		if m.drawn == 0 {
			emptyFrames++
			lastEmpty = m.began
			continue
		}
		if m.drawn <= lastDrawn {
			continue // It was drawn together with the one before.
		}
		f := drawnFrame{
			presented: m.drawn, displayed: tree.displayTime(m), refresh: refresh,
			detail: detail{shown: unknown, animationError: unknown, cpu: unknown, gpu: unknown},
		}
		between := clip(waits, span{lastDrawn, m.drawn})
		// Each main frame that changed nothing counts as one idle refresh, even if the game was busy at the time.
		idle := max(m.drawn-lastDrawn-totalLength(between), time.Duration(emptyFrames)*refresh)
		if float64(idle) > overOneRefresh*float64(refresh) {
			f.idle = idle
			f.wanted = max(startOfLastWait(between, m.drawn, refresh), lastEmpty)
			f.blocked = longestBefore(between, f.wanted, refresh)
		}
		frames = append(frames, f)
		lastDrawn = m.drawn
		emptyFrames = 0
	}
	if !isExact {
		measured = 0
	}
	return frames, measured
}

// refresh returns the refresh period, or 0 if it is unknown. isExact is false if BeginFrame events have no
// sequence numbers, as in Chrome 85. Their timestamps are then when the compositor was notified, not when the
// vsync happened.
func (tree *layerTree) refresh() (period time.Duration, isExact bool) {
	var steps []time.Duration
	var last mark
	for _, m := range tree.marks {
		if m.kind != vsyncCame {
			continue
		}
		if last.at > 0 {
			steps = append(steps, (m.at-last.at)/time.Duration(max(1, m.number-last.number)))
		}
		last = m
	}
	return refreshOf(steps), last.number > 0
}

// mainFrames follows each main frame from its request until it is drawn. calls has the times of the page's
// requestAnimationFrame calls.
func (tree *layerTree) mainFrames(calls []time.Duration) []mainFrame {
	// An activated frame is always among the last few main frames. This depth is a little more than Chrome needs.
	const pipelineDepth = 4
	var frames []mainFrame
	var activated []int // These are the indexes of frames that wait to be drawn.
	var requested, started, lastBegan time.Duration
	for _, m := range tree.marks {
		switch m.kind {
		case mainFrameRequested:
			requested = cmp.Or(requested, m.at)
		case mainFrameBegan:
			requested = cmp.Or(requested, m.at)
			if first, _ := slices.BinarySearch(calls, lastBegan); first < len(calls) {
				requested = min(requested, calls[first])
			}
			// A hidden tab gets no vsyncs, and nobody is waiting for its frame. So a request counts only from
			// when vsyncs started again.
			frames = append(frames, mainFrame{id: m.number, requested: max(requested, started), began: m.at})
			requested = 0
			lastBegan = m.at
		case mainFrameActivated:
			for i := len(frames) - 1; i >= max(0, len(frames)-pipelineDepth); i-- {
				if frames[i].id == m.number {
					activated = append(activated, i)
					break
				}
			}
		case frameDrawn:
			for _, i := range activated {
				frames[i].drawn = m.at
				frames[i].vsync = m.number
			}
			activated = activated[:0]
		case vsyncsStarted:
			started = m.at
		case vsyncsStopped:
			activated = activated[:0] // These frames changed nothing visible, so they are never drawn.
		}
	}
	return frames
}

// waits returns the periods in which a requested frame was pending, or the main thread was blocked. They are
// sorted, and do not overlap.
func (tree *layerTree) waits(frames []mainFrame, tasks []span, refresh time.Duration) []span {
	var waits []span
	for _, m := range frames {
		if m.drawn > 0 {
			waits = append(waits, span{m.requested, m.drawn})
		} else if due := m.requested + refresh; m.began-due > refresh/2 {
			waits = append(waits, span{due, m.began}) // It missed its vsync.
		}
	}
	for _, m := range tree.marks {
		if m.kind == frameDropped {
			waits = append(waits, span{m.at, m.at + refresh})
		}
	}
	// A long task counts as a wait too. A game that draws from a timer cannot request a frame until the task ends.
	for _, task := range tasks {
		if task.to-task.from > refresh {
			waits = append(waits, task)
		}
	}
	return merged(waits)
}

func merged(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var result []span
	for _, s := range spans {
		if last := len(result) - 1; last >= 0 && s.from <= result[last].to {
			result[last].to = max(result[last].to, s.to)
		} else {
			result = append(result, s)
		}
	}
	return result
}

// clip returns the parts of spans that lie inside within. The spans must be sorted, and must not overlap.
func clip(spans []span, within span) []span {
	first, _ := slices.BinarySearchFunc(spans, within.from, func(s span, from time.Duration) int { return cmp.Compare(s.to, from) })
	var parts []span
	for _, s := range spans[first:] {
		if s.from >= within.to {
			break
		}
		parts = append(parts, span{max(s.from, within.from), min(s.to, within.to)})
	}
	return parts
}

func totalLength(spans []span) (total time.Duration) {
	for _, s := range spans {
		total += s.to - s.from
	}
	return total
}

// startOfLastWait returns when the wait for a frame began. It walks back from the frame, and joins waits that
// are at most one refresh apart.
func startOfLastWait(waits []span, drawn, refresh time.Duration) time.Duration {
	start := drawn
	for _, wait := range slices.Backward(waits) {
		if start-wait.to > refresh || wait.from == wait.to {
			break
		}
		start = wait.from
	}
	return start
}

// longestBefore returns the length of the longest wait before end. It returns 0 if no wait was long enough to
// miss a frame.
func longestBefore(waits []span, end, refresh time.Duration) (longest time.Duration) {
	for _, wait := range waits {
		longest = max(longest, min(wait.to, end)-wait.from)
	}
	if float64(longest) < overOneRefresh*float64(refresh) {
		return 0
	}
	return longest
}

// displayTime returns when a frame reached the display, from the PipelineReporter events of the vsync at which
// it was drawn. The first displayed event belongs to this frame, and a later one belongs to the next main frame.
func (tree *layerTree) displayTime(m mainFrame) time.Duration {
	// The main thread and the compositor each report one outcome for a vsync.
	const outcomesPerVsync = 2
	if m.vsync == 0 {
		return displayUnknown
	}
	first, _ := slices.BinarySearchFunc(tree.outcomes, outcome{vsync: m.vsync, span: span{to: m.began}}, compareOutcomes)
	result := displayUnknown
	for _, o := range tree.outcomes[first:min(first+outcomesPerVsync, len(tree.outcomes))] {
		switch {
		case o.vsync != m.vsync || o.from > m.drawn:
		case o.isDisplayed:
			return o.to
		default:
			result = neverDisplayed
		}
	}
	return result
}
