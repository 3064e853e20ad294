package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
)

const (
	// ringPoll is how often the ring buffer is read. A game takes longer than this to fill it, even with pictures.
	ringPoll = 2 * time.Millisecond
	// leastWatched is the least play from which a speed can be measured. It applies when a game quits early, as after a
	// game over.
	leastWatched = 800 * time.Millisecond
)

// omissions has the warning for each frame flag that says that the probe missed something.
var omissions = []struct {
	flag int64
	hint string
}{
	{frameCutShort, "It draws with more numbers than the probe keeps (2 MiB in a frame, 1 MiB in an upload, or 8,192 vertices in a draw call), so some were not judged."},
	{frameLongArray, "Of an array of uniforms, only the first 64 numbers were judged."},
	{frameVerticesUnread, "Some of its vertices could not be read, so they were not judged."},
	{frameOtherThread, "It presents frames from more than one thread, and only one thread at a time was judged."},
	{frameOtherWindow, "It presents more than one window, and only one was judged."},
	{frameRealTimer, "It sets a system timer, which keeps real time. If that paces its frames, the verdict may be wrong."},
}

// run is one modelled run of the program.
type run struct {
	player *Player
	plan   probe.Plan
	memory *memory
	lines  *lineCache
	game   *process.Kept // It is nil in tests that supply frames without a process.
	output lastOutput

	recorder    *recorder // It is nil until the first frame.
	pid         int64
	untimed     error
	sawPictures bool
	picture     []byte // This JPEG is taken as the display changes, if the plan wants one.
	filmer      filmer

	flags              int64         // This combines the flags of all the frames that may be judged.
	longestFrame       time.Duration // This is the longest frame of the watch, in game time.
	hasSwitchedProcess bool          // This process began to draw during the watch of an earlier process.
	pacing             pacing
}

// follow reads the game's frames until there are enough to judge, and then returns nil. It returns a probe.Undecided if
// the game crashes, hangs or is too slow. A game hangs if it draws nothing for the timeout, in real time or in game
// time.
func (r *run) follow(ctx context.Context) error {
	timeout := r.player.timeout
	limit := r.plan.RunLimit(timeout)
	started := time.Now()
	quiet := silence{queueTimes: func() map[string]time.Duration { return queueTimesOf(r.game.Processes()) }}
	quiet.restart(started)
	hasLooked := false
	for ctx.Err() == nil {
		if time.Since(started) > limit {
			return probe.Undecided{Reason: fmt.Sprintf("it is too slow to play here: one run took over %.0f s; a longer --timeout allows more", limit.Seconds())}
		}
		// Check for the game's end before reading, so that the last frames of a game that has ended are still read.
		isOver := r.game.IsOver()
		hasFailed := r.hasFailed()
		f, err := r.memory.next()
		if err != nil {
			return probe.Undecided{Reason: err.Error()}
		}
		if f != nil {
			quiet.restart(time.Now())
			if err := r.take(f); err != nil || r.untimed != nil {
				return err
			}
			if r.longestFrame > timeout {
				return r.undecided(fmt.Sprintf("it hangs: it drew nothing for %.1f s of its own time", r.longestFrame.Seconds()), mayBeSlow)
			}
			if r.recorder.isDone() {
				return nil
			}
			continue
		}
		silent := quiet.lengthAt(time.Now())
		switch {
		case isOver || hasFailed || silent > timeout:
			return r.judgeEnd(isOver)
		case r.recorder == nil && silent > firstFrameWait(timeout) && !hasLooked:
			hasLooked = true
			if why := r.whyUnseen(); why != "" {
				return probe.Undecided{Reason: "no frame was seen: " + why}
			}
		}
		time.Sleep(ringPoll)
	}
	return ctx.Err()
}

func (r *run) take(f *frame) error {
	// A launcher may draw before the game does, so always follow the process that started to draw last.
	if f.PID != r.pid || f.Index == 0 {
		if err := r.switchToProcess(f.PID); err != nil {
			return err
		}
	}
	if why := whyInputMissed(f); why != "" {
		return probe.Undecided{Reason: why, InputMissed: true}
	}
	if f.ShownAt < r.recorder.played {
		return probe.Undecided{Reason: fmt.Sprintf("its frames go back in time, from %v to %v", r.recorder.played, f.ShownAt)}
	}
	r.sawPictures = r.sawPictures || len(f.pixels) > 0
	if r.plan.WantsPicture && r.picture == nil && len(f.pixels) > 0 && f.ShownAt >= r.plan.Start {
		r.picture = smallJPEG(f)
	}
	if f.ShownAt >= r.plan.Start-probe.Lead {
		r.flags |= f.Flags
	}
	// Keep this flag from any frame. A repeating timer is set only once, perhaps long before the watch.
	r.flags |= f.Flags & frameRealTimer
	if r.isWatching() {
		r.longestFrame = max(r.longestFrame, f.Drawn)
		r.pacing.add(f)
	}
	r.recorder.add(f)
	r.filmer.add(f, r.recorder.watched())
	return nil
}

// switchToProcess restarts the recording for a process that has begun to draw. It returns an error if the previous
// process failed.
func (r *run) switchToProcess(pid int64) error {
	if r.recorder != nil {
		end, isKnown := r.ending()
		if pid == r.pid {
			end = ending{isExec: true}
		}
		switch {
		case r.isFailure(end):
			return r.undecided(end.String(), "")
		case !isKnown && r.isWatching() && hasEnded(r.pid):
			return r.undecided(endedUnseen, "")
		}
		r.hasSwitchedProcess = r.hasSwitchedProcess || r.isWatching()
	}
	r.pid = pid
	r.recorder = newRecorder(r.plan, newTracker(newOriginCache(pid, r.lines), r.memory.hookName, modelledLimits))
	r.flags = 0
	r.pacing = pacing{}
	r.picture = nil
	r.filmer = filmer{untaken: r.plan.StillTimes()}
	if isGoProgram(programOf(pid)) {
		r.untimed = errors.New("it " + goClocks)
	}
	return nil
}

func (r *run) isWatching() bool { return r.recorder != nil && r.recorder.hasChanged }

// ending returns how the drawing process ended. That is unknown while it runs. It is also unknown for a launcher's
// child that was killed or called _exit, because only the launcher gets that status.
func (r *run) ending() (_ ending, isKnown bool) {
	noted, isNoted := r.memory.endingOf(r.pid)
	if noted.isExec && r.isWatching() || r.game == nil {
		return noted, isNoted
	}
	if exit, ok := r.game.ExitOf(int(r.pid)); ok {
		return ending{Exit: exit}, true
	}
	return noted, isNoted && !noted.isExec
}

// isFailure reports whether an ending spoils the run. An exec before the watch is fine, because many launchers start a
// game that way.
func (r *run) isFailure(end ending) bool { return end.Failed() || end.isExec && r.isWatching() }

func (r *run) hasFailed() bool {
	end, _ := r.ending()
	return r.recorder != nil && r.isFailure(end)
}

const (
	endedUnseen = "it ended without calling exit, so it may have crashed or been killed"
	mayBeSlow   = "; if it only needs longer, give a longer --timeout"
)

// judgeEnd explains why a game stopped drawing. It returns nil only if the game exited with status 0, after enough play
// to be judged. A launcher that fails after its game has quit also counts as a failure.
func (r *run) judgeEnd(isOver bool) error {
	command, hasExited := r.game.ExitOf(r.game.ID())
	if r.recorder == nil {
		why := cmp.Or(r.whyUnseen(), usualReasonUnseen())
		if isOver {
			return r.withOutput(fmt.Sprintf("%v, and no frame was seen: %s", ending{Exit: command}, why))
		}
		return r.withOutput(fmt.Sprintf("it ran for %g s, and no frame was seen: %s%s", r.player.timeout.Seconds(), why, mayBeSlow))
	}
	end, isKnown := r.ending()
	switch {
	case r.isFailure(end):
		return r.undecided(end.String(), "")
	case !isOver && !hasEnded(r.pid):
		return r.undecided(fmt.Sprintf("it hangs: it drew nothing for %g s", r.player.timeout.Seconds()), mayBeSlow)
	case hasExited && command.Failed():
		return r.undecided(fmt.Sprintf("its launcher ended (%v)", command), "")
	case !isKnown:
		return r.undecided(endedUnseen, "")
	case r.recorder.watched() < leastWatched:
		return r.undecided(end.String(), "")
	}
	return nil
}

func (r *run) undecided(what, advice string) error {
	return r.withOutput(fmt.Sprintf("%s after %.1f s of play%s", what, r.recorder.played.Seconds(), advice))
}

// withOutput returns a probe.Undecided that quotes the end of the game's output. It ends the game first, so that all
// output has been read.
func (r *run) withOutput(reason string) error {
	if r.game != nil {
		r.game.Close()
	}
	return probe.Undecided{Reason: reason + r.output.quote()}
}

func (r *run) whyUnseen() string {
	return diagnoseGame(r.player.command, r.game.Processes(), r.player.library).why
}

func usualReasonUnseen() string {
	if os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		return "there is no display, so install Xvfb"
	}
	const seen = "the probe sees Vulkan, GLX, EGL, and SDL 2 and 3"
	if wayland := os.Getenv("WAYLAND_DISPLAY"); wayland != "" && os.Getenv(DisplayVariable) != wayland {
		return fmt.Sprintf("%s; if the game runs only on Wayland, set %s=%s", seen, DisplayVariable, wayland)
	}
	return seen
}

// hints returns a warning for each thing that the trace leaves out.
func (r *run) hints(trace probe.Trace) (hints []string) {
	for _, o := range omissions {
		if r.flags&o.flag != 0 {
			hints = append(hints, o.hint)
		}
	}
	// Only a series from a draw call has a Site. If none has, the game was judged by its pictures.
	usesPictures := !slices.ContainsFunc(trace.Series, func(s probe.Series) bool { return s.Site != probe.Site{} })
	if usesPictures && r.flags&framePictureMissing != 0 {
		rest := "so only its draw calls were looked at."
		if r.flags&frameCallsUnseen != 0 {
			rest = "and the probe sees nothing else of what Vulkan draws. Turn off HDR, if it is on."
		}
		hints = append(hints, "Its picture could not be read, "+rest)
	}
	if usesPictures && r.flags&framePictureThinned != 0 {
		hints = append(hints, "Its picture was made smaller before it was judged, so a small move may have been missed.")
	}
	if r.hasSwitchedProcess {
		hints = append(hints, "More than one of its processes draws, and only the last to start was judged.")
	}
	return hints
}

// lastOutput keeps the end of what a game prints.
type lastOutput struct {
	mu   sync.Mutex
	text []byte
}

func (o *lastOutput) Write(data []byte) (int, error) {
	// This many bytes hold the last lines of an error message, and keep the verdict short.
	const kept = 300
	o.mu.Lock()
	defer o.mu.Unlock()
	o.text = append(o.text, data...)
	o.text = slices.Delete(o.text, 0, max(len(o.text)-kept, 0))
	return len(data), nil
}

func (o *lastOutput) quote() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	words := strings.Fields(strings.ToValidUTF8(string(o.text), ""))
	if len(words) == 0 {
		return ""
	}
	return `. Its output ends: "` + strings.Join(words, " ") + `"`
}
