package source

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
)

// snapshotReach limits the search backwards for a snapshot, in frames. That is enough, because a loop takes a snapshot
// at least every 2,048 phases, and a frame has several phases.
const snapshotReach = 2048

type gameMaker = func(loopcore.Settings) (loopcore.Game, error)

// playhead plays a history's events up to any update.
type playhead struct {
	history *loopcore.History
	player  recording.Player

	started bool
	at      int64 // This is the position of the current frame.
	updates int32 // This is how many of that frame's updates have run.
	fault   error // This is the first error since playing last started from a snapshot.
}

// moveTo plays to the frame at position at, after the given number of its updates. It returns true if it could continue
// from its previous position, and false if it had to start again from a snapshot.
func (p *playhead) moveTo(at int64, updates int32) (playedOn bool) {
	h := p.history
	if p.started && at == p.at && updates == p.updates {
		return true
	}
	betweenFrames := p.started && p.updates == h.Frame(p.at).Updates
	first, _ := h.Bounds()
	from := at
	for {
		playedOn = betweenFrames && from == p.at+1
		startsHere := len(h.Report(from).State) > 0 || h.Frame(from).Flags&loopcore.Restarted != 0
		if playedOn || startsHere || from == max(first, at-snapshotReach) {
			break
		}
		from--
	}
	if !playedOn {
		p.player = recording.Player{New: p.player.New}
		p.fault = nil
	}
	for position := from; position <= at; position++ {
		r := h.Report(position)
		if position == at && updates < r.Updates {
			r.Events = upToUpdate(r.Events, updates)
		}
		p.play(&r)
	}
	p.started = true
	p.at, p.updates = at, updates
	return playedOn
}

func (p *playhead) play(r *loopcore.Report) {
	err := p.player.Play(r)
	if err == nil || p.fault != nil {
		return
	}
	p.fault = err
	if _, differs := errors.AsType[*recording.Mismatch](err); !differs {
		p.player.New = nil // The game cannot be made or restored.
	}
}

// upToUpdate returns the events that come before update n+1, so the result has n updates.
func upToUpdate(events []loopcore.Event, n int32) []loopcore.Event {
	for i, e := range events {
		if e.Kind != loopcore.EventUpdate {
			continue
		}
		if n == 0 {
			return events[:i]
		}
		n--
	}
	return events
}

// moment is what a replayer is asked to draw.
type moment struct {
	at      int64
	updates int32
	alpha   float64
	blend   loopcore.Blend
	view    View
}

// replayer runs a recording's game on its own goroutine, so that the window keeps working if the game hangs or panics.
// The history must not change while it runs.
type replayer struct {
	requests loopcore.Mailbox[moment]
	stop     context.CancelFunc
	pending  sync.WaitGroup

	// Only its own goroutine uses these.
	playhead playhead
	trail    lanes.Trail
	last     moment

	mu        sync.Mutex
	news      *drawn
	busySince time.Time // It is zero while the replayer is idle.
}

// drawn is the result of drawing a moment.
type drawn struct {
	canvas *loopcore.Canvas // It is nil if there is no game to draw.
	fault  error
	panic  string
}

func startReplayer(history *loopcore.History, newGame gameMaker) *replayer {
	r := &replayer{playhead: playhead{history: history, player: recording.Player{New: newGame}}}
	var ctx context.Context
	ctx, r.stop = context.WithCancel(context.Background())
	go r.run(ctx)
	return r
}

func (r *replayer) ask(m moment) {
	r.pending.Add(1)
	r.requests.Send(m, false)
}

func (r *replayer) wait(ctx context.Context) {
	idle := make(chan struct{})
	go func() {
		r.pending.Wait()
		close(idle)
	}()
	select {
	case <-idle:
	case <-ctx.Done():
	}
}

func (r *replayer) run(ctx context.Context) {
	var outcome drawn
	for ctx.Err() == nil {
		moments, untilMail, _ := r.requests.Take(ctx)
		for _, m := range worthDrawing(moments) {
			if outcome.panic != "" || ctx.Err() != nil {
				break
			}
			r.publish(nil, time.Now())
			outcome = r.draw(m)
			r.publish(new(outcome), time.Time{})
		}
		r.pending.Add(-len(moments))
		<-untilMail.Done()
	}
}

// worthDrawing skips requests that are out of date. It keeps the last moment, and the consecutive frames just before
// it, which are needed for the motion trail.
func worthDrawing(moments []moment) []moment {
	from := max(len(moments)-1, 0)
	for from > 0 && len(moments)-from < lanes.TrailFrames && moments[from-1].at+1 == moments[from].at {
		from--
	}
	return moments[from:]
}

func (r *replayer) draw(m moment) (outcome drawn) {
	defer func() {
		if cause := recover(); cause != nil {
			outcome = drawn{panic: describePanic(cause)}
		}
	}()
	playedOn := r.playhead.moveTo(m.at, m.updates)
	viewChanged := m.view != r.last.view
	r.last = m
	if !playedOn || viewChanged {
		r.trail = lanes.Trail{}
	}
	outcome.fault = r.playhead.fault
	if game := r.playhead.player.Game; game != nil {
		outcome.canvas = &loopcore.Canvas{Width: m.view.Width, Height: m.view.Height, Blend: m.blend}
		game.Render(outcome.canvas, m.alpha)
		if !viewChanged {
			r.trail.Note(outcome.canvas)
		}
		r.trail.AddGhosts(outcome.canvas)
	}
	return outcome
}

func (r *replayer) publish(news *drawn, busySince time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if news != nil {
		r.news = news
	}
	r.busySince = busySince
}

func (r *replayer) copyToLane(lane *Lane) {
	r.mu.Lock()
	defer r.mu.Unlock()
	lane.Hang = Hang{}
	if !r.busySince.IsZero() {
		lane.Hang = hangInCall(time.Since(r.busySince))
	}
	if r.news == nil {
		return
	}
	lane.Canvas = r.news.canvas
	lane.Pictures++
	lane.Panic = r.news.panic
	if lane.Panic != "" {
		lane.Status.Paused = true
	}
	lane.Status.Reason = ""
	if r.news.fault != nil {
		lane.Status.Reason = r.news.fault.Error()
	}
	r.news = nil
}
