package trial

import (
	"context"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// thing is one drawn number. Its function makes it for a run, and gives its value after each update.
type thing struct {
	name  string
	start func(step float64) (update func() float64)
}

// fakePage has a sound accumulator, unless isOncePerFrame is set. An update costs 0.2 ms, and a frame's drawing 1 ms.
type fakePage struct {
	things                       []thing
	ownStep                      float64
	marksUpdates, isOncePerFrame bool
	throwsBelowHz                float64
}

func (p fakePage) Play(_ context.Context, plan probe.Plan) (probe.Trace, error) {
	step := 1.0 / 60
	if plan.Trial.Step > 0 {
		step = plan.Trial.Step
	}
	if 1/step < p.throwsBelowHz {
		return probe.Trace{}, probe.Undecided{Reason: "it throws RangeError"}
	}
	t := probe.Trace{Trial: &probe.Trial{OwnStep: p.ownStep}, Series: make([]probe.Series, len(p.things))}
	var updates []func() float64
	for i, thing := range p.things {
		t.Series[i].Name = thing.name
		updates = append(updates, thing.start(step))
	}
	values := make([]float64, len(updates))
	ticks := 0
	for frame := 1; frame <= int(plan.Watch.Seconds()*plan.Refresh); frame++ {
		now := float64(frame) / plan.Refresh
		due := int(now/step + 1e-9)
		if p.isOncePerFrame {
			due = frame
		}
		for ; ticks < due; ticks++ {
			for i, update := range updates {
				values[i] = update()
			}
		}
		totals := probe.Totals{WorkMS: float64(frame) + 0.2*float64(ticks)}
		if p.marksUpdates {
			totals.Updates = ticks
			totals.UpdateMS = 0.2 * float64(ticks)
		}
		t.Times = append(t.Times, now)
		t.Trial.Totals = append(t.Trial.Totals, totals)
		for i, value := range values {
			t.Series[i].Values = append(t.Series[i].Values, value)
		}
	}
	return t, nil
}

// jumper leaves the ground at 0.5 s. Exactly, it reaches 100 px in 0.4 s. A step takes step / 0.4 s off that.
var jumper = thing{"Player", func(step float64) func() float64 {
	var clock, height float64
	speed := 500.0
	return func() float64 {
		clock += step
		if clock > 0.5 && height >= 0 {
			speed -= 1250 * step
			height += speed * step
		}
		return 400 - max(height, 0)
	}
}}

// bullets fires one every 0.25 s at a wall of 24 px, which stops it only if an update ends inside. So all are stopped from 100 Hz up.
var bullets = thing{"Bullet", func(step float64) func() float64 {
	var clock, shots, x float64
	return func() float64 {
		clock += step
		if clock > shots*0.25 {
			shots++
			x = 7 * shots
		}
		if x < 300 || x >= 324 {
			x += 2400 * step
		}
		return x
	}
}}

func steady(name string, move func(step float64) float64) thing {
	return thing{name, func(step float64) func() float64 {
		x := 100.0
		return func() float64 {
			x += move(step)
			return x
		}
	}}
}

var walker = steady("Walker", func(step float64) float64 { return 90 * step })

// pile has things that go as far as chance takes them, which any other step changes.
func pile(seed uint64) (things []thing) {
	for n := range 150 {
		things = append(things, thing{"Box", func(step float64) func() float64 {
			random := rand.New(rand.NewPCG(seed+uint64(n)<<8, math.Float64bits(step)))
			reach := 40 + 60*random.Float64()
			var clock float64
			return func() float64 {
				clock += step
				return 300 + reach*math.Sin(3*clock)
			}
		}})
	}
	return things
}

func try(t *testing.T, page fakePage) *Trial {
	t.Helper()
	tried, err := Page(t.Context(), page, PageOptions{Script: probe.Script{}, Duration: 3 * time.Second, Rates: Rates, Tolerance: DefaultTolerance})
	if err != nil {
		t.Fatal(err)
	}
	return tried
}

func pageOf(things ...thing) fakePage {
	return fakePage{things: things, ownStep: 1.0 / 60, marksUpdates: true}
}

func lowestRate(tried *Trial) float64 {
	for _, rate := range tried.Rates {
		if fault, _ := tried.Fault(rate.Hz); fault == "" {
			return rate.Hz
		}
	}
	return 0
}

func TestAJumpsErrorIsMeasuredAtEachStep(t *testing.T) {
	tried := try(t, pageOf(walker, jumper))
	if tried.Speed.Verdict != Same || len(tried.Outcomes) != 1 {
		t.Fatalf("%+v, and %+v", tried.Speed, tried.Outcomes)
	}
	for _, p := range tried.Outcomes[0].Points {
		if want := -100 * (1/p.Hz - 1.0/960) / 0.4; math.Abs(p.Percent-want) > 0.1 {
			t.Errorf("at %g Hz it is %v%% off, want %v", p.Hz, p.Percent, want)
		}
	}
	const want = `At 50 Hz and above, the peak of "Player" is within 4.8% of its value at 960 Hz. At 40 Hz it is 6% lower.`
	if got := tried.Outcomes[0].Text; got != want || lowestRate(tried) != 50 {
		t.Errorf("%s The lowest rate is %g.", got, lowestRate(tried))
	}
}

func TestABulletThatPassesAWallSetsTheLowestRate(t *testing.T) {
	for name, page := range map[string]fakePage{"alone": pageOf(bullets), "beside a pile": pageOf(append(pile(1), bullets)...)} {
		// The highest rate that breaks is 90 Hz, and the range leaves a margin over that.
		if tried := try(t, page); tried.Outcomes[0].FromHz != 120 || lowestRate(tried) != 144 || tried.Speed.Verdict != Same {
			t.Errorf("%s: the lowest rate is %g: %+v", name, lowestRate(tried), tried.Speed)
		}
	}
}

func TestARateAtWhichOneShotIsLuckyIsFoundOut(t *testing.T) {
	// This shot is stopped at 60 and 75 Hz, where two and one in five would pass.
	oneShot := thing{"Bullet", func(step float64) func() float64 {
		var clock, x float64
		return func() float64 {
			clock += step
			if clock > 0.5 && (x < 300 || x >= 324) {
				x += 2400 * step
			}
			return x
		}
	}}
	if tried := try(t, pageOf(oneShot)); lowestRate(tried) != 120 {
		t.Errorf("the lowest rate is %g", lowestRate(tried))
	}
}

func TestWhatACollisionThrowsIsNoChangeOfSpeed(t *testing.T) {
	// A solver pushes it out by how deep it had sunk, which is in proportion to the step.
	thrown := steady("Bullet", func(step float64) float64 { return 3000 * step * step })
	if tried := try(t, pageOf(walker, thrown)); tried.Speed.Verdict != Same {
		t.Error(tried.Speed.Text)
	}
}

func TestWhereAThingIsFirstSeenIsNoOutcome(t *testing.T) {
	// A number that another thing had is taken over by a shot, which is first drawn a step after it is fired.
	shot := thing{"Shot", func(step float64) func() float64 {
		var clock, flown float64
		return func() float64 {
			clock += step
			if clock < 1 {
				return 590
			}
			flown += 1500 * step
			return min(450+flown, 590)
		}
	}}
	if tried := try(t, pageOf(shot, walker)); len(tried.Outcomes) > 0 {
		t.Error(tried.Outcomes[0].Text)
	}
}

func TestChanceRulesOutNoRate(t *testing.T) {
	for seed := range uint64(4) {
		tried := try(t, pageOf(append(pile(seed), walker)...))
		if lowestRate(tried) != 20 || !strings.Contains(strings.Join(tried.Notes, " "), "are not judged") {
			t.Errorf("seed %d: the lowest rate is %g: %+v %v", seed, lowestRate(tried), tried.Outcomes, tried.Notes)
		}
	}
}

func TestASpeedThatFollowsTheStepLeavesOnlyTheOwnRate(t *testing.T) {
	slider := thing{"Puck", func(step float64) func() float64 {
		var clock, x float64
		speed := 900.0
		return func() float64 {
			clock += step
			if clock > 0.5 {
				speed *= 0.94
				x += speed * step
			}
			return float64(float32(100 + x))
		}
	}}
	dragged := thing{"Ship", func(step float64) func() float64 {
		var x, speed float64
		return func() float64 {
			speed = (speed + 500*step) * 0.94
			x += speed * step
			return x
		}
	}}
	oncePerFrame := pageOf(walker)
	oncePerFrame.isOncePerFrame = true
	for want, page := range map[string]fakePage{
		`"Shot" goes 2 times as fast. No such change is seen in "Walker"`: pageOf(walker, steady("Shot", func(float64) float64 { return 3 })),
		"It runs one update in each frame":                                oncePerFrame,
		`"Ship" goes 0.5 times as fast. Look for friction`:                pageOf(dragged),
		`"Puck" goes 0.5 times as far. Look for friction`:                 pageOf(slider),
	} {
		tried := try(t, page)
		higher, _ := tried.Fault(120)
		if !strings.Contains(tried.Speed.Text, want) || lowestRate(tried) != 60 || higher != FaultSpeed {
			t.Errorf("want %s in: %s", want, tried.Speed.Text)
		}
	}
}

func TestAPageInWhichNothingMovesIsNotPassed(t *testing.T) {
	if tried := try(t, pageOf()); tried.Speed.Verdict != Unknown || tried.HasOutcomesCompared() {
		t.Errorf("%+v", tried)
	}
}

func TestAnUpdatesCostIsFoundWithOrWithoutItsMark(t *testing.T) {
	for _, marksUpdates := range []bool{true, false} {
		page := pageOf(walker)
		page.marksUpdates = marksUpdates
		tried := try(t, page)
		for _, rate := range tried.Rates {
			if math.Abs(float64(rate.UpdateMS)-0.2) > 0.002 || !rate.UpdateMS.Known() || (tried.Render-time.Millisecond).Abs() > 10*time.Microsecond {
				t.Fatalf("marked: %v. At %g Hz an update costs %v ms, and a render %v", marksUpdates, rate.Hz, rate.UpdateMS, tried.Render)
			}
		}
	}
}

func TestAPageThatTakesNoStepIsTriedAtNoRate(t *testing.T) {
	tried := try(t, fakePage{things: []thing{walker}})
	if tried.OwnHz != 0 || len(tried.Rates) != 1 || tried.Rates[0].UpdateMS.Known() {
		t.Errorf("%+v", tried)
	}
}

func TestARateAtWhichThePageThrowsDoesNotWork(t *testing.T) {
	page := pageOf(walker)
	page.throwsBelowHz = 35
	tried := try(t, page)
	if _, text := tried.Fault(30); lowestRate(tried) != 40 || text != "breaks the game: it throws RangeError" {
		t.Errorf("the lowest rate is %g, and 30 Hz %s", lowestRate(tried), text)
	}
}

// jumpAfterAFall drops 300 px at the start, which is further than it jumps at 1.5 s.
func jumpAfterAFall(takeOff func(step float64) float64) thing {
	return thing{"Player", func(step float64) func() float64 {
		var clock, speed float64
		height, hasJumped := 300.0, false
		return func() float64 {
			clock += step
			speed -= 1000 * step
			if clock > 1.5 && !hasJumped {
				speed = takeOff(step)
				hasJumped = true
			}
			height = max(height+speed*step, 0)
			return math.Round(height)
		}
	}}
}

func TestAJumpThatShrinksWithTheStepLeavesOnlyTheOwnRate(t *testing.T) {
	tryJump := func(other thing, takeOff func(step float64) float64) *Trial {
		script := probe.Script{{At: 900 * time.Millisecond, Action: probe.KeyDown}, {At: 1500 * time.Millisecond, Action: probe.KeyDown}}
		tried, err := Page(t.Context(), pageOf(other, jumpAfterAFall(takeOff)), PageOptions{Script: script, Duration: 2 * time.Second, Rates: Rates, Tolerance: DefaultTolerance})
		if err != nil {
			t.Fatal(err)
		}
		return tried
	}
	force := func(step float64) float64 { return 30_000 * step }
	byForce := tryJump(walker, force)
	fault, _ := byForce.Fault(120)
	if lowestRate(byForce) != 60 || fault != FaultSpeed || !strings.Contains(byForce.Speed.Text, `"Player" goes 0.25 times as far`) {
		t.Errorf("a force for one update: %+v", byForce.Speed)
	}
	both := tryJump(steady("Coin", func(float64) float64 { return 2 }), force).Speed.Text
	if !strings.Contains(both, `"Player" goes 0.25 times as far`) || !strings.Contains(both, `"Coin" goes 2 times as fast`) {
		t.Errorf("with a second fault: %s", both)
	}
	if byVelocity := tryJump(walker, func(float64) float64 { return 500 }); byVelocity.Speed.Verdict != Same || byVelocity.DoubtAboutReference() != "" {
		t.Errorf("a velocity: %+v. %s", byVelocity.Speed, byVelocity.DoubtAboutReference())
	}
}

func TestAGameThatPlaysOtherwiseAtItsOwnRateGetsAWarning(t *testing.T) {
	if warning := try(t, pageOf(bullets)).DoubtAboutReference(); !strings.Contains(warning, "keep 60 Hz") {
		t.Errorf("the warning is %q", warning)
	}
}
