package probe

import (
	"math"
	"regexp"
)

// A probe's tracker finds the drawn numbers that move, such as a sprite's x. Pages have a tracker in JavaScript, and
// programs have a tracker in Go. Both follow these rules, and both are tested on the cases in testdata/tracker.json.
//
//  1. A block holds the numbers passed to one kind of draw call during a frame, in call order. A series is the value at
//     one index of one block, over time. A negative index counts from the end, so -1 is the last number.
//  2. A series has no value while its block is too short to have that index. It also has no value while its magnitude
//     is 10,000,000 or more, because such a number is a packed colour or an index.
//  3. A frame that clears the screen empties the blocks that it does not draw. Every frame of a program counts as
//     clearing the screen. A block of state, such as a uniform or an element's style, keeps its numbers until they are
//     set again.
//  4. A search starts to track each number that has moved by over a millionth since its block was last drawn.
//  5. In one block, at most six series that move by the same amount are tracked, including those tracked already.
//  6. Games draw the background first and the player last. So a search starts with the last block. Within a block, it
//     alternates between the two ends, starting with the last number.
//  7. If a block has more moving numbers than there is room for, the search picks them evenly spaced, from the last.
//  8. In a modelled run, a block whose length has ever changed is also searched with negative indexes, which get the
//     same amount of room again. An object drawn after a list of bullets has a stable index only when counted from the
//     end.
//
// Numbers that a search does not track still appear in a run's snapshots.

// SeriesID identifies one drawn number, such as a sprite's x, by its block and index. It is the same in every run.
type SeriesID struct {
	Key   string `json:"key"`
	Index int    `json:"index"`
}

// numberInKey matches the parts of a page's key that a patch can change: the hash of the drawing code, and the serial
// numbers of elements, shaders and buffers.
var numberInKey = regexp.MustCompile(`\d+`)

// KeyAcrossPatches returns a form of a block's key that stays the same when the game's code is patched. Several blocks
// may have the same result.
func KeyAcrossPatches(key string) string { return numberInKey.ReplaceAllString(key, "") }

// Series has the value of one drawn number at each refresh. The value is NaN when the number was not drawn.
type Series struct {
	SeriesID
	Name   string // This is the name of the drawn object, if it has one.
	Site   Site   // This is the code that drew it.
	Values []float64
}

// Snapshot holds every number drawn at one moment, indexed by block key.
type Snapshot map[string][]float32

// largestValue is the magnitude from which a number is taken for a packed colour or an index, and not a position.
const largestValue = 1e7

// ValueAt returns the number at an index of a block. A negative index counts from the end. The result is NaN if the
// index is out of range, or if the number is too large to be a position.
func ValueAt(block []float32, index int) float64 {
	if index < 0 {
		index += len(block)
	}
	if index < 0 || index >= len(block) || !(math.Abs(float64(block[index])) < largestValue) {
		return math.NaN()
	}
	return float64(block[index])
}
