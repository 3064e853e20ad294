package source

import (
	"slices"
	"sort"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

// hungAfter is how long a game may be stuck before it is reported as hung. Loading a level seldom takes longer, and by
// then the user wants to know what is happening.
const hungAfter = 2 * time.Second

// Lane is the state of one running loop or file, at the last Poll.
type Lane struct {
	Title   string
	History loopcore.History
	Status  loopcore.Status
	// Since is the position of the last frame that changed a setting or began a run.
	Since int64
	// SinceCheck is set if Since is instead the first frame after a check.
	SinceCheck bool

	Canvas   *loopcore.Canvas // It is nil if the game draws elsewhere.
	Pictures int64            // It counts the canvases that reached the window.
	// Bands is what a modelled display shows, which is older than Canvas. It is nil if the display is not modelled, and
	// while paused.
	Bands []lanes.Band

	Panic string // If the game panicked, this has the message and the stack.
	Hang  Hang

	// Output has the last lines that a game which we started has printed, logged or thrown, made safe to display.
	// OutputLines counts all its lines so far.
	Output      []string
	OutputLines int64

	runStart      int64 // This is the position of the present run's first frame.
	meter         meter
	track         *motion.Track // It is nil unless the game reports what it draws.
	newestPicture []byte        // It may not be attached to a frame yet.
	isReplaying   bool          // A page is replaying, so newestPicture does not show the lane's current frame.
	// knownKeys lists the settings that the game has reported. nil means all settings, or none for a game with its own
	// loop.
	knownKeys []string
	cursor    *int64 // For a file, this is the position of the frame being shown.
}

// Hang says whether a game has been stuck for longer than hungAfter, with a message for the user.
type Hang struct {
	Stuck bool
	Text  string
}

func (l *Lane) add(r *loopcore.Report) {
	l.History.Append(r)
	l.meter.add(r)
	_, end := l.History.Bounds()
	if r.Flags&loopcore.Restarted != 0 {
		l.runStart = end - 1
	}
	if r.Flags&(loopcore.Changed|loopcore.Restarted|loopcore.Rewound) != 0 {
		l.Since = end - 1
		l.SinceCheck = false
	}
}

// IsInPresentRun reports whether the history has a frame at position, and the frame is from the current run.
func (l *Lane) IsInPresentRun(position int64) bool {
	first, end := l.History.Bounds()
	return position >= max(first, l.runStart) && position < end
}

// Knows reports whether the status has the game's real value for a key.
func (l *Lane) Knows(key string) bool {
	switch {
	case lanes.IsParam(key):
		return true
	case l.knownKeys == nil:
		return !l.Status.OwnLoop
	}
	return slices.Contains(l.knownKeys, key)
}

// Budgeted returns the settings from which the frame budget is computed. They are empty for a capture, and for a game
// with its own loop.
func (l *Lane) Budgeted() loopcore.Settings {
	if l.Status.OwnLoop {
		return loopcore.Settings{}
	}
	return l.Status.Settings
}

// Now returns the position of the last frame that the loop has finished. After
// a rewind, that is not the newest.
func (l *Lane) Now() (position int64, ok bool) {
	if l.cursor != nil {
		return *l.cursor, true
	}
	first, end := l.History.Bounds()
	// Stepping after a rewind discards the later frames. But they stay in the history until the next frame is finished,
	// so the newest frame may not be the current frame.
	mayBeInThePast := l.Status.Rewound || l.Status.CanRewind && l.Status.Paused
	if !mayBeInThePast {
		return end - 1, end > first
	}
	first = max(first, l.runStart)
	index := l.Status.Frame.Index
	if l.Status.Phase != loopcore.PhaseMeasure {
		index--
	}
	after := sort.Search(int(end-first), func(i int) bool { return l.History.Frame(first+int64(i)).Index > index })
	return first + int64(after) - 1, after > 0
}
