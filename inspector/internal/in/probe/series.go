package probe

import (
	"math"
	"regexp"
)

// A probe's tracker finds the drawn numbers that move. There is one in JavaScript for
// pages, and one in Go for programs. Both keep this contract, and both are tested on
// the vectors in testdata/tracker.json.
//
//  1. A block holds the numbers of one kind of call, in the order of a frame's calls.
//     A series is one index in one block. An index below 0 counts from the end, where -1 is the last.
//  2. A series has no value while its block is too short for it, or while its number
//     is 10,000,000 or more in size. Such a number is a packed colour or an index.
//  3. A frame that wipes the picture empties the blocks that it does not draw. Every
//     frame of a program does that. A block of state, such as a uniform or an element's
//     style, keeps its numbers until they are set again.
//  4. A search tracks the numbers that have moved by over a millionth since their block
//     was last drawn.
//  5. In one block, at most six series make the same move, counting those that are tracked.
//  6. The background is drawn first and the player last. So a search takes the last block
//     first, and in a block it takes the last number and the first in turn.
//  7. If there is no room for all of a block's numbers, they are taken evenly, from the last.
//  8. In a modelled run, a block whose length has ever changed is also searched from its end,
//     with as much room again. What is drawn after a list of bullets keeps its place only so.
//
// What a search leaves out is still in a run's snapshots.

// SeriesID names the same drawn number in every run.
type SeriesID struct {
	Key   string `json:"key"`
	Index int    `json:"index"`
}

// A page's keys have a hash of the code that draws, and the serial numbers of its elements, shaders and buffers.
var numberInKey = regexp.MustCompile(`\d+`)

// KeyAcrossPatches is the same for a block before and after the game's code is patched. Several blocks may share one.
func KeyAcrossPatches(key string) string { return numberInKey.ReplaceAllString(key, "") }

// Series is one drawn number at each refresh. It is NaN where it was not drawn.
type Series struct {
	SeriesID
	Name   string // It names the thing that was drawn, if anything does.
	Site   Site   // It was drawn here.
	Values []float64
}

// Snapshot is every number on view at one moment, by the key of its block.
type Snapshot map[string][]float32

// largestValue is the size from which a number is no position.
const largestValue = 1e7

// ValueAt is the value of the series at an index of a block. It is NaN if there is none.
func ValueAt(block []float32, index int) float64 {
	if index < 0 {
		index += len(block)
	}
	if index < 0 || index >= len(block) || !(math.Abs(float64(block[index])) < largestValue) {
		return math.NaN()
	}
	return float64(block[index])
}
