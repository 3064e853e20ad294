// Package source supplies the frames that the window shows. A source is a set of local lanes, an attached game, a
// recording or a capture. Each gives frames, a status and perhaps a canvas, and takes commands. Only the window's
// goroutine may use a source and its lanes.
//
// Code outside this package never checks which kind a source is. It calls Can and About instead.
package source

import (
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/captures"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

// Source is something with frames to show. No method but Close may block on the game.
type Source interface {
	Lanes() []*Lane
	// Poll brings the lanes up to date, and returns new notices for the user.
	Poll() []Notice
	About() About
	Can() Abilities
	// Takes says whether one setting or parameter can be changed.
	Takes(key string) Ability

	// Send sends a command. A step applies to the given lane, and the other lanes then run to the same time.
	Send(lane int, c loopcore.Command)
	// Visit shows the game as it was in one of a lane's frames, if it can.
	Visit(lane int, position int64)
	SetView(View)
	// Configure applies new settings. It returns false if the caller must start new local lanes instead.
	Configure(Change) bool
	// Restart goes back to the start. It returns false if the caller must start new local lanes instead.
	Restart() bool
	Close()
}

// About describes a source as a whole.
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
	// Page is nil unless the game is a web page in a browser that we started.
	Page Page
	// Replay is set while that page goes back to a frame, and while it is paused there.
	Replay Replay

	// RunsSetup is set if the window's settings fully describe the lanes, so that they can be modelled again.
	// Otherwise, read the settings from each lane's status.
	RunsSetup bool
	// Complete is set if all frames are in, and no more will come.
	Complete bool
	// TimesOnly is set if the frames have times but no data from the game loop, as in a capture.
	TimesOnly bool
	// Streams lists a capture's sets of frames, such as one for each process. Stream is the set being shown.
	Streams []*captures.Stream
	Stream  *captures.Stream

	// Instruction says how to make a game connect, while none is connected.
	Instruction string
	// Unseen says why the probe may see no frame, and Refusal why the last game was refused. Either may be empty.
	Unseen, Refusal string
	// Invitation, if there is one, is a line that makes a game connect.
	Invitation string
	// Arrivals counts the games that have connected. Each brings its own settings.
	Arrivals int
	// Own has the latest game's own settings and parameters, each with the first value that the game reported.
	// OwnVersion changes whenever Own does.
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

// WhyNot returns the reason why the control does not work, for the user to read. It is empty if the control works.
func (a Ability) WhyNot() string { return a.whyNot }

// And returns an Ability that works only if both a and b work.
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
	Lanes                                  Ability // More lanes can be added, on modelled displays.
	Playback                               Ability // It can be played slower or faster.
	Record                                 Ability // The history can be saved as a recording.
}

// Change is new settings for every lane.
type Change struct {
	Specs []lanes.Spec
	// Patches has the settings to send to each lane: those that differ from before, and those that the user has just
	// chosen. Other settings are not sent, so a value that the game changed itself is kept.
	Patches []loopcore.Patch
	// Afresh asks for a new run, if the source can start one.
	Afresh bool
}

// View is how the window shows a source. It changes no result.
type View struct {
	Width, Height float64 // This is the size of one lane's canvas.
	Speed         float64 // This is the speed of playback, for any clock but the live one.
	// Until, if set, pauses a modelled run when it reaches this time.
	Until time.Duration
}

// Notice is something worth telling the user.
type Notice struct {
	Text    string
	IsError bool
}
