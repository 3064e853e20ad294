// Package explore finds an input that gets into a page's game. It tries what the page
// offers, one move at a time, and goes on from each play that makes new lines run.
// Start at Explore. moves.go has what is tried, and play.go how a play is scored.
// It knows the page only as a probe.Player.
package explore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// The budget. A light game makes all its plays within usualTime. A heavy one is given longer, for its first plays.
const (
	MostPlays   = 60
	leastPlays  = 21
	usualTime   = 14 * time.Second
	longestTime = time.Minute
)

const (
	// playsAtOnce does not follow the number of cores, so that every machine finds the same script.
	playsAtOnce = 3
	// detour is what it costs to go on from any play but the furthest. A likely move there comes before a remote one from the furthest.
	detour = (plausible + remote) / 2
	// mostOfGame is a share of its lines that no title runs.
	mostOfGame = 2.0 / 3
)

// Found is the play that got furthest.
type Found struct {
	// Text is the script as a user would write it. It is empty if no input did anything.
	Text   string
	Script probe.Script
	// Until is when nothing new comes of it any more.
	Until time.Duration
	// Trace is its run at 60 Hz.
	Trace probe.Trace
	// Warnings tells of a budget that ran out, and of an input that broke the game.
	Warnings []string
}

// Options is how to explore.
type Options struct {
	// OnPlay is called before each play, by several goroutines.
	OnPlay func()
	// Now is the clock by which the budget is kept.
	Now func() time.Time
}

type explorer struct {
	player  probe.Player
	options Options
	began   time.Time
	// elapsed is as at the end of the last round.
	elapsed time.Duration
	count   atomic.Int64

	// plays has each play that was the first to reach something.
	plays []*play
	seen  map[probe.PartID]bool
	// furthest is where the search goes on from, and answer is the shortest play that is about as good.
	furthest, answer *play
	breakage         string
}

// Explore returns a probe.Undecided error for a page that does not play even with no input. Found then has its Trace.
func Explore(ctx context.Context, player probe.Player, o Options) (Found, error) {
	e := &explorer{player: player, options: o, began: o.Now(), seen: map[probe.PartID]bool{}}
	idle, err := e.try(ctx, nil, firstWatch)
	if err != nil || idle.trace.Untimed != nil {
		return Found{Script: probe.Script{}, Until: idle.usefulLength(), Trace: idle.trace}, err
	}
	e.keep(idle)
	e.answer = idle
	for !e.isDone() && e.hasBudget() {
		if err := e.playRound(ctx); err != nil {
			return Found{}, err
		}
		e.elapsed = o.Now().Sub(e.began)
	}
	var warnings []string
	if !e.isDone() && e.count.Load() < leastPlays {
		warnings = append(warnings, fmt.Sprintf("The game is so slow to play here that exploring stopped after %d plays.", e.count.Load()))
	}
	if e.breakage != "" {
		warnings = append(warnings, e.breakage)
	}
	answer, err := e.trimmed(ctx, e.answer)
	return Found{Text: textOf(answer.steps), Script: answer.script, Until: answer.usefulLength(), Trace: answer.trace, Warnings: warnings}, err
}

func (e *explorer) hasBudget() bool {
	return e.count.Load() < MostPlays && (e.elapsed < usualTime || e.count.Load() < leastPlays && e.elapsed < longestTime)
}

// isDone holds once nothing is left that is worth trying.
func (e *explorer) isDone() bool {
	return !slices.ContainsFunc(e.plays, func(p *play) bool {
		return slices.ContainsFunc(p.untried, func(m move) bool { return e.isWorthTrying(p, m) })
	})
}

func (e *explorer) costOf(p *play, m move) odds {
	if p == e.furthest {
		return m.odds
	}
	return m.odds + detour
}

// isWorthTrying asks for better odds, the more of the game has run or the longer that took. The likely moves are always tried,
// as a game whose engine moves everything has few lines of its own, and a jump may need none.
func (e *explorer) isWorthTrying(p *play, m move) bool {
	switch share := e.answer.shareOfLines(); {
	case share == 1:
		return e.costOf(p, m) <= likely
	case len(e.answer.steps) > 0 && (share >= mostOfGame || e.elapsed >= usualTime):
		return e.costOf(p, m) <= plausible
	}
	return true
}

// trial is a move that is being tried after a play.
type trial struct {
	from *play
	move move
	made *play
	// without is the same play without the move. It tells what the move did from what came by itself.
	without *play
	err     error
}

// gains lists what the move has made run, or show.
func (t *trial) gains() []probe.PartID {
	gains := t.made.gainsOver(t.without)
	if t.move.kind != single {
		return gains
	}
	// What came after the end of the shorter play may have come by itself.
	return slices.DeleteFunc(gains, func(id probe.PartID) bool { return t.made.firstSlots[id] >= probe.SlotAt(t.from.until) })
}

// takeNext returns the likeliest move that is left. Of plays that are alike in that, the latest goes first.
func (e *explorer) takeNext() (next trial, ok bool) {
	var least odds
	var place int
	for _, p := range slices.Backward(e.plays) {
		for i, m := range p.untried {
			if cost := e.costOf(p, m); e.isWorthTrying(p, m) && (!ok || cost < least) {
				next = trial{from: p, move: m}
				least = cost
				place = i
				ok = true
			}
		}
	}
	if ok {
		next.from.untried = slices.Delete(next.from.untried, place, place+1)
	}
	return next, ok
}

func (e *explorer) playRound(ctx context.Context) error {
	var round []*trial
	var playing errgroup.Group
	for len(round) < playsAtOnce {
		t, ok := e.takeNext()
		if !ok {
			break
		}
		round = append(round, &t)
		playing.Go(func() error {
			t.made, t.err = e.try(ctx, slices.Concat(t.from.steps, t.move.steps), t.move.until)
			t.without = t.from
			if isLong := t.move.kind == controls || t.move.kind == sweep; t.err == nil && isLong && t.made.hasGainsAfter(t.from) {
				t.without, t.err = e.try(ctx, t.from.steps, t.move.until)
			}
			if _, isUndecided := errors.AsType[probe.Undecided](t.err); isUndecided {
				return nil
			}
			return t.err
		})
	}
	if err := playing.Wait(); err != nil {
		return err
	}
	for _, t := range round {
		t.from.tried[t.move.name] = t.move.kind != single || len(t.gains()) == 0
	}
	for _, t := range round {
		e.weigh(t)
	}
	return nil
}

// weigh keeps a play that has reached something new.
func (e *explorer) weigh(t *trial) {
	if undecided, ok := errors.AsType[probe.Undecided](t.err); ok {
		if !undecided.InputMissed && e.breakage == "" {
			e.breakage = fmt.Sprintf("With --input %q, %s.", textOf(t.made.steps), undecided.Reason)
		}
		return
	}
	p := t.made
	if p.trace.Activity.Offers.Leaves {
		return
	}
	if t.move.kind == sweep {
		t.from.untried = append(t.from.untried, t.from.clicksThatWorked(t.move, p, t.gains())...)
		return
	}
	p.waits = t.from.waits
	if t.move.kind == wait {
		p.waits++
	}
	p.hasControls = t.from.hasControls || t.move.kind == controls
	isFirstSteered := p.hasControls && !t.from.hasControls && p.looksUnlike(t.without)
	gains := t.gains()
	isNew := slices.ContainsFunc(gains, func(id probe.PartID) bool { return !e.seen[id] })
	if !isNew && !isFirstSteered && (len(gains) == 0 || p.score <= e.furthest.score) {
		return
	}
	if p.showsAnotherScreen(gains) {
		p.tried[t.move.name] = t.move.kind == controls
	} else {
		p.tried = maps.Clone(t.from.tried)
		delete(p.tried, waitName)
	}
	e.keep(p)
	if p.isBetterThan(e.answer) || isFirstSteered && p.lines >= e.answer.lines && !e.answer.hasControls {
		e.answer = p
	}
}

func (e *explorer) keep(p *play) {
	p.untried = slices.DeleteFunc(p.moves(), func(m move) bool { return p.tried[m.name] })
	for id := range p.firstSlots {
		e.seen[id] = true
	}
	e.plays = append(e.plays, p)
	if e.furthest == nil || p.score >= e.furthest.score {
		e.furthest = p
	}
}

// trimmed leaves out the spare keys that made nothing new run, if the play is as good without them.
func (e *explorer) trimmed(ctx context.Context, p *play) (*play, error) {
	var steps []step
	for i := 0; i < len(p.steps); i++ {
		if s := p.steps[i]; s.isSpare && !p.startsLineIn(probe.SlotAt(s.at)) {
			i++ // The next step lets that key go.
		} else {
			steps = append(steps, s)
		}
	}
	if len(steps) == len(p.steps) {
		return p, nil
	}
	shorter, err := e.try(ctx, steps, p.until)
	if _, isUndecided := errors.AsType[probe.Undecided](err); isUndecided {
		return p, nil
	}
	if err != nil || p.isBetterThan(shorter) {
		return p, err
	}
	return shorter, nil
}

// try returns a play even with an error.
func (e *explorer) try(ctx context.Context, steps []step, until time.Duration) (*play, error) {
	p := &play{steps: steps, until: until, tried: map[string]bool{}}
	script, err := probe.ParseScript(textOf(steps))
	if err != nil {
		// A page can give an element an id that no script can hold.
		return p, probe.Undecided{Reason: err.Error(), InputMissed: true}
	}
	p.script = append(probe.Script{}, script...)
	e.count.Add(1)
	e.options.OnPlay()
	plan := probe.Survey(p.script, until)
	plan.State.WantsOffers = true
	if p.trace, err = e.player.Play(ctx, plan); err == nil {
		p.measure()
	}
	return p, err
}
