package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/gamepicture"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/judge/trial"
	"github.com/loopscope/loopscope/inspector/internal/judge/tune"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/timestep"
)

const (
	// Each rate runs until it has had leastUpdates updates, and for at least leastRun.
	leastUpdates = 20
	leastRun     = 750 * time.Millisecond
	// commandTimeout is how long a game may take to carry out a command. It is long enough for a game to load a level.
	commandTimeout = 10 * time.Second
	// pictureWait is long enough for two screenshots: one that was already being taken, and then one of the
	// game's current state.
	pictureWait = 2*source.PictureInterval + 100*time.Millisecond
	// maxSlowFactor is the highest value of the slow setting.
	maxSlowFactor = "100"
)

// liveTrial tries update rates on the running game, for the tuner. Its methods run in the background, so they
// touch the session only inside onSession.
type liveTrial struct {
	run      *Run
	settings *Settings
	// Tuner.poll receives functions from calls, and runs them on the session's goroutine.
	calls    chan<- func()
	progress func(done, total int, doing string)

	ownHz, ownSlow float64
	runNumber      int
}

// onSession runs f on the session's goroutine, and waits until it has run. It fails if the game has ended.
func (l *liveTrial) onSession(ctx context.Context, f func()) error {
	done := make(chan error, 1)
	call := func() {
		switch {
		case ctx.Err() != nil:
			done <- ctx.Err()
		case l.run.Number() != l.runNumber || l.run.About().State != source.Live:
			done <- errors.New("the game has ended")
		default:
			f()
			done <- nil
		}
	}
	select {
	case l.calls <- call:
		return <-done
	case <-ctx.Done():
		return ctx.Err()
	}
}

// await calls act once, and then calls holds at each poll until it returns true. On a timeout, what completes
// the error "the game did not ...".
func (l *liveTrial) await(ctx context.Context, what string, act func(), holds func(*source.Lane) bool) error {
	deadline := time.Now().Add(commandTimeout)
	err := l.onSession(ctx, act)
	for isDone := false; err == nil && !isDone; {
		if time.Now().After(deadline) {
			return fmt.Errorf("the game did not %s within %v", what, commandTimeout)
		}
		err = l.onSession(ctx, func() { isDone = holds(l.run.Lane()) })
	}
	return err
}

func (l *liveTrial) setRate(ctx context.Context, hz float64) error {
	var refusal error
	set := func() {
		patch := loopcore.Patch{"step": timestep.Hz(hz).String()}
		if !l.run.Lane().Status.OwnLoop {
			// A loopcore.Loop reports its state only at the end of a frame, and at the highest rate the rest of a frame would
			// run many more updates. The slowest motion leaves only a few updates in that frame.
			patch["slow"] = fmt.Sprint(l.ownSlow)
			if hz == trial.HighestHz {
				patch["slow"] = maxSlowFactor
			}
		}
		refusal = l.settings.Edit(patch)
	}
	// An engine may round the rate to a whole number.
	isSet := func(lane *source.Lane) bool {
		return refusal != nil || math.Abs(lane.Status.Settings.Step.Rate()-hz) < 1
	}
	err := l.await(ctx, "accept the new step size", set, isSet)
	if err != nil {
		return err
	}
	return refusal
}

func (l *liveTrial) setPaused(ctx context.Context, paused bool) error {
	op := loopcore.Resume
	if paused {
		op = loopcore.Pause
	}
	return l.await(ctx, string(op), func() { l.run.Send(op) }, func(lane *source.Lane) bool { return lane.Status.Paused == paused })
}

// try tests the game's speed, and then measures the cost of an update at each rate. It leaves the game's step
// changed, and the Tuner restores it.
func (l *liveTrial) try(ctx context.Context, rates []float64) (*trial.Trial, error) {
	rates = trial.WithOwn(rates, l.ownHz)
	// For the progress bar: one round of the speed test takes about as long as measuring three rates.
	const ratesToRound = 3
	total := ratesToRound*trial.Rounds + len(rates)
	t := &trial.Trial{OwnHz: l.ownHz, Notes: []string{"The costs were measured on the running game, in whichever scene it was in. Gameplay results were not compared between rates."}}
	var err error
	t.Speed, err = l.testSpeed(ctx, func(round int) { l.progress(ratesToRound*round, total, "testing its speed") })
	if err == nil {
		err = l.setPaused(ctx, false)
	}
	if err != nil {
		return nil, fmt.Errorf("testing the game's speed: %w", err)
	}
	for i, hz := range rates {
		l.progress(ratesToRound*trial.Rounds+i, total, readable.Hertz(hz))
		frames, err := l.runAt(ctx, hz)
		if err != nil {
			return nil, fmt.Errorf("trying %.6g Hz: %w", hz, err)
		}
		rate := trial.NewRate(hz, tune.CostsIn(frames))
		t.Rates = append(t.Rates, rate)
		if hz == l.ownHz {
			t.Render = usualRender(frames)
			t.FPS = frames[len(frames)-1].FPS
		}
		if rate.TakesMostOfCore() && hz >= l.ownHz {
			break
		}
	}
	if t.Speed == trial.NothingMoved {
		// Nothing moved in the first speed test. The game has run since then, so try again.
		t.Speed, err = l.testSpeed(ctx, func(int) { l.progress(total, total, "testing its speed again") })
	}
	return t, err
}

// runAt runs the game at an update rate, and returns the frames.
func (l *liveTrial) runAt(ctx context.Context, hz float64) (frames []loopcore.Frame, err error) {
	if err := l.setRate(ctx, hz); err != nil {
		return nil, err
	}
	var next int64
	var updates int32
	var elapsed time.Duration
	begin := func() { _, next = l.run.Lane().History.Bounds() }
	hasEnough := func(lane *source.Lane) bool {
		for _, end := lane.History.Bounds(); next < end; next++ {
			f := lane.History.Frame(next)
			if f.Flags&(loopcore.Changed|loopcore.Stepped) == 0 {
				frames = append(frames, *f)
				updates += f.Updates
				elapsed += f.Interval
			}
		}
		// A game in slow motion, or one that cannot keep up, may never reach leastUpdates. After half the
		// timeout, use what it has given.
		return updates >= leastUpdates && elapsed >= leastRun || updates > 0 && elapsed >= commandTimeout/2
	}
	err = l.await(ctx, "run its updates", begin, hasEnough)
	return frames, err
}

func usualRender(frames []loopcore.Frame) time.Duration {
	var times []float64
	for i := range frames {
		times = append(times, float64(frames[i].Render))
	}
	return time.Duration(quantile.Median(times))
}

func (l *liveTrial) testSpeed(ctx context.Context, onRound func(int)) (trial.Speed, error) {
	var canStep bool
	if err := l.onSession(ctx, func() { canStep = l.run.Can().Pause.And(l.run.Can().StepUpdate).OK() }); err != nil || !canStep {
		return trial.UnseenSpeed("the game cannot be stepped one update at a time"), err
	}
	if err := l.setPaused(ctx, true); err != nil {
		return trial.Speed{}, err
	}
	start, err := l.look(ctx, pictureWait)
	if err != nil || start.Picture == nil && len(start.Watches) == 0 {
		return trial.UnseenSpeed("the game sends no pictures and no watched values. To test its speed, add a watch on a moving object's position"), err
	}
	var rounds []trial.Round
	for n := range trial.Rounds {
		onRound(n)
		r := trial.Round{Start: start}
		if r.Own, err = l.updateAt(ctx, l.ownHz); err == nil {
			r.Short, err = l.updateAt(ctx, trial.HighestHz)
		}
		if err == nil {
			r.Rest, err = l.look(ctx, trial.Rest)
		}
		if err != nil {
			return trial.Speed{}, err
		}
		rounds = append(rounds, r)
		start = r.Rest
	}
	return trial.SpeedIn(rounds), nil
}

// lastTick returns the update count of the last finished frame. The newest watch values are from that frame.
func lastTick(lane *source.Lane) int64 {
	if at, ok := lane.Now(); ok {
		return lane.History.Frame(at).Tick
	}
	return 0
}

// updateAt steps the paused game by a few updates at a rate, and returns a snapshot of it.
func (l *liveTrial) updateAt(ctx context.Context, hz float64) (trial.Sight, error) {
	err := l.setRate(ctx, hz)
	var reached int64
	tickOf := func(lane *source.Lane) int64 { return max(lane.Status.Frame.Tick, lastTick(lane)) }
	for step := 0; err == nil && step < trial.Updates; step++ {
		begin := func() {
			reached = tickOf(l.run.Lane())
			l.run.Send(loopcore.StepUpdate)
		}
		err = l.await(ctx, "advance by one update", begin, func(lane *source.Lane) bool { return tickOf(lane) > reached })
	}
	// A loopcore.Loop pauses in the middle of a frame, but reports its watches only when the frame ends. So finish the frame.
	finishFrame := func() {
		if !l.run.Lane().Status.OwnLoop {
			l.run.Send(loopcore.StepFrame)
		}
	}
	if err == nil {
		err = l.await(ctx, "finish its frame", finishFrame, func(lane *source.Lane) bool { return lastTick(lane) > reached })
	}
	if err != nil {
		return trial.Sight{}, err
	}
	return l.look(ctx, pictureWait)
}

// look returns a snapshot of the game: its watches and its latest picture. If the game sends pictures, look
// first waits for a fresh one.
func (l *liveTrial) look(ctx context.Context, wait time.Duration) (trial.Sight, error) {
	var hasPictures bool
	err := l.onSession(ctx, func() { hasPictures = l.run.About().Attached && l.run.Lane().Pictures > 0 })
	if hasPictures {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	sight := trial.Sight{Watches: map[string]float64{}}
	var jpeg []byte
	err = cmp.Or(err, l.onSession(ctx, func() {
		lane := l.run.Lane()
		at, ok := lane.Now()
		if !ok {
			return
		}
		r := lane.History.Report(at)
		sight.Tick = r.Tick
		for _, watch := range r.Watches {
			sight.Watches[watch.Name] = watch.Value
		}
		jpeg = slices.Clone(lane.PictureAt(at))
	}))
	if len(jpeg) > 0 {
		sight.Picture, _ = gamepicture.Decode(jpeg) // A picture that cannot be decoded counts as no picture.
	}
	return sight, err
}
