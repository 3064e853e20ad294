package check_test

import (
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
)

// frame is what a fake game is given at each refresh.
type frame struct {
	dt, now float64 // These are in seconds.
	random  *rand.Rand
	keys    map[string]bool
	drawn   probe.Snapshot
	trace   *probe.Trace // A game can say here what a probe would.
	// run counts the game's runs, from 1.
	run int
	// A game sets these to end its run: the first well, and the second badly.
	quits  bool
	throws string
}

// draw adds numbers to a block. Each block is drawn on the line of game.js that has its number.
func (f *frame) draw(line int, numbers ...float64) {
	key := strconv.Itoa(line)
	for _, number := range numbers {
		f.drawn[key] = append(f.drawn[key], float32(number))
	}
}

// game starts a game afresh, and returns what it does at each refresh.
type game func() func(*frame)

// player plays a fake game as a probe would play a page.
type player struct {
	game game
	// mostFound stands for a probe's limit on its search. With 0 there is none.
	mostFound int
	runs      int
}

// Play implements probe.Player.
func (p *player) Play(_ context.Context, plan probe.Plan) (probe.Trace, error) {
	p.runs++
	var trace probe.Trace
	rows, err := p.playRows(plan, &trace)
	if err != nil {
		return trace, err
	}
	for _, at := range plan.SnapshotsAt {
		if row, _ := slices.BinarySearch(trace.Times, at.Seconds()-0.5/plan.Refresh); row < len(rows) {
			trace.Snapshots = append(trace.Snapshots, rows[row])
		}
	}
	change, _ := slices.BinarySearch(trace.Times, 0)
	searched, _ := slices.BinarySearch(trace.Times, plan.Search.Seconds())
	trace.AddedCalls = map[string]int{}
	for _, row := range rows[change:max(searched, change)] {
		for key, numbers := range row {
			trace.AddedCalls[key] = max(trace.AddedCalls[key], len(numbers)-len(rows[change][key]))
		}
	}
	follow := plan.Follow
	if follow == nil {
		follow = p.search(rows[:searched])
	}
	for _, id := range follow {
		s := probe.Series{SeriesID: id, Site: probe.Site{URL: "http://localhost/game.js"}}
		s.Site.Line, _ = strconv.Atoi(id.Key)
		for _, row := range rows {
			s.Values = append(s.Values, probe.ValueAt(row[id.Key], id.Index))
		}
		trace.Series = append(trace.Series, s)
	}
	return trace, trace.Check(plan)
}

// playRows fills in the trace's times, and returns what was on view at each.
func (p *player) playRows(plan probe.Plan, trace *probe.Trace) (rows []probe.Snapshot, err error) {
	// As a probe's is, the display is a little slow, and the game loads between two refreshes.
	const stretch = 1.00001
	period := stretch / plan.FirstRefresh()
	before := math.Floor(plan.Start.Seconds()/period - 0.5)
	changeAt := (before + 0.5) * period
	var times []float64
	for n := -before; n <= 0; n++ {
		times = append(times, n*period)
	}
	for n := 1.0; n*stretch/plan.Refresh <= plan.Watch.Seconds(); n++ {
		times = append(times, plan.Stall.Seconds()+n*stretch/plan.Refresh)
	}

	play := p.game()
	f := &frame{random: rand.New(rand.NewPCG(1, 1)), keys: map[string]bool{}, trace: trace, run: p.runs, now: changeAt + times[0]}
	var shown probe.Snapshot
	var capDeadline float64
	for _, at := range times {
		for _, input := range plan.Script {
			if input.At.Seconds() <= changeAt+at {
				f.keys[input.Key.Code] = input.Action == probe.KeyDown
			}
		}
		f.drawn = probe.Snapshot{}
		isCapped := at > 0 && plan.Cap > 0
		if !isCapped || at >= capDeadline+1/plan.Cap-0.5/plan.Refresh {
			if isCapped {
				capDeadline += 1 / plan.Cap
			}
			f.dt = changeAt + at - f.now
			f.now = changeAt + at
			play(f)
		}
		switch {
		case f.throws != "":
			return nil, probe.Undecided{Reason: "it throws " + f.throws}
		case f.quits:
			return rows, nil
		case len(f.drawn) > 0:
			shown = f.drawn
		}
		if at == 0 && plan.Reseed {
			f.random = rand.New(rand.NewPCG(2, 2))
		}
		if at >= -probe.Lead.Seconds() {
			trace.Times = append(trace.Times, at)
			trace.Drawn = append(trace.Drawn, len(f.drawn) > 0)
			rows = append(rows, shown)
		}
	}
	return rows, nil
}

// search finds the numbers that change, from the start of each block, and from its end if its length does.
func (p *player) search(rows []probe.Snapshot) (found []probe.SeriesID) {
	longest, isResized := map[string]int{}, map[string]bool{}
	for _, row := range rows {
		for key, numbers := range row {
			isResized[key] = isResized[key] || longest[key] > 0 && longest[key] != len(numbers)
			longest[key] = max(longest[key], len(numbers))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(longest)) {
		first := 0
		if isResized[key] {
			first = -longest[key]
		}
		for index := first; index < longest[key]; index++ {
			values := map[float64]bool{}
			for _, row := range rows {
				if value := probe.ValueAt(row[key], index); !math.IsNaN(value) {
					values[value] = true
				}
			}
			if len(values) > 1 && (p.mostFound == 0 || len(found) < p.mostFound) {
				found = append(found, probe.SeriesID{Key: key, Index: index})
			}
		}
	}
	return found
}

func usualOptions() check.Options {
	return check.Options{Displays: []float64{30, 75, 144, 240}, Duration: check.DefaultDuration, Script: probe.Script{}}
}

func judgeWith(t *testing.T, p *player, o check.Options) check.Result {
	t.Helper()
	r, err := check.Run(t.Context(), p, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func judge(t *testing.T, g game) check.Result {
	t.Helper()
	return judgeWith(t, &player{game: g}, usualOptions())
}
