// Package source is what the window looks at: local lanes, an attached game, a
// recording or a capture. Each gives frames, a status and perhaps a canvas, and
// takes commands. One goroutine, the window's, uses a source and its lanes.
//
// Nothing outside this package asks which kind a source is. It asks what the
// source can do, and what is true of it.
package source

import (
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/captures"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

// Source is something with frames to show. Only Close may wait for a game.
type Source interface {
	Lanes() []*Lane
	// Poll brings the lanes up to date, and returns what the user should hear of.
	Poll() []Notice
	About() About
	Can() Abilities
	// Takes says whether one setting or parameter can be changed.
	Takes(key string) Ability

	// Send gives a command. Stepping follows the lane, and the others catch up.
	Send(lane int, c loopcore.Command)
	// Visit shows the game as it was in one of a lane's frames, if it can.
	Visit(lane int, position int64)
	SetView(View)
	// Configure returns false if the change takes a new run of local lanes.
	Configure(Change) bool
	// Restart goes back to the start. It too returns false if that takes a new run.
	Restart() bool
	Close()
}

// About is what is true of a source as a whole.
type About struct {
	// Clock says where the time comes from, for the user to read.
	Clock string
	// Title names the game, unless it is one of our own scenes.
	Title   string
	Builtin bool

	State State
	// Attached is set if the game runs in another process.
	Attached bool
	// Exit says how that process ended, such as "exit status 3". It is empty while the game runs.
	Exit   string
	Failed bool
	// Page is nil unless the game is a page in a browser of ours.
	Page Page
	// Replay is set while that page goes back to a frame, and while it stands there.
	Replay Replay

	// RunsSetup is set if the lanes are exactly what the settings say, so that
	// they can be modelled again. Otherwise each lane's status tells its settings.
	RunsSetup bool
	// Complete is set if all frames are in, and no more will come.
	Complete bool
	// TimesOnly is set if the frames tell nothing but when they came.
	TimesOnly bool
	// Streams lists the sets of frames to choose from, and Stream is the one on view.
	Streams []*captures.Stream
	Stream  *captures.Stream

	// Instruction says how to make a game connect, while none is connected.
	Instruction string
	// Unseen says why the probe may see no frame, and Refusal why the last game was refused. Either may be empty.
	Unseen, Refusal string
	// Invitation, if there is one, is a line that makes a game connect.
	Invitation string
	// Arrivals counts the games that have come with settings of their own.
	Arrivals int
	// Own is each setting and parameter of the last one, as it was when the game
	// first told of it. OwnVersion changes whenever Own does.
	Own        loopcore.Status
	OwnVersion int
}

// State says whether an attached game is there. Any other source is always Live.
type State int

// The states.
const (
	Live    State = iota
	Waiting       // No game has connected yet, or it is starting again.
	Ended         // The game has ended, or has gone.
)

// Ability says whether a control works. The zero value says that it does.
type Ability struct {
	missing bool
	whyNot  string
}

func lacking(reason string) Ability { return Ability{missing: true, whyNot: reason} }

// OK reports whether the control works.
func (a Ability) OK() bool { return !a.missing }

// WhyNot is for the user to read. It is empty if the control works.
func (a Ability) WhyNot() string { return a.whyNot }

// And is missing if either is.
func (a Ability) And(b Ability) Ability {
	if a.missing {
		return a
	}
	return b
}

// Abilities lists the controls that some sources lack.
type Abilities struct {
	Pause, StepUpdate, StepFrame, StepLine Ability
	Rewind, Scrub, Restart                 Ability
	Settings, Breakpoints                  Ability
	Lanes                                  Ability // More can be added, on modelled displays.
	Playback                               Ability // It can be played slower or faster.
	Record                                 Ability // Its history is worth saving.
}

// Change is new settings for every lane.
type Change struct {
	Specs []lanes.Spec
	// Patches holds what each lane must be told: what differs from before, and
	// what the user has just chosen. So what a game has changed itself stays.
	Patches []loopcore.Patch
	// Afresh asks for a new run, where there can be one.
	Afresh bool
}

// View is how the window shows a source. It changes no result.
type View struct {
	Width, Height float64 // This is the size of one lane's canvas.
	Speed         float64 // This is the speed of playback, for any clock but the live one.
	// Until, if set, pauses a modelled run once it has got that far.
	Until time.Duration
}

// Notice is something worth telling the user.
type Notice struct {
	Text    string
	IsError bool
}
