package lines

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/code"
)

// Kind is how a line depends on the frame rate.
type Kind string

// The kinds.
const (
	Add     Kind = "add"    // It is a move, a count or a timer.
	Scale   Kind = "scale"  // It is friction.
	Smooth  Kind = "smooth" // It is a lerp.
	Chance  Kind = "chance"
	Round   Kind = "round"
	DtTwice Kind = "dt-twice"
	Input   Kind = "input" // It is a mouse move times dt.
)

// Diagnostic is a place in the author's own source, and what is wrong there. Its JSON is a public format, and must stay
// compatible.
type Diagnostic struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	// Code is the source line, without its indent. For a minified line, it is only the faulty statement.
	Code string `json:"code"`
	// Text is a clause, as a compiler would write it: it has no capital and no full stop.
	Text string `json:"text"`
	// Source is the whole file, so that the line can be shown in context. It is empty for a minified file.
	Source string `json:"-"`
}

// Where is the place as a compiler prints it, such as "src/Gun.ts:9:5".
func (d Diagnostic) Where() string { return fmt.Sprintf("%s:%d:%d", d.File, d.Line, d.Column) }

// Sentence is the Text with a full stop. It gets no capital if it starts with the game's own name for a thing.
func (d Diagnostic) Sentence() string {
	for _, start := range []string{"the ", "this ", "a mouse "} {
		if strings.HasPrefix(d.Text, start) {
			return readable.Capital(d.Text) + "."
		}
	}
	return d.Text + "."
}

// Line is a line to change. Its JSON is a public format, and must stay compatible.
type Line struct {
	Diagnostic
	Kind Kind `json:"kind"`
	// Replacement is Code as it should be, if that is known.
	Replacement string `json:"replacement,omitempty"`
	// Accepted is the user's reason for keeping the line, from loopscope.toml. An accepted line is still shown, but
	// does not fail the check.
	Accepted string `json:"accepted,omitempty"`
	// AtS is when the line first had an effect, in seconds of the play.
	AtS float64 `json:"-"`

	effect effect
}

// What is the kind of an outcome.
type What string

// The kinds of outcome.
const (
	Reach What = "reach" // This is how far a jump or a slide goes, in the game's own units.
	Rate  What = "rate"  // This is how many times a second a thing appears.
	Text  What = "text"  // This is a number on the screen, as the play ends.
)

// Outcome is a difference other than speed that a player would notice. Its JSON is a public format, and must stay
// compatible.
type Outcome struct {
	Name string `json:"name"` // This is the name in the game's code, such as "Player.y".
	What What   `json:"what"`
	// ByDisplay has a figure for each rate in Hz, written as in "144". A display on which it was not seen has none.
	ByDisplay map[string]float64 `json:"by_display"`
	// Label heads its row in a table, as "Player.y, height of a jump" does.
	Label string `json:"-"`
	// Text says in whole sentences what differs.
	Text string `json:"text"`

	// site is the line that moves the thing, for a Reach, or the push to a list, for a Rate. Otherwise it is nil.
	site   *code.Site
	isJump bool
}

// On returns the figure for one display.
func (o Outcome) On(rate float64) (figure float64, ok bool) {
	figure, ok = o.ByDisplay[displayKey(rate)]
	return figure, ok
}

func displayKey(rate float64) string { return strconv.FormatFloat(rate, 'g', -1, 64) }
