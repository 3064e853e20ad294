package source

import (
	"sync"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/remote"
)

// Feed is one run of a game whose probe is read by our own process, so that it needs no socket. If a game connects
// through the socket, the Feed ends and ignores all further calls. Its methods are safe to call on any goroutine.
type Feed struct {
	inbox *inbox

	mu       sync.Mutex
	commands []loopcore.Command
}

// FedFrame is a frame, with what it drew. The Feed keeps references to its contents, so the caller must not reuse them.
type FedFrame struct {
	Report  *loopcore.Report
	Sample  motion.Sample
	Names   map[int64]string // These name the sample's series. Most frames leave them out.
	Picture []byte           // This is a JPEG, or nil.
}

// openFeed starts a new Feed. It returns nil while a game is connected through the socket.
func (b *inbox) openFeed(name string, abilities remote.Abilities, status loopcore.Status) *Feed {
	b.turn.Lock()
	defer b.turn.Unlock()
	if b.hasClient {
		return nil
	}
	b.endFeed()
	b.feed = &Feed{inbox: b}
	b.locked(func() { b.gameState.abilities = abilities })
	b.connected(name, status)
	return b.feed
}

// endFeed ends the open Feed, if there is one. The caller must hold b.turn.
func (b *inbox) endFeed() {
	if b.feed != nil {
		b.feed = nil
		b.disconnected()
	}
}

// setHasClient records whether a game is connected through the socket. While one is, only the server's goroutine
// delivers frames.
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

// SetStatus reports that the game has paused, resumed, or changed its settings.
func (f *Feed) SetStatus(status loopcore.Status) {
	f.whileOpen(func(b *inbox) { b.status(status) })
}

// Close ends the run.
func (f *Feed) Close() { f.whileOpen((*inbox).endFeed) }

// TakeCommands returns the commands that were sent since the last call. An Input command tells the game to start. It
// comes after the user's initial settings.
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
