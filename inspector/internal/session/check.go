package session

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"

	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/loopcore"
)

// Check plays a separate copy of the attached game on several modelled displays,
// in the background. The attached game plays on meanwhile.
type Check struct {
	notices   *Notices
	run       *Run
	settings  *Settings
	game      *Game
	diagnosis *Diagnosis
	project   *Project

	runNumber int // The job and the result are of this source.
	job       Job[checked]
	progress  *atomic.Pointer[checkProgress] // Each job has its own.
	result    *summary.Check
	table     check.Table // It is the result's, kept so that it is not worked out in each frame.
	// isDisturbing is set from the start of a check until the frames that ran beside it have been put aside.
	isDisturbing bool
	endAtStart   int64 // The game's history ended here when the check began.
}

// checked is the outcome of a check.
type checked struct {
	result summary.Check
	err    error
}

type checkProgress struct {
	share float64
	doing string
}

// Can reports whether a page or a probed command is attached.
func (c *Check) Can() bool { return c.game.target.Check != nil }

// Start begins a check, unless one is under way. The last result stays until there is another.
func (c *Check) Start() {
	if !c.Can() {
		c.notices.Report(errors.New("only a page, or a command with the probe in it, can be checked; attach one first"))
		return
	}
	if c.Running() {
		return
	}
	progress := new(atomic.Pointer[checkProgress])
	progress.Store(&checkProgress{doing: "starting"})
	c.progress = progress
	c.isDisturbing = true
	_, c.endAtStart = c.run.Lane().History.Bounds()
	play := c.game.target.Check
	accepts := c.project.accepts
	background := &c.run.background
	background.Add(1)
	c.job.Start(func(ctx context.Context) checked {
		defer background.Done()
		result, err := play(ctx, accepts, func(done, total int, doing string) {
			progress.Store(&checkProgress{share: float64(done) / float64(max(total, 1)), doing: doing})
		})
		return checked{result: result, err: err}
	})
}

// Cancel drops a check that is under way.
func (c *Check) Cancel() { c.job.Cancel() }

// Running reports whether a check is under way.
func (c *Check) Running() bool {
	c.followSource()
	return c.job.Running()
}

// Progress returns the share that is done, from 0 to 1, and what is being played.
func (c *Check) Progress() (share float64, doing string) {
	if !c.Running() {
		return 0, ""
	}
	progress := c.progress.Load()
	return progress.share, progress.doing
}

// Result is nil until a check of the present source has ended.
func (c *Check) Result() *summary.Check {
	c.followSource()
	return c.result
}

// Table is that of the Result. It has no rows while there is none.
func (c *Check) Table() check.Table {
	if c.Result() == nil {
		return check.Table{}
	}
	return c.table
}

// Play runs the attached game on a modelled display of some rate, or with 0 on the real one.
func (c *Check) Play(refresh float64) error {
	if !c.run.About().Attached {
		return errors.New("no game is attached")
	}
	if can := c.run.Source().Takes("refresh"); !can.OK() {
		return fmt.Errorf("the display cannot be changed, as %s", can.WhyNot())
	}
	if err := c.settings.Edit(loopcore.Patch{"refresh": strconv.FormatFloat(refresh, 'f', -1, 64)}); err != nil {
		return err
	}
	c.run.Send(loopcore.Resume)
	return nil
}

// Playing returns the rate of the attached game's modelled display, as the game tells it, or 0.
func (c *Check) Playing() float64 {
	if !c.run.About().Attached || !c.run.Source().Takes("refresh").OK() {
		return 0
	}
	return c.run.Lane().Status.Settings.Refresh
}

// followSource drops the work and the result of a source that has gone.
func (c *Check) followSource() {
	if c.runNumber != c.run.Number() {
		c.runNumber = c.run.Number()
		c.job.Cancel()
		c.result = nil
		c.isDisturbing = false
	}
}

func (c *Check) poll() {
	c.followSource()
	outcome, ok := c.job.Take()
	// The check takes CPU time from the attached game, whose stalls are then not its own.
	c.diagnosis.isHeld = c.job.Running()
	if c.isDisturbing && !c.job.Running() {
		c.isDisturbing = false
		// A game that was paused, or had ended, was not disturbed.
		if _, end := c.run.Lane().History.Bounds(); end != c.endAtStart {
			c.run.Lane().StartJudging()
		}
	}
	if !ok {
		return
	}
	if outcome.err != nil {
		c.notices.Report(fmt.Errorf("the check failed: %w", outcome.err))
		return
	}
	c.result = &outcome.result
	c.table = outcome.result.Table()
}
