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
	// livePoll is how often shared memory is read. It is well within one frame of the inspector's window.
	livePoll = 5 * time.Millisecond
	// While a game shows no frames, we look for the reason this many times per firstFrameWait. By default that is once
	// a second.
	diagnosesPerWait = 5
)

// LiveOptions says how to attach to a program.
type LiveOptions struct {
	Command []string
	Dir     string // If this is empty, the game runs in our working folder.
	// Library returns the path of the probe. If it fails, the game still runs, because it may connect through a client.
	Library    func() (string, error)
	NoPictures bool
	NoSampling bool
	KeepOutput bool // This keeps the game's output for display in the window.
	// Script is played from each start of the game. It must pass CheckScript.
	Script probe.Script
	// Timeout decides how soon we look for the reason why a game shows no frames. 0 means probe.DefaultTimeout.
	Timeout time.Duration
}

func (o LiveOptions) firstFrameWait() time.Duration {
	return firstFrameWait(cmp.Or(o.Timeout, probe.DefaultTimeout))
}

func (o LiveOptions) line() process.Line { return process.Line{Args: o.Command, Dir: o.Dir} }

// live runs a program for "attach", and forwards its frames to the inspector. It implements source.Launcher.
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
	// probeArrivals counts the link's arrivals that we can account for: the probe's own, and those from before a
	// restart. Any further arrival means that the game has connected through its own client.
	probeArrivals     int
	hasDrawn          bool
	hasReportedDamage bool
	hasEndedInput     bool
	nextDiagnosis     time.Time
	noProbe           error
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
	l.nextDiagnosis = time.Now().Add(o.firstFrameWait())
	l.unseen.Store(new(l.diagnose().why))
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
		l.link.Tell("Stacks are not sampled, as " + why + ". The function behind a stall cannot be named.")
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
		l.probeArrivals = l.link.Arrivals()
	}
	if l.link.Arrivals() > l.probeArrivals {
		l.standAside()
		return
	}
	if l.memory != nil {
		l.readFrames()
	}
	if !l.hasDrawn && time.Now().After(l.nextDiagnosis) {
		l.reportWhyNoFrames()
	}
}

// standAside turns the probe off, because the game has connected through its own client.
func (l *live) standAside() {
	l.endInput(errors.New("the game connects by itself, so the probe is inactive, and cannot send it input"))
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
	// Check for the game's end before reading, so that the last frames of a game that has ended are still read.
	isOver := l.relay != nil && hasEnded(l.relay.pid)
	// Read only the frames written so far. Otherwise a very fast game could keep us from handling the inspector's
	// commands.
	for end := m.ringWritten.Load(); m.ringRead.Load() < end; {
		f, err := m.next()
		l.reportDamageOnce(err)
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
		l.reportDamageOnce(l.relay.add(f))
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

// endInput reports that the input script has ended or failed. It reports only once per run.
func (l *live) endInput(err error) {
	if len(l.options.Script) > 0 && !l.hasEndedInput {
		l.hasEndedInput = true
		l.link.EndInput(err)
	}
}

// adopt makes a drawing process end with the game, even if it has left the game's process group with setsid. A damaged
// frame could name any process, so first check that the process belongs to the game.
func (l *live) adopt(pid int64) {
	if l.memory.isSharedWith(pid) {
		l.Adopt(int(pid))
	}
}

// reportDamageOnce tells the user about the first damaged frame. It does nothing if err is nil.
func (l *live) reportDamageOnce(err error) {
	if err != nil && !l.hasReportedDamage {
		l.hasReportedDamage = true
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
		r.held = nil // A game that connected through its own client is being shown. Drop our frames, so that they do not pile up.
		return
	}
	if l.probeArrivals == 0 {
		l.link.Tell("The probe is preloaded into the game. " + AntiCheatWarning)
	}
	l.probeArrivals++
}

func (l *live) endRun() {
	if l.relay != nil {
		l.openFeed()
		l.relay.finish()
		l.relay = nil
	}
}

func (l *live) diagnose() diagnosis {
	if l.noProbe != nil {
		return diagnosis{why: l.noProbe.Error()}
	}
	return diagnoseGame(l.options.line(), process.InSession(l.ID()), l.memory.library.Name())
}

// reportWhyNoFrames looks for the reason why the game shows no frames. Once it has told the user a reason, it stops
// looking.
func (l *live) reportWhyNoFrames() {
	l.nextDiagnosis = time.Now().Add(l.options.firstFrameWait() / diagnosesPerWait)
	s := l.diagnose()
	if s.why == "" {
		return
	}
	l.unseen.Store(&s.why)
	if !s.isGo {
		l.link.Tell("No frame has been seen: " + s.why + ".")
		l.nextDiagnosis = time.Now().Add(math.MaxInt64)
	}
}

// State implements source.Launcher.
func (l *live) State() process.State {
	state := l.Launcher.State()
	state.Unseen = *l.unseen.Load()
	return state
}

// release unpauses the game, so that the game can handle a request to exit.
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
		// Turn the probe off first. Frames drawn during shutdown do not belong in the results.
		l.memory.standsAside.Store(1)
	}
	l.Launcher.Close()
	close(l.closing)
	l.working.Wait()
	l.closeMemory()
}
