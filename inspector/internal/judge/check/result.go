package check

import (
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

// Verdict is the answer for one game.
type Verdict string

// The verdicts.
const (
	Same    Verdict = "same"
	Partly  Verdict = "partly" // Some motion keeps its speed, and some does not.
	Differs Verdict = "differs"
	Unknown Verdict = "unknown"
)

// Result is the result of checking one game. Its JSON is a public format, and must stay compatible.
type Result struct {
	Game string `json:"game"`
	// Play is the name that a project file gives the play.
	Play    string  `json:"play,omitempty"`
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason,omitempty"` // This says why the verdict is unknown.
	Summary string  `json:"summary"`

	// TriedInput is the script that we found, for a game that was given none. For a page, TriedUntilS is how long it was played.
	TriedInput  string  `json:"tried_input,omitempty"`
	TriedUntilS float64 `json:"tried_until_s,omitempty"`
	StartS      float64 `json:"start_s"`
	DurationS   float64 `json:"duration_s"`
	// Covered says how much of the game was judged. It is nil if the game could not be played.
	Covered *Covered `json:"covered,omitempty"`
	// Stretches has each part of the play that was judged, in time order. StartS above belongs to the worst of them.
	Stretches []Stretch `json:"stretches,omitempty"`
	// Played has the Script, the Refreshes, the Start and the Watch of the worst stretch, so that it can be played again.
	Played probe.Plan `json:"-"`

	// Lines has the lines to change, the worst first.
	Lines []lines.Line `json:"lines"`
	// UnusedAccepts has the [[accept]] entries that match no faulty line.
	UnusedAccepts []lines.Accept `json:"-"`
	// Loop is set if the whole game is tied to frames. It is then printed first, with the lines listed under it.
	Loop     *lines.Diagnostic `json:"loop,omitempty"`
	Outcomes []lines.Outcome   `json:"outcomes"`
	// Patch is set only if one was asked for, and the game has a line to change.
	Patch *Patch `json:"patch,omitempty"`

	Displays []Display          `json:"displays"`
	Findings []findings.Finding `json:"findings"`
	Stall    *Stall             `json:"stall,omitempty"`
	Warnings []string           `json:"warnings,omitempty"`

	// Picture is a JPEG of the scene that was judged, or nil.
	Picture []byte `json:"-"`

	// smallErrors repeats the warnings about outcomes that differ too little to fail the check.
	smallErrors []string
}

// Covered is how much of a game a check has seen. Its JSON is a public format, and must stay compatible.
type Covered struct {
	// Ran counts the game's own state-changing lines that were played, and Of all that it has. Both are nil if its lines cannot be watched.
	Ran *int `json:"ran,omitempty"`
	Of  *int `json:"of,omitempty"`
	// MayMissPlay is set if the game may never have left its title.
	MayMissPlay bool `json:"may_miss_play"`
	// Text says in whole sentences which times were judged, and how many lines ran.
	Text string `json:"text"`
	// Picture is the path of a file that shows what was judged, once one has been written.
	Picture string `json:"picture,omitempty"`
	// LengthS is how long the whole play is.
	LengthS float64 `json:"-"`
}

// Stretch is a part of a play. All the displays begin it from the same game state. Its JSON is a public format, and
// must stay compatible.
type Stretch struct {
	StartS    float64 `json:"start_s"`
	DurationS float64 `json:"duration_s"`
	Verdict   Verdict `json:"verdict"`
}

// Patch is the result of testing a fix for the faulty lines. Its JSON is a public format, and must stay compatible.
type Patch struct {
	// Verdict is the patched game's verdict. It is Unknown if no patch could be made.
	Verdict  Verdict `json:"verdict"`
	SameAt60 bool    `json:"same_at_60"`
	// Text says in whole sentences what was proved and what is left, or why no patch is offered.
	Text string `json:"text"`
	// Left has the lines that the patch does not cure.
	Left []lines.Line `json:"left,omitempty"`
	// Diff is a unified diff. It is empty if no patch is offered.
	Diff string `json:"-"`
	// Edits makes the same changes to the scripts that are served.
	Edits []code.Edit `json:"-"`
	// Proved is the patch itself, so that it can be tested on other plays.
	Proved lines.Patch `json:"-"`
}

// newResult has empty lists, so that its JSON has no null.
func newResult() Result {
	return Result{Lines: []lines.Line{}, Outcomes: []lines.Outcome{}, Displays: []Display{}, Findings: []findings.Finding{}}
}

// Unplayable is the result for a game that could not be played at all.
func Unplayable(why error) Result {
	r := newResult()
	r.Verdict = Unknown
	r.Reason = why.Error()
	r.Summary = why.Error()
	return r
}

// Display is how the game ran on one display.
type Display struct {
	Refresh   float64       `json:"refresh"`
	FPS       float64       `json:"fps"`
	Speed     stats.Measure `json:"speed"` // This is the speed of the largest group.
	MovesPerS stats.Measure `json:"moves_per_s"`
	JudderMS  stats.Measure `json:"judder_ms"`
	Groups    []Group       `json:"groups"` // The largest comes first.

	speeds map[int]float64 // This maps each subject that is in a group to its speed.
	// origins says, for each subject, what it belongs to and where it is drawn. It is set only on the 60 Hz display.
	origins []origin
	// fittedShare is the fraction of the moving, fittable paths that have a speed.
	fittedShare float64
	// hasSettled is set if some subject reached its correct speed only at the end of the run.
	hasSettled bool
	// otherDifferences has the results of the doubt and warning comparisons.
	otherDifferences map[*comparison][]difference
}

// Group is the drawn numbers that have one speed.
type Group struct {
	Speed     float64       `json:"speed"`
	Count     int           `json:"count"`
	Where     string        `json:"where"` // This is Site as text, or else Name.
	Name      string        `json:"name,omitempty"`
	MovesPerS stats.Measure `json:"moves_per_s"`
	JudderMS  stats.Measure `json:"judder_ms"`
	// Site is the place that draws most of them.
	Site probe.Site `json:"-"`

	members    []int
	wholeMoves bool // Each of its moves is a whole number of pixels.
	words      *wording
}

// KeepsSpeed reports whether it moves as fast as on the reference display.
func (g Group) KeepsSpeed() bool { return alike(g.Speed, 1) }
