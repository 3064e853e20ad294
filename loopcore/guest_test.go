package loopcore_test

import (
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

type tunable struct {
	loopcore.UpdateFunc
	speed float64
}

func (g *tunable) Params() []loopcore.Param {
	return []loopcore.Param{{Name: "Top-Speed", Value: &g.speed}}
}

func TestAGuestLeavesTheGamesOwnChoicesBehind(t *testing.T) {
	type step func(*loopcore.Loop, *tunable)
	do := func(guest bool, c loopcore.Command) step {
		c.Guest = guest
		return func(l *loopcore.Loop, _ *tunable) {
			if err := l.Do(t.Context(), c); err != nil {
				t.Fatal(err)
			}
		}
	}
	const guest, game = true, false
	set := func(who bool, key, text string) step {
		return do(who, loopcore.Command{Op: loopcore.Set, Patch: loopcore.Patch{key: text}})
	}
	pause := func(who bool) step { return do(who, loopcore.Command{Op: loopcore.Pause}) }
	breakAt := func(who bool, tick int64) step {
		return do(who, loopcore.Command{Op: loopcore.Break, Breakpoints: loopcore.Breakpoints{Tick: tick}})
	}
	run := func(l *loopcore.Loop, _ *tunable) { l.RunUntil(t.Context(), time.Second) }
	writeSpeed := func(_ *loopcore.Loop, g *tunable) { g.speed = 9 }
	leave := do(guest, loopcore.Command{Op: loopcore.Leave})

	type left struct {
		slow, speed float64
		paused      bool
	}
	for name, c := range map[string]struct {
		steps []step
		want  left
	}{
		"its own edits go":      {[]step{set(guest, "slow", "2"), set(guest, "slow", "3"), set(guest, "params.top_speed", "5"), pause(guest), leave}, left{1, 0, false}},
		"a later choice stays":  {[]step{set(guest, "slow", "2"), set(game, "slow", "3"), pause(guest), pause(game), leave}, left{3, 0, true}},
		"the same value stays":  {[]step{set(guest, "slow", "2"), set(game, "Slow", "2"), leave}, left{2, 0, false}},
		"a choice in between":   {[]step{set(guest, "slow", "2"), set(game, "slow", "3"), set(guest, "slow", "4"), leave}, left{3, 0, false}},
		"a direct write stays":  {[]step{set(guest, "params.top_speed", "5"), writeSpeed, leave}, left{1, 9, false}},
		"an earlier pause":      {[]step{pause(game), pause(guest), leave}, left{1, 0, true}},
		"a pause while armed":   {[]step{breakAt(guest, 900), pause(game), leave}, left{1, 0, true}},
		"its breakpoint":        {[]step{breakAt(guest, 5), run, leave}, left{1, 0, false}},
		"the game's comes back": {[]step{breakAt(game, 5), breakAt(guest, 0), leave, run}, left{1, 0, true}},
	} {
		settings := loopcore.Defaults()
		settings.Clock = loopcore.Modelled
		g := &tunable{UpdateFunc: func(float64) {}}
		loop, _ := loopcore.New(g, settings)
		for _, step := range c.steps {
			step(loop, g)
		}
		status := loop.Status()
		if got := (left{status.Settings.Slow, g.speed, status.Paused}); got != c.want {
			t.Errorf("%s: %+v, want %+v", name, got, c.want)
		}
	}
}

func TestAZeroMarkerWorks(t *testing.T) {
	var m loopcore.Marker
	var last loopcore.Report
	m.Trace()
	m.Observe(func(r *loopcore.Report) { last = *r })
	m.BeginFrame()
	m.Update(0.02, func(float64) { m.Zone("physics").End() })
	m.EndFrame()
	if last.Index != 1 || last.Tick != 1 || len(last.Zones) != 1 || last.Flags&loopcore.Restarted == 0 {
		t.Errorf("%+v", last)
	}
}

func TestTheSeedCountsOnTheLiveClock(t *testing.T) {
	// The swarm takes its bodies from the seed, whatever the clock.
	if reason := loopcore.Defaults().Ignores("seed"); reason != "" {
		t.Error(reason)
	}
}
