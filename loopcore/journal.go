package loopcore

import (
	"slices"
	"sort"
	"time"
	"unsafe"

	"github.com/loopscope/loopscope/loopcore/timestep"
)

// journal records a loop's past, for rewinding. Every few hundred frames, it saves the loop, the algorithm
// and the game as a checkpoint. Between checkpoints it records everything that comes from outside: each
// chance to draw, each setting change and each input. To go back to a moment, the loop restores the
// checkpoint before that moment, and replays the record. So a rewind costs the same however long the past
// is.
//
// After a seek, the later frames stay in the journal, so that another seek can go forwards. They are
// discarded when the loop next runs or is changed.
type journal struct {
	budget     int
	closedSize int // The size in bytes of all segments except the last.
	segments   []*segment
	newest     time.Duration // This is the latest display time in the journal.

	rewound   bool
	cursor    cursor
	futureEnd int64 // The value of phasesRun before the rewind. A replay cannot go past it.
}

// cursor is the replay's position: a segment, and how many of its chances and changes have been replayed.
type cursor struct{ segment, chances, changes int }

// segment is a checkpoint, with the chances and changes recorded until the next checkpoint.
type segment struct {
	state     state
	algorithm timestep.Algorithm
	game      []byte
	params    []Param
	watches   []Watch
	chances   chanceList
	changes   []change
}

// change is a setting change, parameter change or input. afterPhases is the value of phasesRun when it arrived.
type change struct {
	afterPhases int64
	settings    *Settings
	events      []Event
}

// An algorithm and a change hold pointers, so their sizes are generous estimates.
const (
	algorithmBytes = 512
	changeBytes    = 256
)

// size returns the bytes that the segment counts against the budget. It uses the unpacked size, even after packing.
func (s *segment) size() int {
	size := int(unsafe.Sizeof(*s)) + algorithmBytes + cap(s.game)
	size += cap(s.watches) * int(unsafe.Sizeof(Watch{}))
	size += len(s.params) * int(unsafe.Sizeof(Param{}))
	size += s.chances.room() * int(unsafe.Sizeof(chance{}))
	return size + len(s.changes)*changeBytes
}

func (j *journal) lastSegment() *segment { return j.segments[len(j.segments)-1] }

// reach returns the display times between which the loop can seek.
func (j *journal) reach() (oldest, newest time.Duration) {
	if len(j.segments) > 0 {
		oldest = j.segments[0].state.last.Display
	}
	return oldest, j.newest
}

func (j *journal) noteChance(c chance) {
	s := j.lastSegment()
	s.chances.open = append(s.chances.open, c)
	j.newest = c.display
}

func (j *journal) noteChange(c change) {
	s := j.lastSegment()
	s.changes = append(s.changes, c)
}

// add starts a segment, and forgets the oldest ones that are over the budget.
func (j *journal) add(s *segment) {
	if len(j.segments) > 0 {
		closed := j.lastSegment()
		s.chances.open = make([]chance, 0, closed.chances.count()+1)
		closed.chances.pack()
		j.closedSize += closed.size()
	}
	j.segments = append(j.segments, s)
	for len(j.segments) > 1 && j.closedSize+s.size() > j.budget {
		j.closedSize -= j.segments[0].size()
		j.segments[0] = nil
		j.segments = j.segments[1:]
	}
}

// discardFuture drops everything after the cursor. now is the display time at the cursor.
func (j *journal) discardFuture(now time.Duration) {
	for _, s := range j.segments[j.cursor.segment : len(j.segments)-1] {
		j.closedSize -= s.size()
	}
	j.segments = slices.Delete(j.segments, j.cursor.segment+1, len(j.segments))
	s := j.lastSegment()
	s.chances.keep(j.cursor.chances)
	s.changes = s.changes[:j.cursor.changes]
	j.rewound = false
	j.newest = now
}

// segmentAtTime finds the last checkpoint at or before a display time.
func (j *journal) segmentAtTime(t time.Duration) (index int, found bool) {
	after := sort.Search(len(j.segments), func(i int) bool { return j.segments[i].state.last.Display > t })
	return after - 1, after > 0
}

// segmentAtTick finds the segment in which a tick was first reached.
func (j *journal) segmentAtTick(tick int64) (index int, found bool) {
	after := sort.Search(len(j.segments), func(i int) bool { return j.segments[i].state.frame.Tick >= tick })
	return max(after-1, 0), tick >= j.segments[0].state.frame.Tick
}

// rewindTo puts the cursor at the start of a segment.
func (j *journal) rewindTo(index int, phasesRun int64) {
	if !j.rewound {
		j.futureEnd = phasesRun
	}
	j.rewound = true
	j.cursor = cursor{segment: index}
}

// readChange returns the next recorded change, if that change arrived when exactly phasesRun phases had run.
func (j *journal) readChange(phasesRun int64) (change, bool) {
	unread := j.segments[j.cursor.segment].changes[j.cursor.changes:]
	if len(unread) == 0 || unread[0].afterPhases != phasesRun {
		return change{}, false
	}
	j.cursor.changes++
	return unread[0], true
}

func (j *journal) readChance() chance {
	j.cursor.chances++
	return j.segments[j.cursor.segment].chances.at(j.cursor.chances - 1)
}

// hasChanceBy reports whether the segment has an unread chance at or before t.
func (j *journal) hasChanceBy(t time.Duration) bool {
	chances := &j.segments[j.cursor.segment].chances
	return j.cursor.chances < chances.count() && chances.at(j.cursor.chances).display <= t
}
