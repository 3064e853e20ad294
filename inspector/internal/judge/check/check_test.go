package check_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
)

func idsOf(r check.Result) string {
	var ids []string
	for _, f := range r.Findings {
		ids = append(ids, f.ID)
	}
	return strings.Join(ids, " ")
}

func displayAt(t *testing.T, r check.Result, rate float64) check.Display {
	t.Helper()
	i := slices.IndexFunc(r.Displays, func(d check.Display) bool { return d.Refresh == rate })
	if i < 0 {
		t.Fatalf("there is no %v Hz display in %+v", rate, r)
	}
	return r.Displays[i]
}

func isWithin(got, want, share float64) bool { return math.Abs(got-want) <= share*want }

func TestEachLoopHasItsSpeedAndItsFindings(t *testing.T) {
	for name, want := range map[string]struct {
		game             game
		verdict          check.Verdict
		findings         string
		speed, movesPerS float64 // These hold at 144 Hz.
	}{
		"per frame":    {moving(1, byFrame), check.Differs, "frame-dependent", 2.4, 144},
		"variable":     {scenery, check.Same, "", 1, 144},
		"fixed":        {fixedSteps(false), check.Same, "beat", 1, 50},
		"interpolated": {fixedSteps(true), check.Same, "", 1, 144},
		"throttled":    {capped(moving(1, byFrame), false), check.Differs, "frame-dependent cap-aliasing", 0.8, 48},
		"capped":       {capped(moving(1, byFrame), true), check.Same, "beat", 1, 60},
		"rounded":      {moving(1, func(f *frame) float64 { return math.Floor(361 * min(f.dt, longestFrame)) }), check.Differs, "drift", 0.8, 144},
	} {
		o := usualOptions()
		o.Displays = []float64{144}
		r := judgeWith(t, &player{game: want.game}, o)
		fast := displayAt(t, r, 144)
		if r.Verdict != want.verdict || idsOf(r) != want.findings ||
			!isWithin(float64(fast.Speed), want.speed, 0.01) || !isWithin(float64(fast.MovesPerS), want.movesPerS, 0.03) {
			t.Errorf("%s: got %s with %q, at x%v and %v moves a second", name, r.Verdict, idsOf(r), fast.Speed, fast.MovesPerS)
		}
	}
}

func TestAGameThatIsRightPasses(t *testing.T) {
	for name, g := range map[string]game{
		"sparks come and go before it":              together(sparks(1), scenery),
		"sparks come and go on both sides":          together(sparks(1), scenery, sparks(1)),
		"a ball bounces":                            together(scenery, bouncing(2, func(f *frame) float64 { return 1800 * min(f.dt, longestFrame) })),
		"a smoothed camera keeps its speed":         followedByCamera(0.1, func(f *frame, player, camera float64) { f.draw(1, player, -camera) }),
		"dt is the mean of 10 frames":               smoothed(scenery, 10, mean),
		"dt is the mean of 100 frames":              smoothed(scenery, 100, mean),
		"dt is the least of 60 frames":              smoothed(scenery, 60, slices.Min),
		"such an engine fires shots":                smoothed(together(crowd(5, onLine(2)), shots(1), crowd(5, onLine(1))), 60, mean),
		"such an engine throws sparks":              smoothed(together(sparks(1), scenery, sparks(1)), 60, mean),
		"it hops by the time, and chance steers it": together(scenery, wandering(2, func(f *frame) float64 { return 3 * f.dt })),
		"rain has random speeds":                    together(scenery, rain(2)),
		"a light flickers in each frame":            together(scenery, stateless(func(f *frame) { f.draw(2, f.random.Float64()) })),
		"it has its own random numbers":             together(scenery, counting(func(f *frame, n int) { f.draw(2, math.Mod(math.Sin(float64(n))*43758, 1)) })),
		"two buffers are used in turn":              together(scenery, counting(func(f *frame, n int) { f.draw(2, float64(n%2*512)) })),
		"there are thousands of things":             crowd(3000, onLine(1)),
	} {
		if r := judge(t, g); r.Verdict != check.Same || idsOf(r) != "" {
			t.Errorf("%s: got %s with %q: %s", name, r.Verdict, idsOf(r), r.Summary)
		}
	}
}

func TestOneThingThatIsTiedToFramesIsFound(t *testing.T) {
	const line = 9
	tied := moving(line, byFrame)
	for name, g := range map[string]game{
		"beside one that is right":              together(scenery, tied),
		"among 310 lines":                       together(tied, crowd(310, func(n int) int { return 10 + n })),
		"among more lines than are followed":    together(crowd(900, func(n int) int { return 10 + n }), tied),
		"amid thousands on its own line":        together(crowd(1501, onLine(line)), tied, crowd(1500, onLine(line))),
		"after sparks and a crowd":              together(sparks(line), crowd(400, onLine(line)), tied, crowd(400, onLine(line))),
		"between two lists of sparks":           together(scenery, sparks(line), tied, sparks(line)),
		"it hops twice a second":                together(scenery, counting(func(f *frame, n int) { f.draw(line, float64(n/30*20)) })),
		"it hops, until a timer turns it round": together(scenery, hoppingToAndFro(line)),
		"it hops, and chance steers it":         together(scenery, wandering(line, func(*frame) float64 { return 1.0 / 16 })),
		"it hops, and then glides":              together(scenery, hoppingThenGliding(line)),
		"it cycles through four sprites":        together(scenery, counting(func(f *frame, n int) { f.draw(line, float64(n/6%4*16)) })),
		"it moves by chance":                    together(scenery, moving(line, func(f *frame) float64 { return 4 * f.random.Float64() })),
		"it jitters, among sparks":              together(scenery, sparks(2), moving(line, func(f *frame) float64 { return 1.6 + 0.8*f.random.Float64() })),
		"it jitters, between sparks":            together(scenery, sparks(line), moving(line, func(f *frame) float64 { return 1.6 + 0.8*f.random.Float64() }), sparks(line)),
		"a timer sets it off":                   together(scenery, moving(line, func(f *frame) float64 { return 2 * math.Min(math.Floor(f.now/1.4), 1) })),
		"a count of frames sets it off":         together(scenery, counting(func(f *frame, n int) { f.draw(line, float64(2*max(n-200, 0))) })),
		"a timer turns it round":                together(scenery, moving(line, func(f *frame) float64 { return math.Copysign(2, math.Sin(4*f.now)) })),
		"its engine smooths dt":                 smoothed(together(scenery, tied), 60, mean),
		"its engine smooths dt, and halts it":   smoothed(together(crowd(5, onLine(1)), halting(line)), 60, mean),
		"its gravity is added":                  together(scenery, bouncing(line, func(*frame) float64 { return 30 })),
	} {
		r := judge(t, g)
		wrong := slices.DeleteFunc(displayAt(t, r, 144).Groups, check.Group.KeepsSpeed)
		if r.Verdict != check.Partly || idsOf(r) != "frame-dependent" ||
			len(wrong) != 1 || wrong[0].Where != "game.js:9" || wrong[0].Site.Line != line || !isWithin(wrong[0].Speed, 2.4, 0.05) {
			t.Errorf("%s: got %s with %q, and %+v: %s", name, r.Verdict, idsOf(r), wrong, r.Summary)
		}
	}
}

func TestWhatTheProbesSearchLeavesOutIsStillFound(t *testing.T) {
	g := together(crowd(200, onLine(1)), moving(2, byFrame))
	if r := judgeWith(t, &player{game: g, mostFound: 50}, usualOptions()); r.Verdict != check.Partly {
		t.Errorf("got %s: %s", r.Verdict, r.Summary)
	}
}

func TestOtherFaultsHaveTheirCauses(t *testing.T) {
	rounded := moving(2, func(f *frame) float64 { return math.Floor(361 * min(f.dt, longestFrame)) })
	friction := func() func(*frame) {
		var x, speed float64
		return func(f *frame) {
			speed = (speed + 9*byTime(f)) * 0.9
			x += speed * min(f.dt, longestFrame)
			f.draw(1, x)
		}
	}
	for name, want := range map[string]struct {
		game     game
		verdict  check.Verdict
		findings string
	}{
		"a snake moves in every sixth frame": {counting(func(f *frame, n int) {
			if n%6 == 0 {
				f.draw(1, float64(n/6*20))
			}
		}), check.Differs, "frame-dependent"},
		"dt is cut to a 60th of a second":          {moving(1, func(f *frame) float64 { return 100 * min(f.dt, 0.017) }), check.Differs, "lost-time"},
		"friction is applied in each frame":        {friction, check.Differs, "frame-dependent"},
		"a cap lets a seventh more frames through": {moving(1, func(f *frame) float64 { return byTime(f) * min(max(1/f.dt/60, 1), 1.14) }), check.Differs, "frame-dependent"},
		"one thing in a crowd is rounded":          {together(crowd(50, onLine(1)), rounded), check.Partly, "drift"},
		"a slow camera trails by another distance": {
			followedByCamera(0.03, func(f *frame, _, camera float64) { f.draw(1, -camera) }), check.Unknown, ""},
		"a camera gives the player another path on the screen": {
			followedByCamera(0.1, func(f *frame, player, camera float64) { f.draw(1, -camera, player-camera) }), check.Unknown, ""},
	} {
		o := usualOptions()
		o.Displays = []float64{30, 144}
		if r := judgeWith(t, &player{game: want.game}, o); r.Verdict != want.verdict || idsOf(r) != want.findings {
			t.Errorf("%s: got %s with %q: %s", name, r.Verdict, idsOf(r), r.Summary)
		}
	}
}

func TestASlowDisplayIsJudgedOnceTheLeadInIsForgotten(t *testing.T) {
	// The floor is the fault. On a real 30 Hz display, the history never holds a shorter frame.
	floored := func(history []float64) float64 { return max(slices.Min(history), 1.0/60) }
	r := judge(t, smoothed(scenery, 60, floored))
	slow, fast := displayAt(t, r, 30).Speed, displayAt(t, r, 144).Speed
	if slow != 1 || fast != 2.4 || idsOf(r) != "frame-dependent" {
		t.Errorf("got x%v at 30 Hz and x%v at 144 Hz, with %q", slow, fast, idsOf(r))
	}
}

func TestASceneThatEndsBeforeItsEngineHasSettledIsPlayedWithNoLeadIn(t *testing.T) {
	if r := judge(t, smoothed(landing, 100, mean)); r.Verdict != check.Same || r.StartS != 0.5 {
		t.Errorf("got %s from %v s: %s", r.Verdict, r.StartS, r.Summary)
	}
}

func TestWhatCountsFramesIsNotSaidToMove(t *testing.T) {
	r := judge(t, together(scenery, counting(func(f *frame, n int) { f.draw(2, float64(n/6%4*16)) })))
	if !strings.Contains(r.Summary, "game.js:2 changes 2.4 times as fast") || !strings.Contains(r.Findings[0].Cause, "a count of frames") {
		t.Errorf("%s\n%+v", r.Summary, r.Findings)
	}
}

func TestRatesNearTheReferenceAloneGiveNoPass(t *testing.T) {
	o := usualOptions()
	o.Displays = []float64{58, 62}
	if r := judgeWith(t, &player{game: moving(1, byFrame)}, o); r.Verdict != check.Unknown || !strings.Contains(r.Reason, "so near 60 Hz") {
		t.Errorf("got %s: %s", r.Verdict, r.Summary)
	}
}

func TestWhyThereIsNoVerdictIsSaid(t *testing.T) {
	const unseen = "Part of its code did not load."
	when := func(holds func(*frame) bool, do func(*frame)) game {
		return together(scenery, stateless(func(f *frame) {
			if holds(f) {
				do(f)
			}
		}))
	}
	isFast := func(f *frame) bool { return f.dt > 0 && f.dt < 0.005 }
	loseScript := func(f *frame) { f.trace.Unseen = []string{unseen} }
	throw := func(f *frame) { f.throws = "Error" }
	for _, want := range []struct {
		game   game
		reason string
	}{
		{stateless(func(f *frame) { f.draw(1, 5) }), "Nothing that it draws was seen to move"},
		{stateless(func(f *frame) { f.draw(1, f.random.Float64()) }), "is random"},
		{stateless(func(f *frame) { f.draw(1, math.Floor(f.now)) }), "too seldom"},
		{stateless(loseScript), unseen + " Nothing else was seen to move."},
		{when(func(*frame) bool { return true }, loseScript), unseen + " Part of the game could not be judged"},
		{when(isFast, loseScript), unseen},
		{together(scenery, counting(func(f *frame, n int) { f.quits = n > 300 })), "At 240 Hz it ends after 1.1 s"},
		{when(isFast, throw), "At 240 Hz it throws Error."},
		{when(func(f *frame) bool { return f.dt > 1 }, throw), "After a stall of 5 s, it throws Error."},
	} {
		if r := judge(t, want.game); r.Verdict != check.Unknown || !strings.Contains(r.Reason, want.reason) {
			t.Errorf("got %s: %q; want %q", r.Verdict, r.Summary, want.reason)
		}
	}
	r := judge(t, together(moving(2, byFrame), stateless(loseScript)))
	if r.Verdict != check.Differs || !slices.Contains(r.Warnings, unseen) {
		t.Errorf("a fault that is seen all the same gives %s, with %q", r.Verdict, r.Warnings)
	}
}

func TestAPassSaysWhatItLeftOut(t *testing.T) {
	quits := stateless(func(f *frame) { f.quits = f.now > 2 })
	realClock := stateless(func(f *frame) { f.draw(2, math.Sin(9*f.now+float64(f.run))) })
	for warning, g := range map[string]game{
		"It draws 1000 numbers that move, and 800 of them were followed in each frame. The others were compared": crowd(1000, onLine(1)),
		"for chance (game.js:2)": together(scenery, sparks(2)),
		"1 for a clock or an input that loopscope does not control (game.js:2)": together(scenery, realClock),
		"The game ended after 1.5 s of the 2 s":                                 together(scenery, quits),
		"of one kind of thing":                                                  spawning(func(*frame) float64 { return 1.0 / 60 }),
	} {
		if r := judge(t, g); r.Verdict != check.Same || !strings.Contains(strings.Join(r.Warnings, " "), warning) {
			t.Errorf("got %s with %q; want %q. %s", r.Verdict, r.Warnings, warning, r.Reason)
		}
	}
	if r := judge(t, together(scenery, quits)); !isWithin(r.DurationS, 1.5, 0.02) {
		t.Errorf("it is said to cover %v s", r.DurationS)
	}
	if r := judge(t, spawning(func(f *frame) float64 { return min(f.dt, longestFrame) })); strings.Contains(strings.Join(r.Warnings, " "), "one kind") {
		t.Errorf("things that come by the time give %q", r.Warnings)
	}
}

func TestARunThatABusyMachineSpoilsIsPlayedAgain(t *testing.T) {
	o := usualOptions()
	o.Displays = []float64{144}
	for spoiled := 1; spoiled <= 3; spoiled++ {
		// In one run, the thing's code comes some frames late.
		circling := counting(func(f *frame, n int) {
			if f.run == spoiled {
				n -= 5
			}
			f.draw(2, 80*math.Sin(float64(n)/20))
		})
		if r := judgeWith(t, &player{game: together(scenery, circling)}, o); r.Verdict != check.Partly {
			t.Errorf("with run %d spoiled, got %s: %s", spoiled, r.Verdict, r.Summary)
		}
	}
}

func TestWhatAStallDoes(t *testing.T) {
	limitedTo := func(limit float64) game { return moving(2, func(f *frame) float64 { return 100 * min(f.dt, limit) }) }
	twoStepsAtMost := func() func(*frame) {
		var x, owed float64
		return func(f *frame) {
			owed += f.dt
			for n := 0; n < 2 && owed >= 1.0/60; n++ {
				owed -= 1.0 / 60
				x += 1.5
			}
			f.draw(1, x)
		}
	}
	for name, want := range map[string]struct {
		game      game
		outcome   check.Outcome
		leap      float64
		isFinding bool
	}{
		"a usual limit":          {limitedTo(0.1), check.Resumes, 0, false},
		"a limit of a second":    {limitedTo(1), check.Leaps, 1, false},
		"no limit":               {limitedTo(math.Inf(1)), check.Leaps, 5, true},
		"no limit on one of 50":  {together(crowd(50, onLine(1)), limitedTo(math.Inf(1))), check.Leaps, 0, true},
		"no limit on a swing":    {stateless(func(f *frame) { f.draw(1, 80*math.Sin(3*f.now)) }), check.Leaps, 0, true},
		"it catches up by steps": {twoStepsAtMost, check.Behind, 0, true},
	} {
		r := judge(t, want.game)
		if r.Stall.Outcome != want.outcome || r.Stall.LeapS != want.leap || strings.Contains(idsOf(r), "leap") != want.isFinding {
			t.Errorf("%s: got %+v with %q", name, r.Stall, idsOf(r))
		}
	}
}

func TestACapIsOfferedOnlyIfItCures(t *testing.T) {
	o := usualOptions()
	o.Displays = []float64{144}
	if fix := judgeWith(t, &player{game: moving(1, byFrame)}, o).Findings[0].Fix; fix["fps"] != probe.ReferenceRate {
		t.Errorf("a game that is too fast gets %v, want a cap of 60", fix)
	}
	if fix := judgeWith(t, &player{game: capped(moving(1, byFrame), false)}, o).Findings[0].Fix; fix != nil {
		t.Errorf("a game that is too slow gets %v, want no fix", fix)
	}
}

func TestAGameThatStandsStillIsGivenEachAttempt(t *testing.T) {
	onKey := func(code string) game {
		return moving(1, func(f *frame) float64 {
			if f.keys[code] {
				return byTime(f)
			}
			return 0
		})
	}
	o := usualOptions()
	o.Script = nil
	o.Attempts = []check.Attempt{{Script: "0.5s down Space", Wait: time.Second}, {Script: "0.5s down Enter", Wait: time.Second}}
	if r := judgeWith(t, &player{game: onKey("Enter")}, o); r.Verdict != check.Same || r.TriedInput != "0.5s down Enter" || r.StartS != 1.5 {
		t.Errorf("got %s from %v s, after %q", r.Verdict, r.StartS, r.TriedInput)
	}
	if r := judgeWith(t, &player{game: onKey("KeyQ")}, o); r.Verdict != check.Unknown || !strings.Contains(r.Reason, "--input") {
		t.Errorf("with no usual key, got %s: %s", r.Verdict, r.Reason)
	}
	if r := judgeWith(t, &player{game: scenery}, o); r.TriedInput != "" || !strings.Contains(strings.Join(r.Warnings, " "), "No key was pressed") {
		t.Errorf("a game that moves by itself was given %q, with %q", r.TriedInput, r.Warnings)
	}
}

func TestAKeyThatComesInAnotherFrameIsNoFaultAndHidesNone(t *testing.T) {
	// Each tap is two frames long at 60 Hz and one or two at 30 Hz, and it speeds a thing up for good.
	tapped := func(step func(f *frame) float64) game {
		return func() func(*frame) {
			var hill, x float64
			speed := 100.0
			return func(f *frame) {
				if f.keys["Space"] {
					speed += 1500 * min(f.dt, 0.1)
				}
				hill += 40 * min(f.dt, 0.1)
				x += speed * step(f)
				f.draw(1, hill)
				f.draw(2, x)
			}
		}
	}
	o := usualOptions()
	o.Start = 500 * time.Millisecond
	var err error
	if o.Script, err = probe.ParseScript("0.55s down Space; 0.6s up Space"); err != nil {
		t.Fatal(err)
	}
	right := judgeWith(t, &player{game: tapped(func(f *frame) float64 { return min(f.dt, 0.1) })}, o)
	if right.Verdict != check.Same || !strings.Contains(strings.Join(right.Warnings, " "), "no further input") || right.Stall.Outcome != check.Resumes {
		t.Errorf("a right game is %s, with %q and %+v", right.Verdict, right.Warnings, right.Stall)
	}
	if tied := judgeWith(t, &player{game: tapped(func(*frame) float64 { return 1.0 / 60 })}, o); tied.Verdict == check.Same {
		t.Errorf("a game that is tied to frames passes, with %q", tied.Warnings)
	}
}
