package probe

import (
	"slices"
	"time"
)

// Slot is the grain in which a run's activity is timed.
const Slot = 250 * time.Millisecond

// SlotAt returns the slot that holds a time from the game's loading.
func SlotAt(at time.Duration) int { return int(at / Slot) }

// Survey is the plan for a run at 60 Hz that tells only its Activity.
func Survey(script Script, until time.Duration) Plan {
	return Plan{Script: script, Start: until, Refresh: ReferenceRate, Follow: []SeriesID{}, State: &StatePlan{IsSurvey: true}}
}

// Activity tells which parts of a page ran in each slot of a run.
type Activity struct {
	Parts []Part
	// Lines has each of the game's own state-changing lines, whether it ran or not.
	Lines []PartID
	// Scenes has a hash of all that was drawn in each slot.
	Scenes []uint32
	// Offers is nil unless the plan asks for it.
	Offers *Offers
}

// Liveliest returns the first slot, from one up to another, that starts a number of slots in which about as much runs as ever does.
func (a *Activity) Liveliest(first, last, slots int) int {
	// A tenth less is noise, such as a shot that is in the air at one time and not at another.
	const nearly = 0.9
	// What runs in this many frames of a slot is in a loop, if only in one of ten steps a second.
	const leastFrames = 2
	scores := make([]float64, max(last-first+1, 1))
	for _, part := range a.Parts {
		for i := range scores {
			// What only begins within those slots does not count, so that they hold one scene.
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
	// StateLine is a line of the author's that changes the game's state. It runs only when it does change it.
	StateLine PartKind = iota
	// CallLine is a line of the author's that calls a function.
	CallLine
	// Drawing is one kind of draw call, or one element. It runs when it shows something new.
	Drawing
)

// Weight is how much of a game a part stands for. A menu has many calls and drawings, and changes little state.
func (k PartKind) Weight() float64 {
	if k == StateLine {
		return 1
	}
	return 0.25
}

// PartID names a part alike in every run, with a patch or without. A minified line is named with a column.
type PartID struct {
	Kind         PartKind
	Name         string // This is a line's file.
	Line, Column int
}

// Part is a piece of a game that can be seen to run.
type Part struct {
	PartID
	// Frames has in how many frames of each slot it ran. It ends at the last such slot.
	Frames []uint8
}

// KeepsRunning reports whether it ran in enough frames to be judged, from one slot up to another.
func (p Part) KeepsRunning(from, until int) bool {
	var frames int
	for slot := max(from, 0); slot < min(until, len(p.Frames)); slot++ {
		frames += int(p.Frames[slot])
	}
	return frames >= BlockFrames
}

// FirstSlot returns the first slot from one on in which it ran.
func (p Part) FirstSlot(from int) (slot int, ok bool) {
	for slot = max(from, 0); slot < len(p.Frames); slot++ {
		if p.Frames[slot] > 0 {
			return slot, true
		}
	}
	return 0, false
}

// Offers is what a page gives a player to do.
type Offers struct {
	Targets []Target `json:"targets"`
	// Screen is the largest canvas, or else the whole page.
	Screen Box `json:"screen"`
	// Texts has the words that it showed anywhere, and the slot in which each first came.
	Texts map[string]int `json:"texts"`

	HearsKeys   bool `json:"hearsKeys"`
	HearsClicks bool `json:"hearsClicks"`
	HearsMoves  bool `json:"hearsMoves"`
	// Keys has those that its own code names.
	Keys []Key `json:"-"`
	// Leaves is set if an input would have taken the player to another site, which was not allowed.
	Leaves bool `json:"leaves"`
}

// TakesInput is false for a page that only shows something.
func (o *Offers) TakesInput() bool {
	return o.HearsKeys || o.HearsClicks || o.HearsMoves || len(o.Targets) > 0
}

// Box is a part of a page, in px.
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
	Field      TargetKind = "field" // It takes text, and is empty.
	CanvasText TargetKind = "text"
)

// Target is something to click, which is on view from its first slot to its last.
type Target struct {
	Kind TargetKind `json:"kind"`
	// Label has its text and the names that its author gave it.
	Label string `json:"label"`
	// Where is a selector or a place, as a script's click takes it.
	Where string `json:"where"`
	First int    `json:"first"`
	Last  int    `json:"last"`
}
