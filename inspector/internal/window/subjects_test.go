package window

import (
	"bytes"
	"context"
	"errors"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
	"github.com/loopscope/loopscope/loopcore/remote"
)

// A stalling run has 20 s of frames, and one stall in each stallEvery of them.
const stallingFrames, stallEvery = 1200, 150

// writeStallingRun records a game whose zone "fsync", within "save", may hold it up.
func writeStallingRun(t testing.TB, path string, stalls bool) {
	var data bytes.Buffer
	w := recording.NewWriter(&data, "a game")
	const usual = time.Second / 60
	var now time.Duration
	interval := usual
	for n := int64(1); n <= stallingFrames; n++ {
		now += interval
		r := loopcore.Report{
			Frame: loopcore.Frame{Index: n, Tick: n, Updates: 1, Time: now, Display: now, Interval: interval, Update: 2e6, Render: 1e6, Slow: 1, Flags: loopcore.OwnLoop},
			Zones: []loopcore.Zone{{Name: "physics", Length: 2e6}}, Memory: loopcore.Memory{Allocated: 1000, Heap: 1e6 + 1000*n},
		}
		interval = usual
		if stalls && n%stallEvery == 0 && n < stallingFrames {
			r.Zones = append(r.Zones, loopcore.Zone{Name: "save", Start: 2e6, Length: 60e6}, loopcore.Zone{Name: "fsync", Start: 3e6, Length: 58e6, Depth: 1})
			r.Update += 60e6
			interval = r.Work()
			if n == stallEvery {
				// These cover too little of the stall to be its cause.
				stack := []stacks.Function{{Name: "100% ##write", Owner: stacks.Author}}
				r.Stacks = stacks.Profile{Samples: []stacks.Sample{{MS: 4, Stack: stack}}}.Encode()
			}
		}
		w.Add(&r)
	}
	must(t, w.Close())
	must(t, os.WriteFile(path, data.Bytes(), 0o644))
}

// testGames finds "game" and "homework", which run in this process, and "crash", which ends before its first frame.
type testGames struct{}

func (testGames) LooksLikeGame(path string) bool {
	return path == "game" || path == "crash" || path == "homework"
}

func (g testGames) Find(text string) (session.Target, error) {
	if !g.LooksLikeGame(text) {
		return session.Target{}, errors.New("there is no such game")
	}
	return session.Target{
		Text: text, IsHomework: text == "homework",
		Connect: func(_ context.Context, observer source.Observer) (source.Source, error) {
			return source.Attach(func(link source.Link) (source.Launcher, error) { return launchTestGame(link, text == "crash") }, observer)
		},
		Check: func(_ context.Context, order session.CheckOrder) (summary.Check, error) {
			return faultyCheck(order), nil
		},
	}, nil
}

type testGame struct {
	state process.State
	stop  func()
}

// launching keeps two launches from taking each other's address.
var launching sync.Mutex

func launchTestGame(link source.Link, crashes bool) (source.Launcher, error) {
	link.Output.Add(awkward)
	if crashes {
		return &testGame{state: process.State{Exited: true, Failed: true, How: "exit status 3"}, stop: func() {}}, nil
	}
	loop, err := loopcore.New(loopcore.UpdateFunc(func(float64) {}), loopcore.Defaults())
	if err != nil {
		return nil, err
	}
	launching.Lock()
	defer launching.Unlock()
	if err := os.Setenv(remote.AddrVariable, link.Address); err != nil {
		return nil, err
	}
	detach := remote.Attach(loop)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		defer detach()
		loop.RunUntil(ctx, loopcore.Forever)
	})
	return &testGame{stop: func() {
		cancel()
		running.Wait()
	}}, nil
}

func (g *testGame) State() process.State { return g.state }
func (g *testGame) Restart()             {}
func (g *testGame) Close()               { g.stop() }
