package source

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/process"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/remote"
)

// Attached is a game in another process. Its history is kept after the game exits. A game that connects later continues
// in the same lane, as a new run.
type Attached struct {
	lane       Lane
	inbox      *inbox
	server     *remote.Server
	launcher   Launcher // It is nil if we did not start the game.
	output     process.Output
	afterClose func() // It may be nil.

	instruction, invitation string
	awaitedArrival          int // A restart is finished when the count of connections reaches this.

	wantsCue bool
	lastCued int // This is the count of connections when cue last told a game to start.

	game         gameState // This is the state at the last Poll.
	lastActivity time.Time // This is when the game last sent a frame, or had a reason not to, such as a pause.
}

// Launcher is a game that we started: a command, or a page in a browser.
type Launcher interface {
	// State and Restart never block.
	State() process.State
	Restart()
	Close()
}

// Link has the address and the callbacks that a Launcher needs from the inspector.
type Link struct {
	Address string
	// OpenFeed starts a run whose frames the launcher passes in directly. It returns nil while a game is connected
	// through the socket.
	OpenFeed func(name string, abilities remote.Abilities, status loopcore.Status) *Feed
	// A launcher that can take screenshots calls ShowPicture each time that PictureWanted receives a value.
	PictureWanted <-chan struct{}
	ShowPicture   func(jpeg []byte)
	// Arrivals returns how many games have connected. Tell shows the user a notice.
	Arrivals  func() int
	Tell      func(text string)
	TellError func(error)
	// EndInput reports that an input script has finished, or the error that stopped it.
	EndInput func(error)
	// Replaying announces that a page is about to reload, and continue its run from the given frame. Frame 0 cancels
	// that.
	Replaying func(frame int64)
	// Reloading gives the reason why the game is about to restart. The user sees the reason when the new run starts.
	Reloading func(why string)
	// NamePlaces sets how stack traces in a game's texts are turned into source locations. newNamer is called for each
	// run, because a reload can change the code.
	NamePlaces func(newNamer func() Namer)
	// SampleWith sets the Sampler, for a game whose stack samples do not come with its frames.
	SampleWith func(Sampler)
	// Output receives what the game prints, if the launcher captures it.
	Output *process.Output
}

// Variable returns the address as an environment variable, in the form NAME=value.
func (l Link) Variable() string { return remote.AddrVariable + "=" + l.Address }

// Launch starts a game. It returns a nil Launcher if the user will start the game instead.
type Launch func(Link) (Launcher, error)

// Command launches a program, with the address in its environment.
func Command(command []string) Launch { return CommandLine(process.Line{Args: command}, false) }

// CommandLine is like Command, but can set the working directory, and capture what the program prints.
func CommandLine(line process.Line, keepOutput bool) Launch {
	return func(link Link) (Launcher, error) {
		if len(line.Args) == 0 {
			return nil, nil
		}
		if !keepOutput {
			link.Output = nil
		}
		return process.Launch(line, link.Output, link.Variable())
	}
}

// Attach listens for a game, and launches it.
func Attach(launch Launch, observer Observer) (*Attached, error) {
	s := &Attached{inbox: newInbox(observer)}
	var err error
	if s.server, err = remote.Listen(s.inbox.handler()); err != nil {
		return nil, err
	}
	link := Link{
		Address: s.server.Addr(), OpenFeed: s.inbox.openFeed, PictureWanted: s.inbox.pictureWanted, ShowPicture: s.inbox.showPicture,
		Arrivals: s.inbox.arrivals, Tell: s.inbox.notify, Reloading: s.inbox.expectReload, Output: &s.output,
		SampleWith: s.inbox.sampleWith,
		NamePlaces: s.inbox.namePlaces, TellError: s.inbox.notifyError, EndInput: s.inbox.endInput, Replaying: s.inbox.expectReplay,
	}
	s.launcher, err = launch(link)
	if err != nil {
		s.server.Close()
		return nil, err
	}
	s.Invite("To connect a game that has ebitenscope, remote.Attach or a client, start it with:", link.Variable())
	return s, nil
}

// Invite sets what the user is shown while no game is connected: an instruction, and the line that makes a game
// connect.
func (s *Attached) Invite(instruction, line string) {
	s.instruction = instruction
	s.invitation = line
	s.updateLane()
}

// AfterClose registers a function for Close to call, to stop something that only this game needs.
func (s *Attached) AfterClose(stop func()) { s.afterClose = sync.OnceFunc(stop) }

// GiveCues makes Poll send a "start" command to each game that connects. A page waits for that command, so that its
// very first frame has the user's settings, breakpoints and pause. A Feed always gets the command.
func (s *Attached) GiveCues() { s.wantsCue = true }

// cue tells a waiting game to start, now that it has its settings.
func (s *Attached) cue() {
	if s.lastCued == s.game.arrivals {
		return
	}
	if s.game.feed != nil || s.wantsCue {
		s.lastCued = s.game.arrivals
		s.command(loopcore.Command{Op: loopcore.Input, Name: "start", Value: 1})
	}
}

func (s *Attached) command(c loopcore.Command) {
	if s.game.feed != nil {
		s.game.feed.send(c)
	} else {
		s.server.Send(c)
	}
}

// Invitation is the line that makes a game connect.
func (s *Attached) Invitation() string { return s.invitation }

// Progress is the state of an attached game's connection, process and input script.
type Progress struct {
	Arrivals  int
	Connected bool
	// Refusals counts the games that were refused. LastRefused is set if no
	// game has connected since the last of those.
	Refusals    int
	LastRefused bool
	Process     process.State
	// Error is the first error that any run reported. HasStopped is set if an error ended the last run's loop.
	Error      string
	HasStopped bool
	// InputHasEnded is set once a script has been played, or has failed with InputErr.
	InputHasEnded bool
	InputErr      error
}

// Progress returns the state at the last Poll. Only the Process field is read at the time of the call.
func (s *Attached) Progress() Progress {
	p := Progress{Arrivals: s.game.arrivals, Connected: s.game.connected, Refusals: s.game.refusals, LastRefused: s.game.refusal != nil}
	p.Error = s.game.firstError
	p.HasStopped = s.game.hasStopped
	p.InputHasEnded = s.game.inputHasEnded
	p.InputErr = s.game.inputErr
	if s.launcher != nil {
		p.Process = s.launcher.State()
	}
	return p
}

// Lanes implements Source.
func (s *Attached) Lanes() []*Lane { return []*Lane{&s.lane} }

// Poll implements Source.
func (s *Attached) Poll() []Notice {
	s.cue()
	before := s.game
	var notices []Notice
	s.game, notices = s.inbox.take()
	active := !s.game.connected || s.game.status.Paused || s.game.replay.IsUnderWay() || s.game.arrivals != before.arrivals
	s.inbox.queue.Drain(func(r *loopcore.Report) {
		active = true
		if r.Flags&(loopcore.Restarted|loopcore.Rewound) == loopcore.Restarted {
			s.lane.restartMeter() // The figures cover one run only.
		}
		s.lane.add(r)
		s.trackDrawing(r)
	})
	if active {
		s.lastActivity = time.Now()
	}
	s.updateLane()
	return notices
}

func (s *Attached) updateLane() {
	lane := &s.lane
	lane.Title = cmp.Or(s.game.name, unnamedGame)
	lane.knownKeys = s.game.abilities.Keys
	lane.newestPicture = s.game.picture
	lane.Pictures = s.game.pictures
	lane.Output, lane.OutputLines = s.output.Lines()
	lane.Status = s.game.status
	if s.game.arrivals == 0 {
		lane.Status = loopcore.Status{Settings: loopcore.Defaults(), OwnLoop: true}
	}
	if at, ok := lane.Now(); ok {
		f := lane.History.Frame(at)
		if !lane.Status.Paused {
			lane.Status.Frame = *f
		}
		lane.Status.Frame.Flags = f.Flags
		lane.Status.Account.Held = max(f.Held.Seconds(), f.Alpha*f.Step)
		lane.Status.Account.Step = f.Step
	}

	// Allow two extra frame times, so that a game with very long frames is not reported as hung.
	lane.Hang = Hang{}
	if silence := time.Since(s.lastActivity); s.game.connected && silence >= hungAfter+2*lane.Status.Frame.Interval {
		lane.Hang = Hang{true, fmt.Sprintf("The game has sent no frame for %.0f s.", silence.Seconds())}
	}

	if !s.game.connected {
		lane.Status.Reason = ""
	}
	s.showReplay()
}

// About implements Source.
func (s *Attached) About() About {
	about := About{Title: s.lane.Title, Arrivals: s.game.arrivals, Own: s.game.own, OwnVersion: s.game.ownVersion}
	about.Attached = true
	about.Page = s.page()
	about.Replay = s.replay()
	launched := s.Progress().Process
	about.State, about.Clock = s.state(launched)
	if about.State == Ended && launched.Exited {
		about.Exit = launched.How
		about.Failed = launched.Failed || launched.Err != nil
	}
	if !s.game.connected {
		about.Instruction = s.instruction
		about.Invitation = s.Invitation()
	}
	if s.game.arrivals == 0 {
		about.Unseen = launched.Unseen
	}
	if s.game.refusal != nil {
		about.Refusal = s.game.refusal.Text
	}
	return about
}

// state returns the game's State, and a description of it for the user.
func (s *Attached) state(launched process.State) (State, string) {
	const restarting = "Starting the game again"
	switch {
	case launched.Restarting:
		return Waiting, restarting
	case s.game.connected, s.replay().IsUnderWay():
		return Live, "Attached, live"
	case launched.Err != nil:
		return Ended, launched.Err.Error()
	case launched.Exited && !launched.HasChildren:
		return Ended, "The game ended: " + launched.How
	case s.game.arrivals < s.awaitedArrival:
		return Waiting, restarting
	case s.game.arrivals > 0:
		return Ended, "The game has gone"
	}
	return Waiting, "Waiting for a game"
}

// obeys returns whether the game has said that it supports a command. doing names the action, for the reason why not.
func (s *Attached) obeys(op loopcore.Op, doing string) Ability {
	if !s.game.connected && !s.replay().IsUnderWay() {
		return lacking("no game is connected")
	}
	if !slices.Contains(s.game.abilities.Commands, op) {
		return lacking("the game says that it cannot " + doing)
	}
	return Ability{}
}

// Can implements Source.
func (s *Attached) Can() Abilities {
	elsewhere := lacking("the game runs in another process")
	can := Abilities{
		Pause:      s.obeys(loopcore.Pause, "pause"),
		StepUpdate: s.obeys(loopcore.StepUpdate, "step by an update"),
		StepFrame:  s.obeys(loopcore.StepFrame, "step by a frame"),
		Settings:   s.obeys(loopcore.Set, "change its settings"),
		Rewind:     lacking("an attached game cannot rewind; record it, and open the recording"),
		StepLine:   elsewhere,
		Scrub:      elsewhere,
		Lanes:      elsewhere,
		Playback:   elsewhere,
	}
	// Breakpoints can be set before a game connects.
	if s.game.connected {
		can.Breakpoints = s.obeys(loopcore.Break, "stop at breakpoints")
		if len(s.game.abilities.Keys) == 0 && len(s.game.status.Params) == 0 {
			can.Settings = lacking("the game keeps its own timestep, and tells of no setting")
		}
	}
	if s.page() != nil {
		can.Rewind = lacking("a page goes back by frames; select one in the timeline, and choose Go back here")
	}
	if s.launcher == nil {
		can.Restart = lacking("loopscope did not start this game")
	}
	return can
}

// Takes implements Source.
func (s *Attached) Takes(key string) Ability {
	var takes Ability
	switch {
	case s.lane.Status.OwnLoop && !lanes.IsParam(key) && s.lane.Knows(key):
		// The game has listed this key itself, as a page does for its refresh rate. So it accepts the key.
	case !lanes.Applies(key, loopcore.InAttachedGame):
		takes = lacking("the game has its own scene, clock and display")
	case lanes.IsParam(key) && !hasParam(s.game.status.Params, key):
		takes = lacking("the game does not have this parameter")
	case !s.lane.Knows(key):
		takes = lacking("the game does not have this setting")
	}
	return s.Can().Settings.And(takes)
}

// Send implements Source.
func (s *Attached) Send(_ int, c loopcore.Command) {
	// Input is not forwarded, because the game reads input from its own window.
	if c.Op != loopcore.Input && slices.Contains(s.game.abilities.Commands, requiredCommand(c.Op)) {
		s.command(c)
	}
}

// requiredCommand returns the command that a game must list in order to receive op. A game that lists Pause also gets Resume.
func requiredCommand(op loopcore.Op) loopcore.Op {
	if op == loopcore.Resume {
		return loopcore.Pause
	}
	return op
}

// Configure implements Source. The game takes the first lane's settings.
func (s *Attached) Configure(c Change) bool {
	patch := loopcore.Patch{}
	for key, text := range c.Patches[0] {
		if s.Takes(key).OK() {
			patch[key] = text
		}
	}
	if len(patch) > 0 {
		s.command(loopcore.Command{Op: loopcore.Set, Patch: patch})
	}
	return true
}

// Restart implements Source.
func (s *Attached) Restart() bool {
	if s.launcher != nil {
		s.inbox.expectEnd()
		s.awaitedArrival = s.game.arrivals + 1
		s.launcher.Restart()
	}
	return true
}

// Visit implements Source.
func (s *Attached) Visit(int, int64) {}

// SetView implements Source.
func (s *Attached) SetView(View) {}

// Close ends a game that we started, and only disconnects from any other game. It may be called on another goroutine,
// once the source is no longer used.
func (s *Attached) Close() {
	if s.launcher != nil {
		if !s.launcher.State().Exited {
			s.inbox.expectEnd()
		}
		s.launcher.Close()
	}
	s.server.Close()
	if s.afterClose != nil {
		s.afterClose()
	}
}
