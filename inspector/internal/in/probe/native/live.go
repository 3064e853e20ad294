package native

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
)

const (
	// livePoll is well within a frame of the inspector's window.
	livePoll = 5 * time.Millisecond
	// We look for a reason why a game cannot be seen so often in each unseenWait, which is usually once a second.
	looksInUnseenWait = 5
)

// LiveOptions says how to attach to a program.
type LiveOptions struct {
	Command []string
	Dir     string // With none, it runs in our own working folder.
	// Library finds the probe. Without it the game still runs, as it may connect by itself.
	Library    func() (string, error)
	NoPictures bool
	NoSampling bool
	KeepOutput bool // What the game prints is kept for its lane.
	// Script is played from each start of the game. It must pass CheckScript.
	Script probe.Script
	// Timeout is as for a Player, and 0 is the usual. It only decides how soon a game that draws nothing is looked into.
	Timeout time.Duration
}

func (o LiveOptions) unseenWait() time.Duration {
	return unseenWait(cmp.Or(o.Timeout, probe.DefaultTimeout))
}

func (o LiveOptions) line() process.Line { return process.Line{Args: o.Command, Dir: o.Dir} }

// live is a program that is being played, for an attached source.
type live struct {
	*process.Launcher
	options LiveOptions
	link    source.Link
	memory  *memory // It is nil if the game runs without the probe.

	unseen    atomic.Pointer[string]
	restarted atomic.Bool
	closing   chan struct{}
	working   sync.WaitGroup

	// Only the goroutine that follows the game uses these.
	relay *relay // It is nil while no process draws.
	// ownArrivals counts the arrivals that are not of the present game's own making.
	ownArrivals   int
	hasDrawn      bool
	toldOfDamage  bool
	hasEndedInput bool
	nextLook      time.Time
	noProbe       error
}

// Attach starts a program with the probe in it, and listens for it.
func Attach(o LiveOptions, observer source.Observer) (*source.Attached, error) {
	return source.Attach(func(link source.Link) (source.Launcher, error) { return launch(o, link) }, observer)
}

func launch(o LiveOptions, link source.Link) (*live, error) {
	l := &live{options: o, link: link, closing: make(chan struct{})}
	variables := []string{link.Variable()}
	l.memory, l.noProbe = prepare(o)
	if l.noProbe == nil {
		variables = append(variables, l.memory.environment()...)
	}
	if l.noProbe == nil && !o.NoSampling {
		l.askForSamples()
	}
	if len(o.Script) > 0 {
		if l.noProbe != nil {
			return nil, fmt.Errorf("--input needs the probe: %w", l.noProbe)
		}
		l.memory.shareScript(o.Script)
		variables = append(variables, usersX11()...)
	}
	if !o.KeepOutput {
		link.Output = nil
	}
	var err error
	if l.Launcher, err = process.Launch(o.line(), link.Output, variables...); err != nil {
		l.closeMemory()
		return nil, err
	}
	l.nextLook = time.Now().Add(o.unseenWait())
	l.unseen.Store(new(l.look().why))
	l.working.Go(l.follow)
	return l, nil
}

func prepare(o LiveOptions) (*memory, error) {
	if err := refuseAntiCheat(o.line()); err != nil {
		return nil, err
	}
	library, err := o.Library()
	if err != nil {
		return nil, err
	}
	m, err := newMemory(library)
	if err == nil && !o.NoPictures {
		m.pictures.Store(picturesOnRequest)
	}
	return m, err
}

func (l *live) askForSamples() {
	if why := whyNoSampling(); why != "" {
		l.link.Tell("Stacks are not sampled, as " + why + ". So a stall gets no function.")
		return
	}
	l.memory.wantsSamples = 1
}

func (l *live) closeMemory() {
	if l.memory != nil {
		l.memory.close()
	}
}

func (l *live) follow() {
	ticker := time.NewTicker(livePoll)
	defer ticker.Stop()
	for {
		select {
		case <-l.closing:
			l.poll()
			l.endRun()
			return
		case <-ticker.C:
			l.poll()
		}
	}
}

func (l *live) poll() {
	if l.restarted.Swap(false) && l.memory != nil && l.memory.standsAside.Swap(0) != 0 {
		l.ownArrivals = l.link.Arrivals()
	}
	if l.link.Arrivals() > l.ownArrivals {
		l.standAside()
		return
	}
	if l.memory != nil {
		l.readFrames()
	}
	if !l.hasDrawn && time.Now().After(l.nextLook) {
		l.tellWhyUnseen()
	}
}

// standAside leaves alone a game that speaks the protocol itself.
func (l *live) standAside() {
	l.endInput(errors.New("the game connects by itself, so the probe stands aside, and cannot give it input"))
	if l.memory != nil {
		l.memory.standsAside.Store(1)
	}
	if l.relay != nil {
		l.relay.finish()
		l.relay = nil
	}
}

func (l *live) readFrames() {
	m := l.memory
	m.heartbeat.Add(1)
	// This is asked first, so that the last frames of a game that has ended are still read.
	isOver := l.relay != nil && hasEnded(l.relay.pid)
	// A game that draws faster than we read must not keep us from the inspector's commands.
	for end := m.ringWritten.Load(); m.ringRead.Load() < end; {
		f, err := m.next()
		l.tellOfDamage(err)
		if f == nil {
			break
		}
		if l.relay == nil || !l.relay.continuesWith(f) {
			l.endRun()
			l.relay = newRelay(m, f, l.options, l.link.Tell)
			l.adopt(f.PID)
			l.hasDrawn = true
			l.hasEndedInput = false
			isOver = false
		}
		l.tellOfDamage(l.relay.add(f))
		l.followInput(f)
	}
	switch {
	case isOver:
		m.owner.CompareAndSwap(l.relay.pid, 0)
		l.endRun()
	case l.relay != nil:
		if l.relay.isReady() {
			l.openFeed()
		}
		l.relay.exchange()
	}
}

func (l *live) followInput(f *frame) {
	if why := whyInputMissed(f); why != "" {
		l.endInput(fmt.Errorf("at %.1fs, %s", (l.relay.timeline.gameTime + f.Ended).Seconds(), why))
	} else if f.has(frameInputEnded) {
		l.endInput(nil)
	}
}

// endInput tells once in a run.
func (l *live) endInput(err error) {
	if len(l.options.Script) > 0 && !l.hasEndedInput {
		l.hasEndedInput = true
		l.link.EndInput(err)
	}
}

// adopt has a process end with the game, even if it has left the game's group by
// setsid. A damaged frame may name any process, so it must be seen to be the game's.
func (l *live) adopt(pid int64) {
	if l.memory.isSharedWith(pid) {
		l.Adopt(int(pid))
	}
}

// tellOfDamage tells once, and does nothing with nil.
func (l *live) tellOfDamage(err error) {
	if err != nil && !l.toldOfDamage {
		l.toldOfDamage = true
		l.link.Tell("Frames were lost, as " + err.Error() + ".")
	}
}

func (l *live) openFeed() {
	r := l.relay
	if r.feed != nil {
		return
	}
	r.feed = l.link.OpenFeed(r.name, r.steering.abilities(), r.steering.status())
	if r.feed == nil {
		r.held = nil // They must not pile up while a game that connected by itself is shown.
		return
	}
	if l.ownArrivals == 0 {
		l.link.Tell("The probe is preloaded into the game. " + AntiCheatWarning)
	}
	l.ownArrivals++
}

func (l *live) endRun() {
	if l.relay != nil {
		l.openFeed()
		l.relay.finish()
		l.relay = nil
	}
}

func (l *live) look() sight {
	if l.noProbe != nil {
		return sight{why: l.noProbe.Error()}
	}
	return lookAtGame(l.options.line(), process.InSession(l.ID()), l.memory.library.Name())
}

// tellWhyUnseen tells once.
func (l *live) tellWhyUnseen() {
	l.nextLook = time.Now().Add(l.options.unseenWait() / looksInUnseenWait)
	s := l.look()
	if s.why == "" {
		return
	}
	l.unseen.Store(&s.why)
	if !s.isGo {
		l.link.Tell("No frame has been seen: " + s.why + ".")
		l.nextLook = time.Now().Add(math.MaxInt64)
	}
}

// State implements source.Launcher.
func (l *live) State() process.State {
	state := l.Launcher.State()
	state.Unseen = *l.unseen.Load()
	return state
}

// release lets the game run, so that it can hear that it is asked to end.
func (l *live) release() {
	if l.memory != nil {
		l.memory.lastAllowed.Store(math.MaxInt64)
	}
}

// Restart implements source.Launcher.
func (l *live) Restart() {
	l.release()
	l.restarted.Store(true)
	l.Launcher.Restart()
}

// Close implements source.Launcher.
func (l *live) Close() {
	if l.memory != nil {
		// The frames of a game that is shutting down are no part of its play.
		l.memory.standsAside.Store(1)
	}
	l.Launcher.Close()
	close(l.closing)
	l.working.Wait()
	l.closeMemory()
}
