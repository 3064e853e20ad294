package web

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/inspector"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

const crashReason = "the page crashed: the browser's process for it died, as it does when a page runs out of memory"

var (
	errCrashed = probe.Undecided{Reason: crashReason}
	// errLateCode ends a run in which the page loaded a script while its time was advancing. The run is then
	// repeated stepwise.
	errLateCode = errors.New("the page loads code while it plays")
)

// Player plays a page on modelled displays. Every run starts with empty storage, the same random numbers and the
// same input, so runs do not affect each other. Several runs may be played at once.
type Player struct {
	browser *Browser
	page    Page
	address string
	server  *server
	tabs    *tabs
	catalog *code.Catalog
	setup   Setup
	timeout time.Duration
	// isStepwise is set for a page that loads code while it plays. The probe cannot see an import(), and only the
	// browser can report it. So such a page is played one frame per call, which is slower.
	isStepwise atomic.Bool
}

// NewPlayer serves the page until Close. A page that does not answer for the timeout counts as hung.
func NewPlayer(b *Browser, p Page, setup Setup, timeout time.Duration) (*Player, error) {
	if b.options.Isolate && !p.IsFile() {
		return nil, errors.New("--isolate keeps a page to its folder, so it takes no address")
	}
	address, server, err := p.open("")
	catalog := p.catalog(address, b.options.Isolate)
	return &Player{browser: b, page: p, address: address, server: server, tabs: newTabs(b, address, setup), catalog: catalog, setup: setup, timeout: timeout}, err
}

// Close closes the page's tabs, and stops serving it.
func (p *Player) Close() {
	p.tabs.closeAll()
	p.server.close()
}

// Play implements probe.Player.
func (p *Player) Play(ctx context.Context, plan probe.Plan) (probe.Trace, error) {
	trace, err := p.playOnce(ctx, plan)
	if errors.Is(err, errLateCode) {
		p.isStepwise.Store(true)
		return p.playOnce(ctx, plan)
	}
	return trace, err
}

func (p *Player) playOnce(ctx context.Context, plan probe.Plan) (probe.Trace, error) {
	taken, err := p.tabs.take(ctx)
	if err != nil {
		return probe.Trace{}, err
	}
	r := &run{player: p, plan: plan, unplayed: plan.Script, requests: newRequests(), isStepwise: p.isStepwise.Load()}
	r.scripts = &rewriter{catalog: p.catalog, plan: plan}
	trace, err := p.playIn(ctx, taken, r)
	if r.isRetired {
		p.tabs.giveBack(taken, r.probeScript)
	} else {
		p.tabs.discard(taken)
	}
	return trace, err
}

func (p *Player) playIn(ctx context.Context, t *tab, r *run) (probe.Trace, error) {
	limit := r.plan.RunLimit(p.timeout)
	tooSlow := probe.Undecided{Reason: fmt.Sprintf("it is too slow to play here: one run took over %.0f s; a longer --timeout allows more", limit.Seconds())}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer time.AfterFunc(limit, func() { stop(tooSlow) }).Stop()

	t.listener.Store(new(func(event any) {
		if _, crashed := event.(*inspector.EventTargetCrashed); crashed {
			stop(errCrashed)
		}
		r.requests.hear(event)
	}))
	var endTab context.CancelFunc
	r.tab, endTab = context.WithCancel(t.ctx)
	defer endTab()
	defer context.AfterFunc(running, endTab)()

	trace, err := r.play()
	_, isUndecided := errors.AsType[probe.Undecided](err)
	switch {
	case running.Err() != nil:
		err = context.Cause(running)
	case err == nil:
		r.retire()
	case isUndecided || errors.Is(err, errLateCode):
	case !p.browser.answers():
		err = errors.New("the browser has ended")
	default:
		err = probe.Undecided{Reason: err.Error()}
	}
	p.reportFailedLoads(r.requests.failures(), &trace)
	return trace, err
}
