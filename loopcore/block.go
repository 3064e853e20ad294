package loopcore

import (
	"github.com/loopscope/loopscope/loopcore/packed"
)

// block is a run of consecutive frames in a History. It is "open" while it may still change. It is then
// packed, which takes about a quarter of the memory.
type block struct {
	// These two fields hold an open block's data. In a packed block, page is nil.
	*page
	detail batch

	packedFrames, packedTree packed.Table
	packedDetail             packedBatch
}

// page holds an open block's frames. It contains no pointers, so the garbage collector never scans it.
type page struct {
	frames [blockFrames]Frame
	// tree is a binary tree of summaries, stored as in a binary heap. Node 1 summarises the whole block,
	// and each leaf summarises leafFrames frames. A node is written when the frame after its last frame
	// arrives, because only then is the last frame's idle time known.
	tree [2 * blockLeaves]Summary
}

func (b *block) isPacked() bool { return b.page == nil }

// clone copies the block. The copy shares the packed tables, which is safe because they are never modified.
func (b *block) clone() *block {
	clone := *b
	if !b.isPacked() {
		clone.page = new(*b.page)
		clone.detail = b.detail.clone()
	}
	return &clone
}

// frame returns frame i of the block. If the block is packed, it unpacks the frame into room and returns room.
func (b *block) frame(i int, room *Frame) *Frame {
	if !b.isPacked() {
		return &b.frames[i]
	}
	var row frameRow
	b.packedFrames.Read(i, row[:])
	*room = row.frame()
	return room
}

func (b *block) node(number int) Summary {
	if !b.isPacked() {
		return b.tree[number]
	}
	var row summaryRow
	b.packedTree.Read(number-firstNode, row[:])
	return row.summary()
}

// firstNode is the root of the tree. Node 0 is unused. It is not packed, because its zeros would make the table larger.
const firstNode = 1

// report returns frame i, with its zones, watches and events if they have not been dropped.
func (b *block) report(i int) Report {
	r := Report{Frame: *b.frame(i, new(Frame))}
	switch {
	case i < len(b.detail.ends):
		b.detail.fill(&r, i)
	case i < b.packedDetail.ends.Len():
		b.packedDetail.fill(&r, i)
	}
	return r
}

// detailSize returns the unpacked size of the block's details, even if the block is packed. So the number
// of frames that keep their details does not depend on how well they compress.
func (b *block) detailSize() int { return b.detail.size() + b.packedDetail.unpackedSize }

func (b *block) dropDetail() {
	b.detail = batch{}
	b.packedDetail = packedBatch{}
}

// pack compresses the block, which must be full.
func (b *block) pack() {
	if b.isPacked() {
		return
	}
	values := make([]int64, 0, blockFrames*len(frameRow{}))
	for i := range b.frames {
		row := rowOfFrame(&b.frames[i])
		values = append(values, row[:]...)
	}
	b.packedFrames = packed.Pack(values, len(frameRow{}))
	b.packedTree = packEach(b.tree[firstNode:], len(summaryRow{}), appendSummary)
	b.packedDetail = packBatch(&b.detail)
	b.page = nil
	b.detail = batch{}
}

// open unpacks the block, so that it can change again after a rewind into it.
func (b *block) open() {
	if !b.isPacked() {
		return
	}
	opened := block{page: new(page)}
	for number := firstNode; number < len(opened.tree); number++ {
		opened.tree[number] = b.node(number)
	}
	for i := range blockFrames {
		r := b.report(i)
		opened.frames[i] = r.Frame
		if i < b.packedDetail.ends.Len() {
			opened.detail.add(&r)
		}
	}
	*b = opened
}
