// Package glossary explains the terms that the window uses.
package glossary

// Term is a word, and what it means.
type Term struct{ Word, Meaning string }

// The terms.
var (
	Frame       = Term{"Frame", "One drawing of the game."}
	FrameTime   = Term{"Frame time", "The time from one frame to the next. At 60 fps it is 16.7 ms."}
	Update      = Term{"Update", "One advance of the game, by one step of game time. A frame may run none, one or several."}
	Step        = Term{"Step", "The game time in one update. At 60 Hz it is 16.7 ms."}
	Tick        = Term{"Tick", "The count of updates so far."}
	Speed       = Term{"Game speed", "Game time divided by real time. At x1.00, the game keeps up with the clock."}
	Accumulator = Term{"Accumulator", "Time that has passed, but that no update has used yet. Each frame adds to it, and each update takes one step out."}
	Alpha       = Term{"Alpha", "The accumulator divided by the step, from 0 to 1. It says how far between two updates a frame is drawn."}
	Judder      = Term{"Judder", "Uneven motion: how far each frame moves too much or too little, as ms of steady motion. Smooth motion has 0."}
	Latency     = Term{"Latency", "The time from a press to the first picture that shows it. Without a modelled display, it ends when that picture is drawn."}
	Low         = Term{"1% low", "The frame rate of the slowest 1% of frames. If it is far under the mean, the game stutters."}
	Percentile  = Term{"p99", "99% of frames are quicker than this."}
	Stall       = Term{"Stall", "A frame that takes far longer than those around it."}
	Zone        = Term{"Zone", "A named part of the game's code, whose time is measured."}
	OwnTime     = Term{"Own time", "A zone's time, less that of the zones within it."}
	Dropped     = Term{"Dropped time", "Real time that the loop threw away, so the game fell behind the clock."}
	Comb        = Term{"Comb", "A mark for where each of the last frames drew a moving thing. Even gaps are smooth motion. A thick mark is a repeated frame, and a bar is a skip."}
	Lane        = Term{"Lane", "One loop running one scene. Lanes run side by side, to compare settings."}
)

// All lists the terms. A term comes after the terms that its definition uses.
func All() []Term {
	return []Term{Frame, FrameTime, Update, Step, Tick, Speed, Accumulator, Alpha, Judder, Latency, Comb, Stall, Low, Percentile, Dropped, Zone, OwnTime, Lane}
}

// String formats the term for a tooltip.
func (t Term) String() string { return t.Word + ": " + t.Meaning }
