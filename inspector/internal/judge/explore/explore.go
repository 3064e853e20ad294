// Package explore finds input that gets past a page's title screen and into the game. It knows the page only as a
// probe.Player. Start at Explore.
//
// A play is a script and the result of running it. A move is a few steps added to the end of a play, such as a click on
// a button. The search tries one move at a time, and continues from each play that makes new code run. moves.go lists
// the moves, and play.go scores a play. Times are counted in slots of probe.Slot.
//
// The speed target is to explore a light game within 20 s.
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

// The search stops after MostPlays plays, or after usualTime. A game that is slow to play gets up to longestTime to
// finish its first leastPlays plays.
const (
	MostPlays   = 60
	leastPlays  = 21
	usualTime   = 14 * time.Second
	longestTime = time.Minute
)

const (
	// playsAtOnce is fixed, and not the number of cores, so that every machine tries the moves in the same order.
	playsAtOnce = 3
	// detour is the extra cost of continuing from any play but the furthest. With it, a likely move from another play
	// comes after a plausible move from the furthest, but before a remote one.
	detour = (plausible + remote) / 2
	// mostOfGame is a fraction of the state-changing lines that no title screen runs. A play that runs this many has
	// reached the game.
	mostOfGame = 2.0 / 3
)

// Found is the play that got furthest.
type Found struct {
	// Text is the script as a user would write it. It is empty if no input did anything.
	Text   string
	Script probe.Script
	// Until is the length of play that is worth judging. No new code starts after it.
	Until time.Duration
	// Trace is its run at 60 Hz.
	Trace probe.Trace
	// Warnings says if the time ran out early, or if some input broke the game.
	Warnings []string
}

// Options is how to explore.
type Options struct {
	// OnPlay is called before each play, by several goroutines.
	OnPlay func()
	// Now is the clock for the time limits.
	Now func() time.Time
}

type explorer struct {
	player  probe.Player
	options Options
	began   time.Time
	// elapsed is updated at the end of each round.
	elapsed time.Duration
	count   atomic.Int64

	// plays has each play that was the first to reach something.
	plays []*play
	seen  map[probe.PartID]bool
	// furthest is the play with the highest score, from which the search prefers to continue. answer is the play to
	// return: the shortest that is about as good.
	furthest, answer *play
	breakage         string
}

// Explore searches for the input that reaches most of the game. If the page fails even with no input, it returns a
// probe.Undecided error, and Found has the Trace of that run.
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

// isDone reports whether no move worth trying is left.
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

// isWorthTrying reports whether a move is promising enough. It becomes stricter as more of the game's lines have run,
// or as time passes. Likely moves are tried even when every line has run. A game whose engine moves everything has few
// lines of its own, and a jump may use none of them.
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
	// without is the same play without the move. Comparing the two separates the move's effect from what would have
	// happened anyway.
	without *play
	err     error
}

// gains lists the code that ran, and the texts and buttons that appeared, because of the move.
func (t *trial) gains() []probe.PartID {
	gains := t.made.gainsOver(t.without)
	if t.move.kind != single {
		return gains
	}
	// The play without the move ended sooner. Anything that started after its end might have started anyway.
	return slices.DeleteFunc(gains, func(id probe.PartID) bool { return t.made.firstSlots[id] >= probe.SlotAt(t.from.until) })
}

// takeNext removes and returns the untried move with the lowest cost. In a tie, the newest play wins.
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
		e.keepIfNew(t)
	}
	return nil
}

// keepIfNew keeps a trial's play if it reached something new, and makes it the answer if it is the best so far.
func (e *explorer) keepIfNew(t *trial) {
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

// trimmed removes the spare key presses that started no new code. It returns p unchanged if the shorter script does
// worse.
func (e *explorer) trimmed(ctx context.Context, p *play) (*play, error) {
	var steps []step
	for i := 0; i < len(p.steps); i++ {
		if s := p.steps[i]; s.isSpare && !p.startsLineIn(probe.SlotAt(s.at)) {
			i++ // Also skip the next step, which releases the key.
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

// try plays some steps. The returned play is never nil, even with an error.
func (e *explorer) try(ctx context.Context, steps []step, until time.Duration) (*play, error) {
	p := &play{steps: steps, until: until, tried: map[string]bool{}}
	script, err := probe.ParseScript(textOf(steps))
	if err != nil {
		// An element's id may contain characters that a script cannot express.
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
