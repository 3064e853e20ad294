package probe

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

const (
	// mostRecorded limits the inputs and frames of one run. It allows a mouse move in every frame of LongestPlay at 360
	// fps.
	mostRecorded = 1 << 18
	// lastButton is the highest MouseEvent.button, which is a pen's eraser.
	lastButton = 5
)

// PlayedEvent names an event in the first recorded frame of a program whose earliest frames were dropped. Its value is
// the seconds that the program had already played.
const PlayedEvent = "played_s"

// Recorded extracts the player's input from a recording of an attached game, so that the input can be replayed. If the
// recording has several runs, it keeps the last run that had a key press or a click.
type Recorded struct {
	Script Script
	// Refreshes has the time of every frame of the kept run.
	Refreshes     []time.Duration
	Width, Height int // This was the page's size, or 0 if that is not known.
	// Err says why the kept run cannot be replayed. Script is then empty.
	Err error

	run          Script
	runRefreshes []time.Duration
	runIndexes   []int64 // This has the frame number of each entry in runRefreshes.
	// isRunKept is set once the current run has had a key press or a click. Script then describes this run.
	isRunKept bool
	runErr    error         // Once this is set, the run's later input is ignored.
	now       time.Duration // This is the page's time since it loaded.
	pointer   Input
	runWidth  int
	runHeight int
}

// Add reads the next frame of the recording.
func (r *Recorded) Add(frame *loopcore.Report) {
	if frame.Flags&loopcore.Restarted != 0 {
		r.startRun()
	} else if frame.Flags&loopcore.Rewound != 0 {
		r.goBackBefore(frame.Index)
	}
	if frame.Slow > 0 {
		// Clamp the time to just past LongestPlay, so that it cannot overflow.
		const tooLate = LongestPlay + 1
		elapsed := min(float64(frame.Interval)/frame.Slow, float64(tooLate))
		r.now = min(r.now+time.Duration(elapsed), tooLate)
	}
	for _, e := range frame.Events {
		if e.Kind == loopcore.EventInput {
			r.addEvent(e)
		}
	}
	if r.now <= LongestPlay && len(r.runRefreshes) < mostRecorded {
		r.runRefreshes = append(r.runRefreshes, r.now)
		r.runIndexes = append(r.runIndexes, frame.Index)
	}
	if r.isRunKept {
		r.Refreshes = slices.Clip(r.runRefreshes)
	}
}

// Now returns the time of the last added frame, counted from page load.
func (r *Recorded) Now() time.Duration { return r.now }

func (r *Recorded) startRun() {
	r.run = nil
	r.runRefreshes = nil
	r.runIndexes = nil
	r.isRunKept = false
	r.runErr = nil
	r.now = 0
}

// goBackBefore forgets the frames and input from frame index onwards. The player rewound the game and played that part
// again.
func (r *Recorded) goBackBefore(index int64) {
	kept, _ := slices.BinarySearch(r.runIndexes, index)
	if kept == 0 || kept == len(r.runIndexes) {
		return
	}
	r.runIndexes = r.runIndexes[:kept]
	r.runRefreshes = slices.Clip(r.runRefreshes[:kept])
	r.now = r.runRefreshes[kept-1]
	r.run = slices.DeleteFunc(slices.Clone(r.run), func(input Input) bool { return input.At > r.now })
	r.runErr = nil
	if !r.isRunKept {
		return
	}
	r.Err = nil
	r.Script = slices.Clip(r.run)
	for len(r.Script) > 0 && r.Script[len(r.Script)-1].Action == MouseMove {
		r.Script = r.Script[:len(r.Script)-1]
	}
}

// keep adds an input to the run. If the input breaks a limit, it sets runErr instead.
func (r *Recorded) keep(input Input) {
	switch {
	case r.runErr != nil:
	case input.At > LongestPlay:
		r.runErr = fmt.Errorf("its input lasts over %v", LongestPlay)
	case len(r.run) >= mostRecorded:
		r.runErr = fmt.Errorf("its keys, clicks and moves are over the limit of %d", mostRecorded)
	case !(max(math.Abs(input.X), math.Abs(input.Y)) <= FurthestPlace): // NaN fails this too.
		r.runErr = fmt.Errorf("its mouse moves to %g,%g, which is not within %d px", input.X, input.Y, FurthestPlace)
	default:
		r.run = append(r.run, input)
	}
}

func (r *Recorded) addEvent(e loopcore.Event) {
	switch e.Name {
	case "page_loaded":
		r.startRun()
	case PlayedEvent:
		if e.Value > 0 {
			r.now = max(r.now, time.Duration(min(e.Value, LongestPlay.Seconds()+1)*float64(time.Second)))
		}
	case "page_width":
		r.runWidth = int(e.Value)
	case "page_height":
		r.runHeight = int(e.Value)
	case "mouse_x":
		r.pointer.X = e.Value
	case "mouse_y":
		// Of several moves in one frame, the game sees only the last.
		if last := len(r.run) - 1; last >= 0 && r.run[last].Action == MouseMove && r.run[last].At == r.now {
			r.run = r.run[:last]
		}
		r.keep(Input{At: r.now, Action: MouseMove, X: r.pointer.X, Y: e.Value})
	default:
		r.addPress(e)
	}
}

func (r *Recorded) addPress(e loopcore.Event) {
	input := Input{At: r.now}
	down, up := KeyDown, KeyUp
	var err error
	if number, isButton := strings.CutPrefix(e.Name, "mouse_"); isButton {
		down, up = MouseDown, MouseUp
		input.Button, err = strconv.Atoi(number)
	} else {
		input.Key, err = LookupKey(e.Name)
	}
	if err != nil || input.Button < 0 || input.Button > lastButton {
		return // This key or button cannot be replayed, such as a volume key.
	}
	input.Action = up
	if e.Value != 0 {
		input.Action = down
	}
	r.keep(input)
	r.Err = r.runErr
	if r.Err != nil {
		r.Script = nil
		return
	}
	// Update Script only at a key or a click. This drops the last mouse moves, in which the player moved over to the
	// inspector.
	r.Script = slices.Clip(r.run)
	r.isRunKept = true
	r.Width, r.Height = r.runWidth, r.runHeight
}
