package native

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// This file has the tracker, which finds the drawn numbers that move. Each number in each kind of draw call is a
// series, such as the x of the third SDL_RenderCopy from one origin. A series is tracked once it changes. ../series.go
// states the rules.

const (
	// mostWithSameMove limits the series in a block that move by the same amount. A thousand tiles that scroll together
	// show no more than a few do, and would leave no room to track the player.
	mostWithSameMove = 6
	// A change below smallestMove is floating-point rounding, not motion.
	smallestMove = 1e-6
	// mostBlocks is the number of blocks at which untracked blocks are forgotten. One scene has far fewer.
	mostBlocks = 1 << 13

	// Engines pass the time to their shaders even when nothing moves, so a clock must not count as motion. A series
	// counts as a clock if it rises by 1 per second, within clockTolerance, over at least clockEvidence.
	clockTolerance = 0.15
	clockEvidence  = 100 * time.Millisecond
	// glUniformBuffer is GL_UNIFORM_BUFFER. The probe puts an upload's target in the upper 32 bits of the call's key.
	glUniformBuffer = 0x8A11
)

// block holds the numbers passed to one kind of draw call during a frame, in call order.
type block struct {
	key      string
	function string  // It is empty for numbers that were read from the picture.
	origin   *origin // It is also nil for numbers read from the picture.

	values, previous []float32
	calls            int
	lastDrawn        int64
	mayHoldClock     bool
	hasResized       bool
	isState          bool // The block keeps its numbers in frames that do not set them, as a uniform does.
	tracked          map[int]*series
}

// callKind identifies a block: calls to one function, from one origin, with one key such as a uniform's location.
type callKind struct {
	hook   uint32
	key    uint64
	origin *origin
}

type series struct {
	probe.SeriesID
	number     int64
	block      *block // It is nil until the game draws with it.
	value      float64
	lastChange time.Duration

	firstValue float64
	firstSeen  time.Duration
}

// limits bounds how many series are tracked, in all and in one block.
type limits struct {
	series, inBlock int
	fromEnd         bool // A block whose length changes is also searched from its end.
}

// tracker finds the drawn numbers of one process that move, and keeps their current values.
type tracker struct {
	limits   limits
	names    func(hook uint32) string
	origins  *originCache
	pictures pictureReader

	byKind map[callKind]*block
	byKey  map[string]*block
	drawn  []*block // These were drawn in the last frame.

	tracked    []*series
	lastNumber int64
	frames     int64
	now        time.Duration
}

func newTracker(origins *originCache, names func(uint32) string, l limits) *tracker {
	return &tracker{limits: l, names: names, origins: origins, byKind: map[callKind]*block{}, byKey: map[string]*block{}}
}

func (t *tracker) blockNamed(key string) *block {
	b := t.byKey[key]
	if b == nil {
		b = &block{key: key, tracked: map[int]*series{}}
		t.byKey[key] = b
	}
	return b
}

func (t *tracker) blockOf(c call) *block {
	kind := callKind{hook: c.hook, key: c.key, origin: t.origins.originOf(c)}
	if b := t.byKind[kind]; b != nil {
		return b
	}
	function := t.names(kind.hook)
	b := t.blockNamed(fmt.Sprintf("%s %x %s", function, kind.key, kind.origin.key))
	b.function = function
	b.origin = kind.origin
	isUniformUpload := strings.Contains(function, "Buffer") && kind.key>>32 == glUniformBuffer
	b.mayHoldClock = isUniformUpload || function == "glUniform1f" || function == "glUniform1fv" || function == "glUniform4fv"
	b.isState = strings.HasPrefix(function, "glUniform")
	t.byKind[kind] = b
	return b
}

// open prepares a block for one more call. At the block's first call in a frame, it moves the old values to previous.
func (t *tracker) open(b *block) {
	if b.lastDrawn != t.frames {
		b.previous, b.values = b.values, b.previous[:0]
		b.calls = 0
		b.lastDrawn = t.frames
		t.drawn = append(t.drawn, b)
	}
	b.calls++
}

// add takes the next frame, and brings each tracked series up to date.
func (t *tracker) add(f *frame, now time.Duration) {
	t.beginFrame(now)
	t.origins.beginFrame()
	if len(t.byKind) > mostBlocks {
		t.forgetUnusedBlocks()
	}
	for c := range f.eachCall() {
		b := t.blockOf(c)
		t.open(b)
		b.values = appendFloats(b.values, c.floats)
	}
	if t.pictures.read(f) {
		t.addNumbers(edgesKey, t.pictures.edges())
		t.addNumbers(brightnessKey, t.pictures.brightness())
	}
	t.endFrame()
}

func (t *tracker) beginFrame(now time.Duration) {
	t.frames++
	t.now = now
	t.drawn = t.drawn[:0]
}

func (t *tracker) endFrame() {
	for _, s := range t.tracked {
		t.update(s)
	}
}

// isOnView reports whether a block's numbers apply to the latest frame.
func (t *tracker) isOnView(b *block) bool { return b.isState || b.lastDrawn == t.frames }

// snapshot returns all the numbers of the latest frame's draw calls. It omits numbers read from the picture, because
// they give an object's position only while it moves.
func (t *tracker) snapshot() probe.Snapshot {
	all := probe.Snapshot{}
	for key, b := range t.byKey {
		if t.isOnView(b) && b.function != "" {
			all[key] = slices.Clone(b.values)
		}
	}
	return all
}

func (t *tracker) addNumbers(key string, values []float32) {
	b := t.blockNamed(key)
	t.open(b)
	b.values = append(b.values, values...)
}

func (t *tracker) forgetUnusedBlocks() {
	maps.DeleteFunc(t.byKind, func(_ callKind, b *block) bool { return len(b.tracked) == 0 })
	maps.DeleteFunc(t.byKey, func(_ string, b *block) bool { return len(b.tracked) == 0 })
}

func (t *tracker) update(s *series) {
	if s.block == nil && t.byKey[s.Key] != nil {
		s.block = t.byKey[s.Key]
		s.block.tracked[s.Index] = s
	}
	value := math.NaN()
	if s.block != nil && t.isOnView(s.block) {
		value = probe.ValueAt(s.block.values, s.Index)
	}
	if math.Abs(value-s.value) > 0 {
		s.lastChange = t.now
	}
	s.value = value
}

// track starts to follow a series, which need not have been drawn yet.
func (t *tracker) track(id probe.SeriesID) {
	t.lastNumber++
	s := &series{SeriesID: id, number: t.lastNumber, lastChange: t.now, firstSeen: t.now}
	t.update(s)
	s.firstValue = s.value
	t.tracked = append(t.tracked, s)
}

// search starts to track the numbers that changed in the latest frame, up to the tracker's limits.
func (t *tracker) search() {
	// The background is drawn first and the player last, so the search starts from the end.
	for _, b := range slices.Backward(t.drawn) {
		b.hasResized = b.hasResized || len(b.previous) > 0 && len(b.previous) != len(b.values)
		t.searchFrom(b, 0)
		if t.limits.fromEnd && b.hasResized {
			t.searchFrom(b, -b.commonLength())
		}
	}
}

// commonLength returns how many numbers the block had in both of its last two frames.
func (b *block) commonLength() int { return min(len(b.values), len(b.previous)) }

// searchFrom starts to track a block's moving numbers. first is the index to start at: 0, or negative to count from the
// end.
func (t *tracker) searchFrom(b *block, first int) {
	room := t.limits.inBlock
	for index := range b.tracked {
		if (index < 0) == (first < 0) {
			room--
		}
	}
	room = min(room, t.limits.series-len(t.tracked))
	if room <= 0 {
		return
	}
	places := b.changedPlaces(first)
	stride := (len(places) + room - 1) / room
	for i := 0; i < len(places); i += stride {
		t.track(probe.SeriesID{Key: b.key, Index: places[i]})
	}
}

// changedPlaces returns the indexes of the untracked numbers that have moved, highest first.
func (b *block) changedPlaces(first int) (places []int) {
	moves := map[float64]int{}
	var moving []int
	for i := first; i < first+b.commonLength(); i++ {
		size, moved := b.moveAt(i)
		if moved && b.tracked[i] != nil {
			moves[size]++
		} else if moved {
			moving = append(moving, i)
		}
	}
	for n := range moving {
		// Alternate between the two ends of the list, starting with the last.
		i := moving[n/2]
		if n%2 == 0 {
			i = moving[len(moving)-1-n/2]
		}
		if size, _ := b.moveAt(i); moves[size] < mostWithSameMove {
			moves[size]++
			places = append(places, i)
		}
	}
	slices.Sort(places)
	slices.Reverse(places)
	return places
}

// moveAt returns how far the number at index i moved since the previous frame. The size is a rounded value, only for
// comparing moves, so that float error does not make equal moves look different.
func (b *block) moveAt(i int) (size float64, moved bool) {
	move := probe.ValueAt(b.values, i) - probe.ValueAt(b.previous, i)
	moved = math.Abs(move) > smallestMove
	if math.Abs(move) < 0.1 {
		return math.Floor(move*1e5+0.5) + 0.5, moved
	}
	return math.Floor(move*100 + 0.5), moved
}

// dropStill stops tracking the series that have not changed for the given time, to make room for others.
func (t *tracker) dropStill(length time.Duration) {
	t.tracked = slices.DeleteFunc(t.tracked, func(s *series) bool {
		isStill := t.now-s.lastChange > length
		if isStill {
			delete(s.block.tracked, s.Index)
		}
		return isStill
	})
}

// seriesNames returns the name of the draw function for each series. It gives no source lines, because a live game must
// not wait while debug information is read.
func (t *tracker) seriesNames() map[int64]string {
	names := map[int64]string{}
	for _, s := range t.tracked {
		if s.block != nil && s.block.function != "" {
			names[s.number] = s.block.function
		}
	}
	return names
}

// mayBeClock reports whether a series may be a time value passed to a shader. It is true for any candidate until there
// is evidence against it.
func (t *tracker) mayBeClock(s *series) bool {
	if s.block == nil || !s.block.mayHoldClock {
		return false
	}
	elapsed := t.now - s.firstSeen
	return elapsed < clockEvidence || math.Abs((s.value-s.firstValue)/elapsed.Seconds()-1) <= clockTolerance
}

// changed reports whether the latest frame drew anything different from the previous frame. Clocks passed to shaders do
// not count.
func (t *tracker) changed() bool {
	if t.pictures.isFresh {
		return t.pictures.changed
	}
	for _, b := range t.drawn {
		if len(b.values) != len(b.previous) {
			return true
		}
		for i := range b.values {
			if _, moved := b.moveAt(i); moved && (b.tracked[i] == nil || !t.mayBeClock(b.tracked[i])) {
				return true
			}
		}
	}
	return false
}
