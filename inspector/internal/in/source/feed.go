package source

import (
	"sync"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/remote"
)

// Feed is one run of a game whose probe is read in our own process, so that it
// needs no socket. A game that connects by itself ends it, and from then on it
// takes nothing. Its methods are safe on any goroutine.
type Feed struct {
	inbox *inbox

	mu       sync.Mutex
	commands []loopcore.Command
}

// FedFrame is a frame with what it drew. The Feed keeps all of it.
type FedFrame struct {
	Report  *loopcore.Report
	Sample  motion.Sample
	Names   map[int64]string // These name the sample's series. Most frames leave them out.
	Picture []byte           // This is a JPEG, or nil.
}

// openFeed returns nil while a game is connected by itself.
func (b *inbox) openFeed(name string, abilities remote.Abilities, status loopcore.Status) *Feed {
	b.turn.Lock()
	defer b.turn.Unlock()
	if b.hasClient {
		return nil
	}
	b.endFeed()
	b.feed = &Feed{inbox: b}
	b.locked(func() { b.heard.abilities = abilities })
	b.connected(name, status)
	return b.feed
}

// endFeed needs the turn held.
func (b *inbox) endFeed() {
	if b.feed != nil {
		b.feed = nil
		b.disconnected()
	}
}

// setHasClient gives the inbox to the server's goroutine, or takes it back.
func (b *inbox) setHasClient(hasClient bool) {
	b.turn.Lock()
	defer b.turn.Unlock()
	b.endFeed()
	b.hasClient = hasClient
}

func (f *Feed) whileOpen(do func(*inbox)) {
	f.inbox.turn.Lock()
	defer f.inbox.turn.Unlock()
	if f.inbox.feed == f {
		do(f.inbox)
	}
}

// Add takes the run's next frame, which must have passed its Check.
func (f *Feed) Add(frame FedFrame) {
	f.whileOpen(func(b *inbox) {
		b.noteNames(frame.Names)
		b.meter.AddSample(frame.Sample)
		b.frame(frame.Report)
		b.showPicture(frame.Picture)
	})
}

// SetStatus says that the game has paused, gone on, or taken new settings.
func (f *Feed) SetStatus(status loopcore.Status) {
	f.whileOpen(func(b *inbox) { b.status(status) })
}

// Close ends the run.
func (f *Feed) Close() { f.whileOpen((*inbox).endFeed) }

// TakeCommands returns those that have come since the last call. An Input command
// is the cue, which follows the user's first settings.
func (f *Feed) TakeCommands() []loopcore.Command {
	f.mu.Lock()
	defer f.mu.Unlock()
	commands := f.commands
	f.commands = nil
	return commands
}

func (f *Feed) send(c loopcore.Command) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.commands = append(f.commands, c)
}
