package source

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/remote"
)

const unnamedGame = "a game"

// mostNotices limits the notices between two polls. A game that keeps reconnecting and being refused could make any
// number.
const mostNotices = 64

// Observer receives an attached game's runs and frames. It is called on the goroutine of the server, or of a Feed.
type Observer interface {
	StartRun(game string)
	Add(*loopcore.Report)
	// CutOff says that the last frames of the run may be missing.
	CutOff()
}

// CutOffWarning is the message for a run whose last frames may be missing.
const CutOffWarning = "the run ended with no goodbye from the game, so its last frames may be missing"

// inbox holds the data from the server's goroutines, or from a Feed, until Poll collects it.
type inbox struct {
	queue         loopcore.Queue
	observer      Observer
	pictureWanted chan struct{}

	// Only one game delivers frames at a time: a client of the server, or else a Feed. turn guards the two fields
	// below.
	turn      sync.Mutex
	hasClient bool
	feed      *Feed

	// Only the goroutine that receives the game's messages uses these fields.
	meter              *motion.Meter
	lastPictureRequest time.Time
	// firstIndex is the Index of this connection's first frame, or 0 until that frame arrives.
	firstIndex int64
	newNames   map[int64]string
	names      runNames
	runSampler Sampler // It is nil if the game's frames come with their stacks, or have none.

	mu                 sync.Mutex
	gameState          gameState
	notices            []Notice
	unrecordedPicture  []byte
	warnedOfBadPicture bool
	drawings           map[frameKey]motion.Drawing // These belong to the frames in the queue.
	whyReloaded        string
	newNamer           func() Namer // It is nil for a game whose texts are printed as they come.
	sampler            Sampler
	mayReplay          bool // The page was asked to go back, and no new run has started since.
	runs               int
	endExpected        bool // We are ending the game ourselves.
}

// gameState is the state of the game that connected last.
type gameState struct {
	arrivals  int
	connected bool
	feed      *Feed // It is nil for a client of the server.
	name      string
	abilities remote.Abilities
	status    loopcore.Status

	own        loopcore.Status
	ownKeys    []string
	ownVersion int

	picture  []byte
	pictures int64

	firstError string // This is the first error in any run.
	lastError  string // It is empty while the present run has had none.
	hasStopped bool

	replay        Replay
	inputHasEnded bool
	inputErr      error

	refusals int
	refusal  *Notice // It is nil once another game has connected.
}

// takeStatus stores a new status. It also saves in h.own the value of each setting or parameter that the game reports
// for the first time.
func (h *gameState) takeStatus(s loopcore.Status) {
	h.status = s
	values := s.Settings.Patch()
	for _, key := range h.abilities.Keys {
		if !slices.Contains(h.ownKeys, key) {
			h.own.Settings, _ = h.own.Settings.Apply(loopcore.Patch{key: values[key]}) // The value was parsed before, so it is valid.
			h.ownKeys = append(slices.Clip(h.ownKeys), key)
			h.ownVersion++
		}
	}
	for _, p := range s.Params {
		if len(h.own.Params) < mostParams && !hasParam(h.own.Params, lanes.ParamKey(p.Name)) {
			h.own.Params = append(slices.Clip(h.own.Params), p)
			h.ownVersion++
		}
	}
}

// mostParams is high enough for a game that has different parameters in each level.
const mostParams = 1024

func hasParam(params []loopcore.Param, key string) bool {
	return slices.ContainsFunc(params, func(p loopcore.Param) bool { return lanes.ParamKey(p.Name) == key })
}

func newInbox(observer Observer) *inbox {
	return &inbox{observer: observer, pictureWanted: make(chan struct{}, 1)}
}

func (b *inbox) locked(f func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f()
}

func (b *inbox) take() (h gameState, notices []Notice) {
	b.locked(func() {
		h = b.gameState
		notices = b.notices
		b.notices = nil
	})
	return h, notices
}

func (b *inbox) expectEnd() { b.locked(func() { b.endExpected = true }) }

func (b *inbox) expectReload(why string) {
	b.locked(func() {
		b.endExpected = true
		b.whyReloaded = why
	})
}

func (b *inbox) arrivals() (count int) {
	b.locked(func() { count = b.gameState.arrivals })
	return count
}

func (b *inbox) notify(text string) { b.locked(func() { b.tell(Notice{Text: text}) }) }

func (b *inbox) notifyError(err error) {
	b.locked(func() { b.tell(Notice{Text: err.Error(), IsError: true}) })
}

func (b *inbox) endInput(err error) {
	if err != nil {
		err = fmt.Errorf("--input: %w", err)
		b.notifyError(err)
	}
	b.locked(func() {
		b.gameState.inputHasEnded = true
		b.gameState.inputErr = err
	})
}

// tell queues a notice for the user. The caller must hold b.mu.
func (b *inbox) tell(n Notice) {
	if len(b.notices) < mostNotices {
		b.notices = append(b.notices, n)
	}
}

func (b *inbox) handler() remote.Handler {
	return remote.Handler{
		Abilities: func(a remote.Abilities) {
			b.setHasClient(true) // Abilities is the first callback for a new client.
			b.locked(func() { b.gameState.abilities = a })
		},
		Disconnected: func() {
			b.disconnected()
			b.setHasClient(false)
		},
		Status:    b.status,
		Other:     b.other,
		Connected: b.connected,
		Frame:     b.frame,
		CutOff:    b.cutOff,
		Refused:   b.refused,
	}
}

func (b *inbox) connected(name string, s loopcore.Status) {
	name = cmp.Or(name, unnamedGame)
	isReplay := b.isReplay(s)
	if !isReplay {
		b.firstIndex = 0
		b.observer.StartRun(name)
	}
	b.newNames = nil
	b.startNaming()
	b.startSampling()
	b.meter = motion.NewMeter(b.pass)
	b.locked(func() {
		h := &b.gameState
		h.arrivals++
		h.connected = true
		h.feed = b.feed
		h.name = name
		h.own, h.status = s, s
		h.ownKeys = h.abilities.Keys
		h.ownVersion++
		h.refusal = nil
		h.lastError = ""
		h.hasStopped = false
		b.endExpected = false
		b.warnedOfBadPicture = false
		if !isReplay {
			b.runs++
		}
		if !isReplay && b.runs > 1 {
			why := cmp.Or(b.whyReloaded, name+" has connected, in place of the last game.")
			b.tell(Notice{Text: fmt.Sprintf("Run %d starts: %s", b.runs, why)})
		}
		b.whyReloaded = ""
	})
}

func (b *inbox) status(s loopcore.Status) {
	if s.Paused {
		b.meter.Flush()
		b.wantPicture()
	}
	b.locked(func() { b.gameState.takeStatus(s) })
}

func (b *inbox) disconnected() {
	b.meter.Flush()
	b.locked(func() { b.gameState.connected = false })
}

// other handles the message types that package remote does not read itself. It ignores unknown types.
func (b *inbox) other(messageType string, data []byte) error {
	switch messageType {
	case "drawn":
		return b.readDrawn(data)
	case "labels":
		b.readLabels(data)
	case "late":
		b.readLateFrames(data)
	case "replay":
		b.readReplay(data)
	case "picture":
		return b.readPicture(data)
	case "error":
		return b.readError(data)
	}
	return nil
}

// readError handles an error that the game did not catch. If the game repeats an error, the user is told only once.
func (b *inbox) readError(data []byte) error {
	var m struct {
		Text    string `json:"text"`
		Stopped bool   `json:"stopped"`
	}
	// An older game may use the type "error" for a message of its own. Ignore such a message instead of refusing the
	// game.
	if json.Unmarshal(data, &m) != nil || m.Text == "" {
		return nil //nolint:nilerr // See above.
	}
	text := b.names.nameError(m.Text)
	// 400 characters fill a few lines of the window.
	text = fmt.Sprintf("%.400s", text)
	b.locked(func() {
		h := &b.gameState
		if text != h.lastError {
			b.tell(Notice{Text: readable.Sentence(text), IsError: true})
		}
		h.firstError = cmp.Or(h.firstError, text)
		h.lastError = text
		h.hasStopped = m.Stopped
	})
	return nil
}

func (b *inbox) frame(r *loopcore.Report) {
	b.names.labelZones(r.Zones)
	b.addPicture(r)
	b.addStacks(r)
	b.meter.Add(r)
}

// pass queues a frame for Poll and gives it to the observer, once the frame's motion has been measured.
func (b *inbox) pass(r *loopcore.Report) {
	switch {
	case b.firstIndex == 0:
		// This frame starts a run. Clear Rewound, so that it does not replace any frame of the previous game.
		r.Flags = r.Flags&^loopcore.Rewound | loopcore.Restarted
		b.firstIndex = r.Index
	case r.Flags&loopcore.Rewound != 0 && r.Index <= b.firstIndex:
		// This rewind replaces every frame that we have of the run, so the frame becomes the run's first.
		r.Flags |= loopcore.Restarted
		b.firstIndex = r.Index
	}
	b.storeDrawing(r)
	b.queue.Push(r)
	if r.Flags&loopcore.Rewound != 0 {
		b.locked(func() { b.gameState.replay = Replay{} })
	}
	b.observer.Add(r)
}

func (b *inbox) cutOff() {
	expected := false
	b.locked(func() {
		expected = b.endExpected
		if !expected {
			b.tell(Notice{Text: "Warning: " + CutOffWarning + "."})
		}
	})
	if !expected {
		b.observer.CutOff()
	}
}

func (b *inbox) refused(reason string) {
	b.locked(func() {
		b.gameState.refusals++
		b.gameState.refusal = &Notice{Text: "A game was refused: " + reason, IsError: true}
		b.tell(*b.gameState.refusal)
	})
}
