package motion

import (
	"maps"
	"math"
	"slices"
	"time"
)

const (
	// trackSpan keeps the last minute with room to spare.
	trackSpan = 2 * time.Minute
	// mostTrackFrames is over a minute at 1000 fps, and takes at most about 70 MB.
	mostTrackFrames = 1 << 16
	// mostNames allows for a new thing in every frame of a minute.
	mostNames = 4096
)

// Track keeps the numbers that a game's recent frames drew. Frames are identified by their position in the game's
// history. The zero value is an empty Track.
type Track struct {
	first  int64 // This is the position of the oldest frame.
	frames []trackedFrame
	span   time.Duration

	names     map[int64]string
	lastNames []string // These are the names from the previous call of Combs.
}

// Drawing is one frame, as a Track takes it.
type Drawing struct {
	Sample   Sample
	Interval time.Duration
	Slow     float64
	// StartsRun is set for a game's first frame, and AfterGap for one that does not follow the last.
	StartsRun, AfterGap bool
	// Names has the names that have come since the last frame.
	Names map[int64]string
}

type trackedFrame struct {
	ids      []int64
	values   []float64
	interval time.Duration // This is in the game's time, which slow motion does not stretch.
	isFirst  bool          // It does not directly follow the previous frame.
	names    map[int64]string
}

// Add stores a frame at a position. Any frames at that position or later are discarded first.
func (t *Track) Add(position int64, d Drawing) {
	t.cutAt(position)
	t.takeNames(d)
	f := trackedFrame{interval: d.Interval, isFirst: d.StartsRun || d.AfterGap, names: t.names}
	if d.Slow > 0 {
		f.interval = time.Duration(float64(d.Interval) / d.Slow)
	}
	// Copy the slices, so that the unused rest of their arrays can be freed.
	f.values = slices.Clone(d.Sample.Values)
	if last := len(t.frames) - 1; last >= 0 && slices.Equal(t.frames[last].ids, d.Sample.IDs) {
		f.ids = t.frames[last].ids
	} else {
		f.ids = slices.Clone(d.Sample.IDs)
	}
	t.frames = append(t.frames, f)
	t.span += f.interval
	for len(t.frames) > mostTrackFrames || len(t.frames) > combFrames && t.span-t.frames[0].interval > trackSpan {
		t.span -= t.frames[0].interval
		t.frames[0] = trackedFrame{}
		t.frames = t.frames[1:]
		t.first++
	}
}

// cutAt discards the frames from a position on, so that the next frame is added there. If the position is outside the
// kept range, it discards all frames.
func (t *Track) cutAt(position int64) {
	kept := position - t.first
	if kept < 0 || kept > int64(len(t.frames)) {
		kept = 0
		t.first = position
	}
	for _, f := range t.frames[kept:] {
		t.span -= f.interval
	}
	t.frames = t.frames[:kept]
}

// takeNames adds a frame's new names. To drop old names it starts a new map, because older frames still use the old
// map.
func (t *Track) takeNames(d Drawing) {
	switch {
	case d.StartsRun || t.names == nil:
		t.names = map[int64]string{}
	case len(t.names) > mostNames:
		inUse := map[int64]string{}
		for _, id := range d.Sample.IDs {
			inUse[id] = t.names[id]
		}
		t.names = inUse
	}
	maps.Copy(t.names, d.Names)
}

// Combs describes the frames that end at a position. It returns nil if they are
// not kept, or if nothing moves in them.
func (t *Track) Combs(position int64) []Comb {
	frames := t.framesUpTo(position)
	if len(frames) <= leastMoves {
		return nil
	}
	var intervals []float64
	for _, f := range frames[1:] {
		intervals = append(intervals, f.interval.Seconds())
	}
	last := frames[len(frames)-1]
	var paths []path
	for _, id := range slices.Compact(slices.Sorted(slices.Values(last.ids))) {
		if p, moves := newPath(valuesOf(frames, id), intervals); moves {
			p.name = last.names[id]
			paths = append(paths, p)
		}
	}
	combs := combsOf(paths, t.lastNames)
	t.lastNames = t.lastNames[:0]
	for _, comb := range combs {
		t.lastNames = append(t.lastNames, comb.Name)
	}
	return combs
}

func (t *Track) framesUpTo(position int64) []trackedFrame {
	if position < t.first || position >= t.first+int64(len(t.frames)) {
		return nil
	}
	end := int(position-t.first) + 1
	from := end - 1
	for from > 0 && end-from < combFrames && !t.frames[from].isFirst {
		from--
	}
	return t.frames[from:end]
}

func valuesOf(frames []trackedFrame, id int64) []float64 {
	values := make([]float64, len(frames))
	for i, f := range frames {
		values[i] = math.NaN()
		if place := slices.Index(f.ids, id); place >= 0 {
			values[i] = f.values[place]
		}
	}
	return values
}
