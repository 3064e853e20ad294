package probe

import (
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
)

// An alternating run switches between ReferenceRate and AlternateRate after every BlockFrames frames. BlockFrames must
// be longer than an engine's smoothing of delta time, which covers 10 frames in Phaser.
const (
	BlockFrames   = 16
	AlternateRate = 240
)

// StatePlan asks a run to record the game's own variables. The run switches to the plan's display at From, counted from
// page load. Each input arrives at exactly the time at which a 60 Hz run gets it.
type StatePlan struct {
	From time.Duration
	// Alternates makes this an alternating run; see BlockFrames.
	Alternates bool
	// Exaggerated lists the IDs of code.Site terms whose amounts the probe multiplies. That shows quickly whether a
	// line affects what is drawn.
	Exaggerated []int
	// IsSurvey is set if only the Activity is wanted. No variables are then recorded, and an engine's files get no
	// hooks.
	IsSurvey bool
	// WantsOffers makes the probe search the page for things to click. It also blocks navigation to other sites.
	WantsOffers bool
}

// State records how a game's own variables changed during a run.
type State struct {
	Frames []Frame
	Tracks []Track
	// Unwatched has a sentence for each part of the game's code that could not be instrumented.
	Unwatched []string
}

// Frame describes one refresh of a run. The timers and input events that ran before the refresh count as part of it.
type Frame struct {
	// Time counts from page load, and Length from the previous refresh. Both are in seconds.
	Time   float64 `json:"time"`
	Length float64 `json:"length"`
	// Scene is a hash of everything drawn in the frame, except the numbers in texts.
	Scene      uint32 `json:"scene"`
	MouseMoved bool   `json:"mouseMoved"`
}

// Track records what one hooked line did in each frame. A line reached through two call chains has two tracks.
type Track struct {
	Site *code.Site
	// Calls is the chain of the author's calls that led to Site, outermost first.
	Calls []*code.Site
	// Origin is the call chain that requested the animation frame or timer in which Site last ran. If an engine runs
	// the game loop, it is the chain that started the engine.
	Origin []*code.Site

	// Runs says how often the site ran in each frame. Total is the sum of the site's amounts in each frame. The amount
	// depends on the site's role:
	//   - For x *= k it is |ln k|, and for a lerp by k it is |ln (1 - k)|. In correct code, both double when the frame
	//     time doubles.
	//   - For a random test, it is the probability of the rarer outcome.
	//   - For a gate (a condition), it is 1 when the condition is true.
	//   - For a clock, it is the clock's value.
	Runs, Total []float32
	// Before and After hold the changed variable's value around the site's first run in each frame. For a random test,
	// After is the probability. For a call, After is the result.
	Before, After []float32
	// Carried counts the frames in which the site started from its own result of an earlier frame, as x += 1 does.
	Carried int
	// IsWhole is set if every amount was a whole number.
	IsWhole bool

	// These two fields are set only for a call. Vector is the type of the call's last argument. It is empty if that
	// argument is neither a number nor a vector.
	Draws  bool
	Vector code.Vector
}

// Text is the history of one number that a page shows as text, such as a score.
type Text struct {
	// Label is the element's id followed by the text, with "#" in place of each number. Key distinguishes numbers that
	// have the same Label.
	Key   string `json:"key"`
	Label string `json:"label"`
	// Times lists when the number changed, in seconds. Values lists the new value at each of those times.
	Times  []float64 `json:"times"`
	Values []float64 `json:"values"`
}

// TextOf returns the text with the given key. If the number never changed in this run, the result has no values.
func (t *Trace) TextOf(key string) Text {
	for _, text := range t.Texts {
		if text.Key == key {
			return text
		}
	}
	return Text{}
}

// At returns the number that was on the screen at a time. It returns false before the first recorded value.
func (t Text) At(time float64) (value float64, ok bool) {
	for i := range min(len(t.Times), len(t.Values)) {
		if t.Times[i] <= time {
			value = t.Values[i]
			ok = true
		}
	}
	return value, ok
}
