package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/inspector/internal/session"
)

const (
	// followInterval is how often the session is polled. It is about one frame of the window, so commands reach the
	// game as quickly as they do with a window.
	followInterval = 20 * time.Millisecond
	// lastFramesWait is how long to wait after a game exits, so that its last frames can arrive.
	lastFramesWait = 100 * time.Millisecond
	// launcherWait is how long to wait for a game after its command has exited with success and nothing has connected.
	// The command may be a launcher, such as Steam, that starts the game outside our process tree.
	launcherWait = 5 * time.Second
)

// headlessRun watches an attached game when there is no window.
type headlessRun struct {
	*attachFlags
	exitWatcher
	session *session.Session

	lastTrouble string
	unsupported []string // The game did not support these settings when it was last connected.
}

// exitWatcher detects that a game which we started has ended.
type exitWatcher struct {
	game    *source.Attached
	endedAt time.Time // This is when the game was first seen to be gone. It is zero while the game runs.
}

func (f *attachFlags) runHeadless(o session.Options) error {
	log, err := newRunLog()
	if err != nil {
		return err
	}
	defer log.remove()
	w := &headlessRun{attachFlags: f}
	o.OnNotice = func(n session.Notice) {
		// File errors and input errors are returned when the run ends, so do not print them here too.
		if w.session.Run.FileErr() == nil && !w.isInputErr(n) {
			warn(f.cmd, "%s", n.Text)
		}
	}
	o.Connect = func(files *writers.Files) (_ source.Source, err error) {
		log.files = toFiles{files}
		w.game, err = f.connect(log)
		return w.game, err
	}
	if w.session, err = session.New(o); err != nil {
		return err
	}
	if err := w.session.Start(); err != nil {
		return err
	}
	gameErr := w.follow()
	closeErr := w.session.Close()
	for _, notice := range w.game.Poll() {
		if !w.isInputErr(notice) {
			warn(f.cmd, "%s", notice.Text)
		}
	}
	if len(w.unsupported) > 0 {
		warn(f.cmd, "Warning: the game does not support %s, so that was ignored.", strings.Join(w.unsupported, ", "))
	}
	if slices.Contains(w.unsupported, "step") {
		warn(f.cmd, "To support step, a page must call window.loopscope.step, and a C game loopscope_step.")
	}
	// Ctrl-C is a normal way to end the run. It must not also cancel the analysis, which tests the fix for each
	// finding.
	runs, logErr := log.results(context.WithoutCancel(f.cmd.Context()))
	if text := w.game.Progress().Error; text != "" {
		gameErr = errors.Join(gameErr, errors.New("the game failed: "+text))
	}
	return errors.Join(gameErr, w.inputErr(), w.print(runs), logErr, closeErr)
}

func (w *headlessRun) isInputErr(n session.Notice) bool {
	return n.IsError && w.game.Progress().InputErr != nil && n.Text == w.game.Progress().InputErr.Error()
}

// inputErr returns the error from playing the --input script. If the run ended before the script did, that is a
// warning. With --fail-on it is an error, so that CI cannot pass on a half-played script.
func (w *headlessRun) inputErr() error {
	progress := w.game.Progress()
	if len(w.play.Script) == 0 || progress.InputHasEnded {
		return progress.InputErr
	}
	unplayed := fmt.Sprintf("the run ended before the last step of --input, which is at %v of the game's time", w.play.Script.End().Round(time.Millisecond))
	if len(w.printer.failOn) > 0 {
		return errors.New("--fail-on: " + unplayed + "; give a longer --duration")
	}
	warn(w.cmd, "Warning: %s.", unplayed)
	return nil
}

// print prints the results. It returns an error if frames are missing from them, as when a game was refused or sent no
// frame.
func (w *headlessRun) print(runs []result) error {
	progress := w.game.Progress()
	var refused error
	hasFailOn := len(w.printer.failOn) > 0
	if progress.LastRefused || progress.Refusals > 0 && hasFailOn {
		refused = errors.New("a game was refused, so not all of its frames were judged")
	}
	silent := progress.Arrivals - len(runs)
	switch {
	case len(runs) > 0 && silent > 0 && hasFailOn:
		return errors.Join(w.printer.printRuns(runs), refused, fmt.Errorf("--fail-on: %d of %d games sent no frame to judge", silent, progress.Arrivals))
	case len(runs) > 0:
		return errors.Join(w.printer.printRuns(runs), refused)
	case refused != nil:
		return refused
	case progress.Arrivals > 0:
		return errors.New("the game connected but sent no frame, so nothing was judged")
	}
	if w.page != nil {
		return errors.New("the page never connected: it hangs as it loads, or nobody opened it")
	}
	return w.notConnectedError(progress)
}

// follow polls the game until --duration is over, Ctrl-C is pressed, an error stops the game, or a game that we started
// exits.
func (w *headlessRun) follow() error {
	ctx := w.cmd.Context()
	if w.length > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(w.length))
		defer cancel()
	}
	ticker := time.NewTicker(followInterval)
	defer ticker.Stop()
	for ctx.Err() == nil && !canStopEarly(w.cmd, w.session.Run.FileErr()) {
		w.session.Poll()
		w.warnOfTrouble()
		if w.game.Progress().Connected {
			w.unsupported = w.session.Settings.Untaken()
		}
		if progress := w.game.Progress(); progress.HasStopped || progress.InputErr != nil {
			return nil
		}
		if w.hasEnded() {
			if state := w.game.Progress().Process; state.Failed {
				return errors.New("the game failed: " + state.How)
			}
			return nil
		}
		<-ticker.C
	}
	if hang := w.session.Run.Lane().Hang; hang.Stuck {
		return errors.New("the game hangs. " + hang.Text)
	}
	return nil
}

// warnOfTrouble prints the problem that the window's status line would show. It prints only when the problem changes.
func (w *headlessRun) warnOfTrouble() {
	lane := w.session.Run.Lane()
	trouble := lane.Status.Reason
	if err := w.session.Presets.Err(); err != nil {
		trouble = err.Error()
	}
	if lane.Hang.Stuck {
		trouble = "The game has stopped sending frames."
	}
	if trouble != w.lastTrouble && trouble != "" {
		warn(w.cmd, "%s", trouble)
	}
	w.lastTrouble = trouble
}

// hasEnded reports whether the command has exited, and no game that it started is connected or may still connect.
func (e *exitWatcher) hasEnded() bool {
	p := e.game.Progress()
	if !p.Process.Exited || p.Connected {
		e.endedAt = time.Time{}
		return false
	}
	wait := lastFramesWait
	if gameMayFollow := !p.Process.Failed && p.Arrivals == 0 && p.Refusals == 0; gameMayFollow {
		if p.Process.HasChildren {
			return false
		}
		wait = launcherWait
	}
	if e.endedAt.IsZero() {
		e.endedAt = time.Now()
	}
	return time.Since(e.endedAt) >= wait
}
