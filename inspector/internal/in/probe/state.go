package probe

import (
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
)

// An alternating run has blocks of BlockFrames frames, on the reference display and at AlternateRate in turn.
// A block must outlast an engine's smoothing of its dt, which in Phaser is over 10 frames.
const (
	BlockFrames   = 16
	AlternateRate = 240
)

// StatePlan has a run watch the game's state. From a time after the page has loaded, the run is on the
// plan's display, and so is its input. Each input comes at the very moment at which a 60 Hz run gets it.
type StatePlan struct {
	From time.Duration
	// Alternates is set for an alternating run.
	Alternates bool
	// Exaggerated has the IDs of terms that are to act many times as strongly as they do.
	Exaggerated []int
	// IsSurvey is set if only the Activity is wanted. Nothing is then watched, and an engine's files get no hooks.
	IsSurvey bool
	// WantsOffers has the page searched for things to click. No input can then take it to another site.
	WantsOffers bool
}

// State is what a game's own variables did.
type State struct {
	Frames []Frame
	Tracks []Track
	// Unwatched has a sentence for each part of the game's code that has no hooks.
	Unwatched []string
}

// Frame is one refresh, with the timers and the input before it.
type Frame struct {
	// Time is in seconds from the page's loading, and Length from the last refresh.
	Time   float64 `json:"time"`
	Length float64 `json:"length"`
	// Scene is a hash of all that was drawn in it, but for the numbers in texts.
	Scene      uint32 `json:"scene"`
	MouseMoved bool   `json:"mouseMoved"`
}

// Track is one site, as reached through one chain of the author's calls.
type Track struct {
	Site *code.Site
	// Calls led to it, from the outermost.
	Calls []*code.Site
	// Origin has the author's calls that asked for the frame or the timer in which it last ran. In an engine's loop, they are those that started that.
	Origin []*code.Site

	// Runs has how often it ran in each frame, and Total the sum of its amounts there. A scale's amount is
	// |ln k| and a lerp's |ln (1 - k)|, so that each doubles with the frame's time when the code is right.
	// A chance's is that of its rarer side, a gate's is 1 when it holds, and a clock's is its value.
	Runs, Total []float32
	// Before and After are the state that its first run in a frame changed. After is a chance's probability, and a call's result.
	Before, After []float32
	// Carried counts the frames in which it built on its own result from an earlier frame.
	Carried int
	// IsWhole is set if every amount was a whole number.
	IsWhole bool

	// These are for a call. Vector is the kind of its last argument, or is empty if that is no number and no vector.
	Draws  bool
	Vector code.Vector
}

// Text is one number in a text on the screen.
type Text struct {
	// Label is the text with "#" for each number, after its element's id. Key tells those with one label apart.
	Key   string `json:"key"`
	Label string `json:"label"`
	// Times has each moment at which it changed, in seconds, and Values what it became.
	Times  []float64 `json:"times"`
	Values []float64 `json:"values"`
}

// TextOf returns a text with no values, if the run never changes it.
func (t *Trace) TextOf(key string) Text {
	for _, text := range t.Texts {
		if text.Key == key {
			return text
		}
	}
	return Text{}
}

// At returns what was shown at a time.
func (t Text) At(time float64) (value float64, ok bool) {
	for i := range min(len(t.Times), len(t.Values)) {
		if t.Times[i] <= time {
			value = t.Values[i]
			ok = true
		}
	}
	return value, ok
}
