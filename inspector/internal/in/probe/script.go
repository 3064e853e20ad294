package probe

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// Action is what one input does.
type Action int

// The actions.
const (
	KeyDown Action = iota
	KeyUp
	MouseMove
	MouseDown
	MouseUp
)

// Input is one thing that the player does.
type Input struct {
	At     time.Duration // It counts from when the game has loaded.
	Action Action
	Key    Key
	Button int // This is MouseEvent.button: 0 is the main one.
	// A MouseMove goes to the middle of what Selector finds, or else to X and Y.
	X, Y     float64
	Selector string
	// IsRelative is set if X and Y count from where the mouse is. Until it is placed, that is the middle of the page.
	IsRelative bool
}

// Script is inputs in the order of their times.
type Script []Input

const (
	// pressLength is about as long as a finger takes, so that a game which polls sees the press.
	pressLength = 80 * time.Millisecond
	// LongestPlay bounds a script, so that a slip of the unit is refused and not played for hours.
	LongestPlay = 10 * time.Minute
	// longestScript, in bytes, holds about 3,000 steps, which is five a second for the longest play.
	longestScript = 64 << 10
	// mostRecorded allows a move of the mouse in each frame of the longest play, at 360 fps.
	mostRecorded = 1 << 18
	// FurthestPlace is in pixels. It is the largest of X's coordinates, and is past the edge of any page.
	FurthestPlace = 1<<15 - 1
	// lastButton is the largest number that a browser gives a button: that of a pen's eraser.
	lastButton = 5
)

// End returns the time of the last input that was asked for.
func (s Script) End() time.Duration {
	if len(s) == 0 {
		return 0
	}
	return s[len(s)-1].At
}

// ParseScript reads steps such as "0.2s press Space; 1s click #start".
func ParseScript(text string) (Script, error) {
	if len(text) > longestScript {
		return nil, fmt.Errorf("the script has %d bytes, over the limit of %d KiB; give a recording in its place", len(text), longestScript>>10)
	}
	var script Script
	for step := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' || r == '\n' }) {
		if strings.TrimSpace(step) == "" {
			continue
		}
		inputs, err := parseStep(strings.Fields(step))
		if err != nil {
			return nil, fmt.Errorf("the step %.60q %w", strings.TrimSpace(step), err)
		}
		script = append(script, inputs...)
	}
	slices.SortStableFunc(script, func(a, b Input) int { return cmp.Compare(a.At, b.At) })
	return script, nil
}

func parseStep(words []string) ([]Input, error) {
	if len(words) < 3 {
		return nil, errors.New(`needs a time, an action and its target, as in "0.2s press Space"`)
	}
	at, err := time.ParseDuration(words[0])
	if err != nil || at < 0 || at > LongestPlay {
		return nil, fmt.Errorf(`must start with a time from 0s to %v, with its unit, such as "0.5s"`, LongestPlay)
	}
	target := strings.Join(words[2:], " ")
	action := strings.ToLower(words[1])
	switch action {
	case "click":
		return parseClick(at, target)
	case "move":
		return parseMove(at, target)
	}
	key, err := LookupKey(target)
	switch action {
	case "down":
		return []Input{{At: at, Action: KeyDown, Key: key}}, err
	case "up":
		return []Input{{At: at, Action: KeyUp, Key: key}}, err
	case "press":
		return []Input{{At: at, Action: KeyDown, Key: key}, {At: at + pressLength, Action: KeyUp, Key: key}}, err
	}
	return nil, errors.New("has no such action; use press, down, up, click or move")
}

func parseClick(at time.Duration, target string) ([]Input, error) {
	move := Input{At: at, Action: MouseMove, Selector: target}
	// No selector starts as a number does, or with a parenthesis.
	if strings.ContainsAny(target[:1], "(-0123456789") {
		x, y, ok := parsePair(target)
		if !ok || x < 0 || y < 0 {
			return nil, errors.New(`must click a place, as "300,200", or a selector, as "#start"`)
		}
		if max(x, y) > FurthestPlace {
			return nil, fmt.Errorf(`must click a place within %d px, as "300,200"`, FurthestPlace)
		}
		move = Input{At: at, Action: MouseMove, X: x, Y: y}
	}
	return []Input{move, {At: at, Action: MouseDown}, {At: at + pressLength, Action: MouseUp}}, nil
}

func parseMove(at time.Duration, target string) ([]Input, error) {
	x, y, ok := parsePair(target)
	if !ok {
		return nil, errors.New(`must say how many px the mouse moves to the right and down, as "40,0" or "0,-25"`)
	}
	if max(math.Abs(x), math.Abs(y)) > FurthestPlace {
		return nil, fmt.Errorf(`must move the mouse by at most %d px, as "40,0"`, FurthestPlace)
	}
	return []Input{{At: at, Action: MouseMove, X: x, Y: y, IsRelative: true}}, nil
}

// parsePair reads two numbers, such as "300,200".
func parsePair(text string) (x, y float64, ok bool) {
	first, second, _ := strings.Cut(text, ",")
	x, errX := strconv.ParseFloat(strings.TrimSpace(first), 64)
	y, errY := strconv.ParseFloat(strings.TrimSpace(second), 64)
	return x, y, errX == nil && errY == nil && !math.IsNaN(x) && !math.IsNaN(y)
}

// Recorded gathers the input in a recording of an attached page. Of several
// runs, it keeps the last that had any.
type Recorded struct {
	Script        Script
	Width, Height int // This was the page's size, or 0 if that is not known.
	// Err says why that run cannot be played. Script is then empty.
	Err error

	run       Script
	runErr    error         // Once this is set, no more of the run is kept.
	now       time.Duration // This is the page's time since it loaded.
	pointer   Input
	runWidth  int
	runHeight int
}

// Add takes the next frame.
func (r *Recorded) Add(frame *loopcore.Report) {
	if frame.Flags&loopcore.Restarted != 0 {
		r.startRun()
	}
	if frame.Slow > 0 {
		// The time stops just past the limit, so that it cannot overflow.
		const tooLate = LongestPlay + 1
		elapsed := min(float64(frame.Interval)/frame.Slow, float64(tooLate))
		r.now = min(r.now+time.Duration(elapsed), tooLate)
	}
	for _, e := range frame.Events {
		if e.Kind == loopcore.EventInput {
			r.addEvent(e)
		}
	}
}

func (r *Recorded) startRun() {
	r.run = nil
	r.runErr = nil
	r.now = 0
}

// keep adds an input to the run, unless the run is past a limit.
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
		return // It is a key or a button that we cannot press, such as one for the volume.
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
	// The script ends at the last press, and not where the pointer left for the inspector.
	r.Script = slices.Clip(r.run)
	r.Width, r.Height = r.runWidth, r.runHeight
}
