package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/loopcore"
)

// Check plays a separate copy of the attached game on several modelled displays, in the background.
// The attached game plays on meanwhile. The verdict comes first, then a film, and then the patch.
type Check struct {
	notices   *Notices
	run       *Run
	settings  *Settings
	game      *Game
	diagnosis *Diagnosis
	project   *Project

	runNumber int // The jobs and the result are of this source.
	job       Job[checked]
	progress  jobProgress
	underWay  MyPlay // The job plays this.
	last      checked
	table     check.Table // It is the result's, kept so that it is not worked out in each frame.
	films     Films

	// The job gives its verdict early if it goes on to make a patch. It then becomes proving, and waits for mayProve to be closed.
	verdict  chan verdict
	proving  Job[checked]
	mayProve chan struct{}
	// isDisturbing is set from the start of any of those jobs until the frames that ran beside them have been put aside.
	isDisturbing bool
	endAtStart   int64 // The game's history ended here when they began.
}

// CheckOrder is what a Target's check is to do.
type CheckOrder struct {
	Play    MyPlay
	Accepts []lines.Accept
	// BeforePatch gets the result as soon as only its patch is still to come. The patch waits until it returns.
	BeforePatch func(summary.Check)
	Progress    func(done, total int, doing string)
}

// verdict is a check whose patch waits until a channel is closed.
type verdict struct {
	checked
	mayProve chan struct{}
}

// checked is the outcome of a check.
type checked struct {
	result   *summary.Check
	err      error
	play     MyPlay
	arrivals int // The attached game had started so many times by then.
}

// Can reports whether a page or a probed command is attached.
func (c *Check) Can() bool { return c.game.target.Check != nil }

// IsOfSelection reports whether Start would judge only the selected frames.
func (c *Check) IsOfSelection() bool { return !c.diagnosis.Selection().IsEmpty() }

// PlaySoFar is what the user has played of the attached game, or the selected frames of that.
func (c *Check) PlaySoFar() MyPlay {
	if c.game.IsHomework() {
		return MyPlay{} // It is always marked in the same way.
	}
	play := playIn(&c.run.Lane().History, c.diagnosis.Selection(), c.game.IsPage())
	if c.game.IsPatched() {
		play.Doubts = append(play.Doubts, "The live game had the patch, and the copy plays your files as they are.")
	}
	return play
}

// Start checks the PlaySoFar, unless a check is under way.
func (c *Check) Start() {
	if c.Can() && !c.Running() {
		c.start(c.PlaySoFar())
	}
}

// StartAgain checks the last check's play once more, on the game's files as they are now.
func (c *Check) StartAgain() {
	if c.Result() != nil && !c.Running() {
		c.start(c.last.play)
	}
}

// start keeps the last result until there is another.
func (c *Check) start(play MyPlay) {
	progress := c.progress.startOver()
	progress(0, 1, "starting")
	c.underWay = play
	if c.IsProving() {
		c.proving.Cancel()
		c.last.result.Patch = noPatch("Another check was started before the patch was made.")
	}
	c.noteDisturbance()
	early := make(chan verdict, 1)
	c.verdict = early
	order := CheckOrder{Play: play, Accepts: c.project.accepts, Progress: progress}
	playCopy, arrivals := c.game.target.Check, c.run.About().Arrivals
	background := &c.run.background
	background.Add(1)
	c.job.Start(func(ctx context.Context) checked {
		defer background.Done()
		order.BeforePatch = func(result summary.Check) {
			mayProve := make(chan struct{})
			early <- verdict{checked{result: &result, play: play, arrivals: arrivals}, mayProve}
			select {
			case <-mayProve:
			case <-ctx.Done():
			}
		}
		result, err := playCopy(ctx, order)
		return checked{result: &result, err: err, play: play, arrivals: arrivals}
	})
}

// Cancel drops a check that is under way.
func (c *Check) Cancel() {
	c.job.Cancel()
	c.verdict = nil
}

// forget drops all work, and the result.
func (c *Check) forget() {
	c.Cancel()
	c.proving.Cancel()
	c.films.startOver(nil)
	c.last = checked{}
	c.isDisturbing = false
}

// IsBusy reports whether a check, a film or a proof takes CPU time from the attached game.
func (c *Check) IsBusy() bool { return c.Running() || c.films.Running() || c.IsProving() }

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
	return c.progress.read()
}

// Result is nil until a check of the present source has ended.
func (c *Check) Result() *summary.Check {
	c.followSource()
	return c.last.result
}

// MyPlay is that of the check which is under way, or else of the Result.
func (c *Check) MyPlay() MyPlay {
	if c.Running() {
		return c.underWay
	}
	return c.last.play
}

// HasGameRestarted reports whether the attached game has started again since the Result, as a page does when a file is saved.
func (c *Check) HasGameRestarted() bool {
	return c.Result() != nil && c.run.About().Arrivals > max(c.last.arrivals, 1)
}

// Films are those of the Result.
func (c *Check) Films() *Films {
	c.followSource()
	return &c.films
}

// IsProving reports whether the Result's Patch is still to come.
func (c *Check) IsProving() bool { return c.proving.Running() }

// CanOpenInEditor reports whether an editor is installed, and the game's files are on this machine.
func (c *Check) CanOpenInEditor() bool { return c.game.target.OpenInEditor != nil }

// OpenInEditor shows a line. Ask CanOpenInEditor first.
func (c *Check) OpenInEditor(d lines.Diagnostic) error {
	return c.game.target.OpenInEditor(d.File, d.Line, d.Column)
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
		c.forget()
	}
}

func (c *Check) poll() {
	c.followSource()
	if outcome, ok := c.job.Take(); ok {
		c.takeResult(outcome)
	}
	select {
	case early := <-c.verdict:
		c.takeResult(early.checked)
		c.proving = c.job
		c.job = Job[checked]{}
		c.mayProve = early.mayProve
	default:
	}
	c.films.poll()
	if c.mayProve != nil && !c.films.Running() {
		close(c.mayProve)
		c.mayProve = nil
	}
	if outcome, ok := c.proving.Take(); ok {
		c.last.result.Patch = patchIn(outcome)
	}
	// All that takes CPU time from the attached game, whose stalls are then not its own.
	c.diagnosis.isHeld = c.IsBusy()
	if c.IsBusy() {
		c.noteDisturbance()
	} else if c.isDisturbing {
		c.isDisturbing = false
		// A game that was paused, or had ended, was not disturbed.
		if _, end := c.run.Lane().History.Bounds(); end != c.endAtStart {
			c.run.Lane().StartJudging()
		}
	}
}

func (c *Check) noteDisturbance() {
	if !c.isDisturbing {
		c.isDisturbing = true
		_, c.endAtStart = c.run.Lane().History.Bounds()
	}
}

func (c *Check) takeResult(outcome checked) {
	if outcome.err != nil {
		c.notices.Report(fmt.Errorf("the check failed: %w", outcome.err))
		return
	}
	c.last = outcome
	c.table = outcome.result.Table()
	c.films.startOver(outcome.result)
}

func noPatch(why string) *check.Patch { return &check.Patch{Verdict: check.Unknown, Text: why} }

func patchIn(proof checked) *check.Patch {
	if proof.err != nil {
		return noPatch(readable.Sentence("making it failed: " + proof.err.Error()))
	}
	return cmp.Or(proof.result.Patch, noPatch(proof.result.Summary))
}
