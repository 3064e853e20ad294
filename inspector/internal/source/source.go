// Package source is what the window looks at: local lanes, an attached game, a
// recording or a capture. Each gives frames, a status and perhaps a canvas, and
// takes commands. One goroutine, the window's, uses a source and its lanes.
package source

import (
	"sort"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

// Source is something with frames to show. None of its methods waits for a game.
type Source interface {
	Lanes() []*Lane
	// Poll brings the lanes up to date.
	Poll()
	Can() Abilities
	// Describe says where the time comes from.
	Describe() string
	// Send gives a command. Stepping follows the lane, and the others catch up.
	Send(lane int, c loopcore.Command)
	// Visit shows the game as it was in one of a lane's frames, if it can.
	Visit(lane int, position int64)
	// Configure gives each lane all of its settings. What a game has changed
	// itself stays, unless its key is in chosen.
	Configure(specs []lanes.Spec, chosen loopcore.Patch)
	SetView(View)
	Close()
}

// changes returns what of want is new since the last time, or was just chosen.
func changes(last, want, chosen loopcore.Patch) loopcore.Patch {
	patch := loopcore.Patch{}
	for key, text := range want {
		if _, again := chosen[key]; again || text != last[key] {
			patch[key] = text
		}
	}
	return patch
}

// Abilities says which controls work. Each is "" if it does, or else why not.
type Abilities struct {
	Settings, Stepping, Lines, Rewind, Restart, Lanes, Breakpoints, Playback string
}

// View is how the window shows a source. It changes no result.
type View struct {
	Width, Height float64 // of one lane's canvas
	Speed         float64 // of playback, for any clock but the live one
}

// Lane is one run, as of the last Poll.
type Lane struct {
	Title    string
	History  loopcore.History
	Meter    Meter
	Since    int64 // the position of the last frame that changed a setting or began a run
	Status   loopcore.Status
	Canvas   *loopcore.Canvas // nil if the game draws elsewhere
	About    string           // what to say in its place
	Pictures int64            // canvases that reached the window
	Panic    string           // the message and stack, if the game panicked
	Hung     time.Duration    // for how long the game has been stuck, once that is long

	cursor *int64 // the position on view, for a file
}

func (l *Lane) add(r *loopcore.Report) {
	l.History.Append(r)
	l.Meter.add(r)
	if r.Flags&(loopcore.Changed|loopcore.Restarted|loopcore.Rewound) != 0 {
		_, end := l.History.Bounds()
		l.Since = end - 1
	}
}

// Budgeted returns the settings that give a frame its budget: none, for a
// capture or a game with its own loop.
func (l *Lane) Budgeted() (s loopcore.Settings) {
	if l.Status.OwnLoop {
		return s
	}
	return l.Status.Settings
}

// Now returns the position of the last frame that the loop has finished. After
// a rewind, that is not the newest.
func (l *Lane) Now() (position int64, ok bool) {
	first, end := l.History.Bounds()
	if l.cursor != nil {
		return *l.cursor, true
	}
	// A step from the past gives up the future, which stays in the history
	// until a frame is finished.
	if stepping := l.Status.CanRewind && l.Status.Paused; !l.Status.Rewound && !stepping {
		return end - 1, end > first
	}
	index := l.Status.Frame.Index
	if l.Status.Phase != loopcore.PhaseMeasure {
		index--
	}
	after := sort.Search(int(end-first), func(i int) bool { return l.History.Frame(first+int64(i)).Index > index })
	return first + int64(after) - 1, after > 0
}
