package loopcore

import (
	"math"
	"time"

	"github.com/loopscope/loopscope/internal/packed"
)

// block is some frames in a row of a History. It is open while it may change,
// and is then packed into about a quarter of the memory.
type block struct {
	// tree is a binary heap: node 1 sums up the block, and each leaf a few
	// frames. A node is written once the frame after its last has arrived.
	tree *[2 * blockLeaves]Summary

	// These hold an open block. The frames are nil in a packed one.
	frames *[blockFrames]Frame
	detail batch

	packedFrames packed.Table
	packedDetail packedBatch
}

func (b *block) isPacked() bool { return b.frames == nil }

func (b *block) frame(i int) Frame {
	if !b.isPacked() {
		return b.frames[i]
	}
	var row frameRow
	b.packedFrames.Read(i, row[:])
	return row.frame()
}

// report has as much of the frame's detail as is still kept.
func (b *block) report(i int) Report {
	r := Report{Frame: b.frame(i)}
	switch {
	case i < len(b.detail.ends):
		b.detail.fill(&r, i)
	case i < b.packedDetail.ends.Len():
		b.packedDetail.fill(&r, i)
	}
	return r
}

// detailSize is the same whether the block is packed or not, so that how far
// back the detail reaches does not depend on how well it packs.
func (b *block) detailSize() int { return b.detail.size() + b.packedDetail.unpackedSize }

func (b *block) dropDetail() {
	b.detail = batch{}
	b.packedDetail = packedBatch{}
}

// pack needs a full block.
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
	b.packedDetail = packBatch(&b.detail)
	b.frames = nil
	b.detail = batch{}
}

// open lets the block change again, after a rewind has led into it.
func (b *block) open() {
	if !b.isPacked() {
		return
	}
	opened := block{tree: b.tree, frames: new([blockFrames]Frame)}
	for i := range blockFrames {
		r := b.report(i)
		opened.frames[i] = r.Frame
		if i < b.packedDetail.ends.Len() {
			opened.detail.add(&r)
		}
	}
	*b = opened
}

// frameRow has every field of a Frame, in order.
type frameRow [20]int64

func bitsOf(value float64) int64 { return int64(math.Float64bits(value)) }

func floatOf(bits int64) float64 { return math.Float64frombits(uint64(bits)) }

func rowOfFrame(f *Frame) frameRow {
	return frameRow{
		0:  f.Index,
		1:  f.Tick,
		2:  int64(f.Time),
		3:  int64(f.Interval),
		4:  int64(f.Display - f.Time), // The two are often the same, and a constant takes no room.
		5:  int64(f.Game),
		6:  int64(f.Shown),
		7:  int64(f.Held),
		8:  int64(f.Dropped),
		9:  int64(f.Judder),
		10: int64(f.Update),
		11: int64(f.Render),
		12: int64(f.Idle),
		13: bitsOf(f.Alpha),
		14: bitsOf(f.FPS),
		15: bitsOf(f.Step),
		16: bitsOf(f.Slow),
		17: int64(f.Updates),
		18: int64(f.Flags),
		19: f.Missed,
	}
}

func (row *frameRow) frame() Frame {
	return Frame{
		Index:    row[0],
		Tick:     row[1],
		Time:     time.Duration(row[2]),
		Interval: time.Duration(row[3]),
		Display:  time.Duration(row[2] + row[4]),
		Game:     time.Duration(row[5]),
		Shown:    time.Duration(row[6]),
		Held:     time.Duration(row[7]),
		Dropped:  time.Duration(row[8]),
		Judder:   time.Duration(row[9]),
		Update:   time.Duration(row[10]),
		Render:   time.Duration(row[11]),
		Idle:     time.Duration(row[12]),
		Alpha:    floatOf(row[13]),
		FPS:      floatOf(row[14]),
		Step:     floatOf(row[15]),
		Slow:     floatOf(row[16]),
		Updates:  int32(row[17]),
		Flags:    Flags(row[18]),
		Missed:   row[19],
	}
}
