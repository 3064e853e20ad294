package probe

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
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
	// A MouseMove goes to the middle of the element that Selector matches. With no Selector, it goes to X and Y.
	X, Y     float64
	Selector string
	// IsRelative is set if X and Y are an offset from the mouse's position. The mouse starts in the middle of the page.
	IsRelative bool
}

// Script is a list of inputs, sorted by time.
type Script []Input

const (
	// pressLength is how long "press" holds a key down. It is about as long as a real press, so a game that polls will
	// see it.
	pressLength = 80 * time.Millisecond
	// TypingPace is the time from one typed character to the next. Each key is held for half of this time, which is
	// longer than a frame at 30 Hz.
	TypingPace = 100 * time.Millisecond
	// LongestPlay limits a script's length in time. A wrong unit, such as "500m" for "500ms", is then refused instead
	// of playing for hours.
	LongestPlay = 10 * time.Minute
	// LongestScript limits a script's text, in bytes. It holds about 3,000 steps, or five a second for LongestPlay.
	LongestScript = 64 << 10
	// FurthestPlace is the largest mouse coordinate, in pixels. It is X11's limit, and is past the edge of any page.
	FurthestPlace = 1<<15 - 1
)

// End returns the time of the script's last input, or 0 for an empty script.
func (s Script) End() time.Duration {
	if len(s) == 0 {
		return 0
	}
	return s[len(s)-1].At
}

// StepError reports a step of a script that cannot be parsed.
type StepError struct {
	Line int // It counts from 1.
	Step string
	Err  error
}

func (e *StepError) Error() string { return fmt.Sprintf("the step %.60q %v", e.Step, e.Err) }

// comment matches a comment in a script: a line that starts with #, or a # between spaces and the rest of its line. It
// does not match the selector in "click #start".
var comment = regexp.MustCompile(`^\s*#.*|\s#(\s.*|$)`)

// ParseScript reads steps such as "0.2s press Space; 1s click #start". A line's end also ends a step.
func ParseScript(text string) (Script, error) {
	if len(text) > LongestScript {
		return nil, fmt.Errorf("the script has %d bytes, over the limit of %d KiB; give a recording in its place", len(text), LongestScript>>10)
	}
	var script Script
	for i, line := range strings.Split(text, "\n") {
		for step := range strings.SplitSeq(comment.ReplaceAllString(line, ""), ";") {
			if strings.TrimSpace(step) == "" {
				continue
			}
			inputs, err := parseStep(strings.Fields(step))
			if err != nil {
				return nil, &StepError{Line: i + 1, Step: strings.TrimSpace(step), Err: err}
			}
			script = append(script, inputs...)
		}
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
	case "type":
		return parseTyping(at, target)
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
	return nil, errors.New("has no such action; use press, down, up, click, move or type")
}

func parseClick(at time.Duration, target string) ([]Input, error) {
	move := Input{At: at, Action: MouseMove, Selector: target}
	// No CSS selector starts with a digit, a minus sign or a parenthesis, so this must be a position.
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

func parseTyping(at time.Duration, text string) (inputs []Input, err error) {
	for _, letter := range text {
		if !unicode.IsPrint(letter) || letter == utf8.RuneError {
			return nil, fmt.Errorf("cannot type %q; press a key such as Enter in a step of its own", letter)
		}
		key := keyThatTypes(letter)
		inputs = append(inputs, Input{At: at, Action: KeyDown, Key: key}, Input{At: at + TypingPace/2, Action: KeyUp, Key: key})
		at += TypingPace
	}
	if at > LongestPlay {
		return nil, fmt.Errorf("types for longer than a play may last, which is %v", LongestPlay)
	}
	return inputs, nil
}

// parsePair reads two numbers, such as "300,200".
func parsePair(text string) (x, y float64, ok bool) {
	first, second, _ := strings.Cut(text, ",")
	x, errX := strconv.ParseFloat(strings.TrimSpace(first), 64)
	y, errY := strconv.ParseFloat(strings.TrimSpace(second), 64)
	return x, y, errX == nil && errY == nil && !math.IsNaN(x) && !math.IsNaN(y)
}
