package probe

import (
	"slices"
	"time"
)

// Slot is the unit of time in which a run's activity is recorded. A run is cut into consecutive slots of this length.
const Slot = 250 * time.Millisecond

// SlotAt returns the index of the slot that contains a time. The time counts from when the game loaded.
func SlotAt(at time.Duration) int { return int(at / Slot) }

// Survey returns the plan for a 60 Hz run that records only which parts of the game ran (its Activity).
func Survey(script Script, until time.Duration) Plan {
	return Plan{Script: script, Start: until, Refresh: ReferenceRate, Follow: []SeriesID{}, State: &StatePlan{IsSurvey: true}}
}

// Activity records which parts of a page's code and drawing ran, in each Slot of a run.
type Activity struct {
	Parts []Part
	// Lines lists every line of the author's code that can change the game's state, whether it ran or not.
	Lines []PartID
	// Scenes has, for each slot, a hash of everything that was drawn.
	Scenes []uint32
	// Offers is nil unless the plan sets StatePlan.WantsOffers.
	Offers *Offers
}

// Liveliest finds the busiest stretch of the run that is the given number of slots long. It returns the slot at which
// that stretch starts, between first and last. Of stretches that are about equally busy, it picks the earliest.
func (a *Activity) Liveliest(first, last, slots int) int {
	// A score within 10% of the best counts as a tie. So small a difference is noise, such as one more bullet in the
	// air.
	const nearly = 0.9
	// A part that runs in this many frames of a slot belongs to the game loop, even at only ten updates a second.
	const leastFrames = 2
	scores := make([]float64, max(last-first+1, 1))
	for _, part := range a.Parts {
		for i := range scores {
			// Count only the parts that were already running before the stretch, so that the stretch does not span two
			// scenes.
			before := max(first+i-1, 0)
			for slot := first + i; slot < min(first+i+slots, len(part.Frames)); slot++ {
				if part.Frames[before] >= leastFrames && part.Frames[slot] >= leastFrames {
					scores[i] += part.Kind.Weight()
				}
			}
		}
	}
	enough := nearly * slices.Max(scores)
	return first + slices.IndexFunc(scores, func(score float64) bool { return score >= enough })
}

// PartKind says what a Part is.
type PartKind int

// The kinds of part.
const (
	// StateLine is a line of the author's code that changes the game's state. It counts as running only when the value
	// changes.
	StateLine PartKind = iota
	// CallLine is a line of the author's code that calls a function.
	CallLine
	// Drawing is one kind of draw call, or one DOM element. It counts as running when it shows something new.
	Drawing
)

// Weight says how strongly a part of this kind suggests real play. State lines weigh most, because a menu has many
// calls and drawings but changes little state.
func (k PartKind) Weight() float64 {
	if k == StateLine {
		return 1
	}
	return 0.25
}

// PartID identifies a part in every run, with or without a patch. Column is used for a line of minified code.
type PartID struct {
	Kind         PartKind
	Name         string // For a line of code, this is the name of its file.
	Line, Column int
}

// Part is a piece of a game that the probe can see running: a line of code or a drawing.
type Part struct {
	PartID
	// Frames says, for each slot, in how many frames the part ran. It ends at the last slot in which the part ran.
	Frames []uint8
}

// KeepsRunning reports whether the part ran in enough frames to be judged, counting from slot from to just before slot
// until.
func (p Part) KeepsRunning(from, until int) bool {
	var frames int
	for slot := max(from, 0); slot < min(until, len(p.Frames)); slot++ {
		frames += int(p.Frames[slot])
	}
	return frames >= BlockFrames
}

// FirstSlot returns the first slot, at or after from, in which the part ran.
func (p Part) FirstSlot(from int) (slot int, ok bool) {
	for slot = max(from, 0); slot < len(p.Frames); slot++ {
		if p.Frames[slot] > 0 {
			return slot, true
		}
	}
	return 0, false
}

// Offers describes the input that a page accepts: things to click, and the events that it listens for.
type Offers struct {
	Targets []Target `json:"targets"`
	// Screen is the largest canvas, or else the whole page.
	Screen Box `json:"screen"`
	// Texts maps each text that the page showed to the slot in which it first appeared.
	Texts map[string]int `json:"texts"`

	HearsKeys   bool `json:"hearsKeys"`
	HearsClicks bool `json:"hearsClicks"`
	HearsMoves  bool `json:"hearsMoves"`
	// Keys lists the keys that the page's own code mentions.
	Keys []Key `json:"-"`
	// Leaves is set if an input tried to navigate to another site. The navigation was blocked.
	Leaves bool `json:"leaves"`
}

// TakesInput reports whether the page listens for any input or has anything to click.
func (o *Offers) TakesInput() bool {
	return o.HearsKeys || o.HearsClicks || o.HearsMoves || len(o.Targets) > 0
}

// Box is a rectangle on a page, in px.
type Box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// TargetKind says what a Target is.
type TargetKind string

// The kinds of target.
const (
	Button     TargetKind = "button"
	Field      TargetKind = "field" // This is an empty text field.
	CanvasText TargetKind = "text"
)

// Target is something to click. It is visible from slot First to slot Last.
type Target struct {
	Kind TargetKind `json:"kind"`
	// Label has the target's text and the names that the author gave it.
	Label string `json:"label"`
	// Where is a CSS selector or a position, in the form that an input script's "click" step takes.
	Where string `json:"where"`
	First int    `json:"first"`
	Last  int    `json:"last"`
}
