package loopcore

import (
	"cmp"
	"math/bits"
	"time"
)

const (
	// HistoryFrames is the minimum number of frames that a History keeps.
	HistoryFrames = 1 << 20
	// historyDetail is the memory budget for the frames' details: zones, watches, events and snapshots. It
	// counts bytes before packing. Over the budget, the oldest frames lose their details.
	historyDetail = 128 << 20

	blockFrames = 1 << 10
	leafFrames  = 8
	blockLeaves = blockFrames / leafFrames

	// openBlocks is how many of the newest blocks stay unpacked. They cover more than a graph usually
	// shows, so drawing the graph seldom has to unpack frames.
	openBlocks = 8
)

// History keeps the newest frames. It can summarise any range of them in a few steps, so a graph costs the
// same at any zoom.
//
// A frame's position is the number of frames appended before it, including frames that have since been
// discarded. The zero value is ready. A History is not safe for concurrent use: feed it from a [Queue].
type History struct {
	limit               int64 // The minimum number of frames to keep. 0 means HistoryFrames.
	blocks              []*block
	first, end          int64
	blocksWithoutDetail int // How many of the oldest blocks have lost their details.
	detailBytes         int // The size of the details in all full blocks.
}

// Summary describes a range of frames by its extreme values, so that a zoomed-out graph hides no spike.
type Summary struct {
	Worst                int64         // the position of the frame with the longest Span
	Span, Update, Render time.Duration // of that frame
	Judder               time.Duration // the furthest from zero
	MinUpdates           int32
	MaxUpdates           int32
	MinHeld, MaxHeld     float32 // the accumulator, in steps
	Flags                Flags   // of any of the frames
}

func summarise(f *Frame, position int64) Summary {
	held := float32(f.Alpha)
	if f.Alpha == 0 && f.Step > 0 {
		held = float32(f.Held.Seconds() / f.Step)
	}
	return Summary{
		Worst: position, Span: f.Span(), Update: f.Update, Render: f.Render, Judder: f.Judder,
		MinUpdates: f.Updates, MaxUpdates: f.Updates, MinHeld: held, MaxHeld: held, Flags: f.Flags,
	}
}

func (s *Summary) merge(t *Summary) {
	if t.Span > s.Span {
		s.Worst = t.Worst
		s.Span = t.Span
		s.Update = t.Update
		s.Render = t.Render
	}
	if t.Judder.Abs() > s.Judder.Abs() {
		s.Judder = t.Judder
	}
	s.MinUpdates, s.MaxUpdates = min(s.MinUpdates, t.MinUpdates), max(s.MaxUpdates, t.MaxUpdates)
	s.MinHeld, s.MaxHeld = min(s.MinHeld, t.MinHeld), max(s.MaxHeld, t.MaxHeld)
	s.Flags |= t.Flags
}

// Keep sets the minimum number of frames to keep. The default is HistoryFrames.
func (h *History) Keep(frames int64) { h.limit = frames }

// Bounds returns the position of the oldest frame, and the position just after the newest frame.
func (h *History) Bounds() (first, end int64) { return h.first, h.end }

// Clone returns a copy that another goroutine may read. It is quick even for a long history, because it
// copies only the newest few thousand frames. Older frames never change, so they are shared.
func (h *History) Clone() *History {
	clone := *h
	clone.blocks = make([]*block, len(h.blocks))
	for i, b := range h.blocks {
		clone.blocks[i] = b.clone()
	}
	return &clone
}

func (h *History) locate(position int64) (*block, int) {
	return h.blocks[(position-h.first)/blockFrames], int(position % blockFrames)
}

// Frame returns the frame at a position within Bounds. Do not change it.
func (h *History) Frame(position int64) *Frame {
	// This method is inlined, so new(Frame) usually stays on the caller's stack.
	return h.frame(position, new(Frame))
}

func (h *History) frame(position int64, room *Frame) *Frame {
	b, i := h.locate(position)
	return b.frame(i, room)
}

// Report returns a frame with its zones, watches and events, if those are still kept. The slices are valid
// until the next Append.
func (h *History) Report(position int64) Report {
	b, i := h.locate(position)
	return b.report(i)
}

// Append adds a frame. A frame with the Rewound flag first removes the frames that it replaces. Append
// also sets the previous frame's Idle, unless frames were lost in between or a new run has started.
func (h *History) Append(r *Report) {
	if r.Flags&Rewound != 0 {
		h.cut(r.Index)
	}
	if h.end > h.first {
		b, i := h.locate(h.end - 1)
		b.open()
		last := &b.frames[i]
		followsLast := r.Flags&Restarted == 0 && r.Missed == 0
		if followsLast && last.Flags&Captured == 0 {
			last.Idle = max(r.Interval-last.Work(), 0)
		}
		h.writeSummaries(h.end - 1)
	}
	if (h.end-h.first)/blockFrames == int64(len(h.blocks)) {
		h.grow()
	}
	b, i := h.locate(h.end)
	b.frames[i] = r.Frame
	// After a rewind, this block's earlier frames may have lost their details. Give them empty details, to
	// keep the indexes aligned.
	for len(b.detail.ends) < i {
		b.detail.add(&Report{})
	}
	if b.detail.size() < historyDetail {
		b.detail.add(r)
	}
	h.end++
}

// cut removes the current run's frames whose Index is index or higher.
func (h *History) cut(index int64) {
	for h.end > h.first && h.Frame(h.end-1).Index >= index {
		h.end--
		if h.Frame(h.end).Flags&Restarted != 0 {
			break
		}
	}
	used := int((h.end - h.first) / blockFrames)
	if used < len(h.blocks) {
		b, i := h.locate(h.end)
		b.open()
		b.detail.keep(min(i, len(b.detail.ends)))
		clear(h.blocks[used+1:])
		h.blocks = h.blocks[:used+1]
	}
	h.blocksWithoutDetail = min(h.blocksWithoutDetail, used)
	h.detailBytes = 0
	for _, b := range h.blocks[:max(len(h.blocks)-1, 0)] {
		h.detailBytes += b.detailSize()
	}
}

// grow adds a block, packs an earlier one, and forgets the oldest if the history is full.
func (h *History) grow() {
	fresh := &block{page: new(page)}
	if n := len(h.blocks); n > 0 {
		last := &h.blocks[n-1].detail
		h.detailBytes += last.size()
		// Each snapshot adds an event for every setting. Leave room for one more snapshot than the previous block had.
		const spareEvents = 64
		fresh.detail = batch{
			ends:     make([]batchEnd, 0, blockFrames),
			watches:  make([]Watch, 0, len(last.watches)),
			zones:    make([]Zone, 0, len(last.zones)),
			events:   make([]Event, 0, len(last.events)+spareEvents),
			memories: make([]Memory, 0, len(last.memories)),
		}
	}
	for h.detailBytes > historyDetail && h.blocksWithoutDetail < len(h.blocks) {
		h.detailBytes -= h.blocks[h.blocksWithoutDetail].detailSize()
		h.blocks[h.blocksWithoutDetail].dropDetail()
		h.blocksWithoutDetail++
	}
	if h.end-h.first-blockFrames >= cmp.Or(h.limit, HistoryFrames) {
		h.forgetOldest()
	}
	if n := len(h.blocks); n >= openBlocks {
		h.blocks[n-openBlocks].pack()
	}
	h.blocks = append(h.blocks, fresh)
}

func (h *History) forgetOldest() {
	h.detailBytes -= h.blocks[0].detailSize()
	h.blocks[0] = nil
	h.blocks = h.blocks[1:]
	h.first += blockFrames
	h.blocksWithoutDetail = max(h.blocksWithoutDetail-1, 0)
}

// writeSummaries writes the summary of every tree node whose last frame is at position.
func (h *History) writeSummaries(position int64) {
	b, i := h.locate(position)
	if i%leafFrames != leafFrames-1 {
		return
	}
	node := blockLeaves + i/leafFrames
	b.tree[node] = summarise(&b.frames[i-leafFrames+1], position-leafFrames+1)
	for back := leafFrames - 2; back >= 0; back-- {
		s := summarise(&b.frames[i-back], position-int64(back))
		b.tree[node].merge(&s)
	}
	for ; node > 1 && node%2 == 1; node /= 2 {
		b.tree[node/2] = b.tree[node-1]
		b.tree[node/2].merge(&b.tree[node])
	}
}

// Summary summarises the frames at positions [from, to). The range must be within Bounds, and not empty.
// It is quickest when the range's length is a power of two, and from is a multiple of that length.
func (h *History) Summary(from, to int64) Summary {
	var sum Summary
	for at := from; at < to; {
		b, i := h.locate(at)
		size := 1
		if room := min(to, h.end-1) - at; room >= leafFrames && i%leafFrames == 0 {
			// Take the largest node that starts here and fits.
			largestHere := bits.TrailingZeros(uint(i | blockFrames))
			largestFitting := bits.Len64(uint64(room)) - 1
			size = 1 << min(largestHere, largestFitting)
		}
		var part Summary
		if size == 1 {
			part = summarise(b.frame(i, new(Frame)), at)
		} else {
			part = b.node((blockFrames + i) / size)
		}
		if at == from {
			sum = part
		} else {
			sum.merge(&part)
		}
		at += int64(size)
	}
	return sum
}

// Times returns the times of the frames at positions [from, to), in the form that [Loop.PlayFrames] takes.
func (h *History) Times(from, to int64) []time.Duration {
	times := make([]time.Duration, 0, to-from)
	var now time.Duration
	for at := from; at < to; at++ {
		now += h.Frame(at).Interval
		times = append(times, now)
	}
	return times
}
