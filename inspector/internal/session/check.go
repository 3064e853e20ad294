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

	runNumber int // The jobs and the result belong to the source with this Run.Number.
	job       Job[checked]
	progress  jobProgress
	underWay  MyPlay // The running job replays this input.
	last      checked
	table     check.Table // This caches the result's table, because the window reads it in every frame.
	films     Films

	// If the job goes on to make a patch, it first sends its verdict on this channel. poll then moves the job to proving. The
	// job waits until mayProve is closed, so that the first film gets the CPU before the patch does.
	verdict  chan verdict
	proving  Job[checked]
	mayProve chan struct{}
	// tookCPU is set when a check, a film or a patch starts to take CPU time from the attached game. When all have ended, poll
	// excludes the frames of that period from the findings, and clears it.
	tookCPU    bool
	endAtStart int64 // This is where the game's history ended when tookCPU was set.
}

// CheckOrder holds the arguments of Target.Check.
type CheckOrder struct {
	Play    MyPlay
	Accepts []lines.Accept
	// BeforePatch is called with the result when everything but the patch is ready. Work on the patch starts when it returns.
	BeforePatch func(summary.Check)
	Progress    func(done, total int, doing string)
}

// verdict is a check's result without its patch. Closing mayProve lets work on the patch start.
type verdict struct {
	checked
	mayProve chan struct{}
}

// checked is the outcome of a check's job.
type checked struct {
	result   *summary.Check
	err      error
	play     MyPlay
	arrivals int // This is how many times the attached game had started when the check began.
}

// Can reports whether the attached game can be checked. It must be a page, or a command that was started with our probe.
func (c *Check) Can() bool { return c.game.target.Check != nil }

// IsOfSelection reports whether Start would judge only the selected frames.
func (c *Check) IsOfSelection() bool { return !c.diagnosis.Selection().IsEmpty() }

// PlaySoFar returns the input that the user has given the attached game. If frames are selected, only their
// times will be judged.
func (c *Check) PlaySoFar() MyPlay {
	if c.game.IsHomework() {
		return MyPlay{} // Homework is marked with fixed input, so the user's input is not needed.
	}
	play := playIn(&c.run.Lane().History, c.diagnosis.Selection(), c.game.IsPage())
	if c.game.IsPatched() {
		play.Doubts = append(play.Doubts, "You played the patched game, but the check runs your unpatched files.")
	}
	return play
}

// Start begins a check of the input from PlaySoFar. It does nothing if a check is already running.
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

// start begins a check. Result keeps returning the previous result until the new one is ready.
func (c *Check) start(play MyPlay) {
	progress := c.progress.startOver()
	progress(0, 1, "starting")
	c.underWay = play
	if c.IsProving() {
		c.proving.Cancel()
		c.last.result.Patch = noPatch("Another check was started before the patch was made.")
	}
	c.noteCPUUse()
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

// forget cancels the check, the films and the patch, and drops the result.
func (c *Check) forget() {
	c.Cancel()
	c.proving.Cancel()
	c.films.startOver(nil)
	c.last = checked{}
	c.tookCPU = false
}

// IsBusy reports whether a check, a film or a patch is being made. Each of them takes CPU time from the attached game.
func (c *Check) IsBusy() bool { return c.Running() || c.films.Running() || c.IsProving() }

// Running reports whether a check is under way.
func (c *Check) Running() bool {
	c.followSource()
	return c.job.Running()
}

// Progress returns the fraction that is done, from 0 to 1, and a description of the current step.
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

// MyPlay returns the input of the running check. If none is running, it returns the input of the last finished check.
func (c *Check) MyPlay() MyPlay {
	if c.Running() {
		return c.underWay
	}
	return c.last.play
}

// HasGameRestarted reports whether the attached game has restarted since the last check began. For example, a page reloads when
// one of its files is saved.
func (c *Check) HasGameRestarted() bool {
	return c.Result() != nil && c.run.About().Arrivals > max(c.last.arrivals, 1)
}

// Films returns the films of the last check.
func (c *Check) Films() *Films {
	c.followSource()
	return &c.films
}

// IsProving reports whether the last check's patch is still being made and tested.
func (c *Check) IsProving() bool { return c.proving.Running() }

// CanOpenInEditor reports whether an editor is installed, and the game's files are on this machine.
func (c *Check) CanOpenInEditor() bool { return c.game.target.OpenInEditor != nil }

// OpenInEditor opens the user's editor at a line of source. Call it only if CanOpenInEditor is true.
func (c *Check) OpenInEditor(d lines.Diagnostic) error {
	return c.game.target.OpenInEditor(d.File, d.Line, d.Column)
}

// Table returns the last check's figures for each display. It has no rows if there is no result.
func (c *Check) Table() check.Table {
	if c.Result() == nil {
		return check.Table{}
	}
	return c.table
}

// Play resumes the attached game on a simulated display with this refresh rate. A rate of 0 means the real display.
func (c *Check) Play(refresh float64) error {
	if !c.run.About().Attached {
		return errors.New("no game is attached")
	}
	if can := c.run.Source().Takes("refresh"); !can.OK() {
		return fmt.Errorf("the refresh rate cannot be changed, because %s", can.WhyNot())
	}
	if err := c.settings.Edit(loopcore.Patch{"refresh": strconv.FormatFloat(refresh, 'f', -1, 64)}); err != nil {
		return err
	}
	c.run.Send(loopcore.Resume)
	return nil
}

// Playing returns the simulated refresh rate that the attached game reports. It is 0 on the real display.
func (c *Check) Playing() float64 {
	if !c.run.About().Attached || !c.run.Source().Takes("refresh").OK() {
		return 0
	}
	return c.run.Lane().Status.Settings.Refresh
}

// followSource cancels all work and drops the result if the session has moved to another game or file.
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
	// A check takes CPU time from the attached game, and so causes stalls that are not the game's fault. Hold back the findings
	// during the check, and afterwards judge only newer frames.
	c.diagnosis.isHeld = c.IsBusy()
	if c.IsBusy() {
		c.noteCPUUse()
	} else if c.tookCPU {
		c.tookCPU = false
		// A game that made no frames meanwhile was paused or had ended, so its findings still hold.
		if _, end := c.run.Lane().History.Bounds(); end != c.endAtStart {
			c.run.Lane().StartJudging()
		}
	}
}

func (c *Check) noteCPUUse() {
	if !c.tookCPU {
		c.tookCPU = true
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
		return noPatch(readable.Sentence("the patch could not be made: " + proof.err.Error()))
	}
	return cmp.Or(proof.result.Patch, noPatch(proof.result.Summary))
}
