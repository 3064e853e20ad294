package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
)

const (
	// unseenWait is how long a game has to draw, before we look for a reason why it cannot be seen.
	unseenWait = 5 * time.Second
	// A run may take runLimit, and slowestPlay times the game's time besides.
	runLimit    = time.Minute
	slowestPlay = 10
	// ringPoll keeps the ring from filling: a game takes longer than this to fill it with pictures.
	ringPoll = 2 * time.Millisecond
	// leastWatched is enough of a game that ends by itself, as when it is lost, to fit a speed.
	leastWatched = 800 * time.Millisecond
	// A perfect 60 Hz display would sit exactly on the threshold of a 60 Hz accumulator,
	// where rounding alone makes judder. No real one does, so ours is a little slow.
	periodStretch = 1.00001
)

// Player plays a program on modelled displays. It starts it afresh for each run.
type Player struct {
	command process.Line
	library string
	seed    int64
	timeout time.Duration
	lines   lineBook
	// byPictures is set for a game whose calls show no motion, though its pictures do.
	byPictures bool
}

// NewPlayer takes the path that FindLibrary gives. The timeout is how long the game may draw nothing.
func NewPlayer(command process.Line, library string, seed int64, timeout time.Duration) (*Player, error) {
	if _, err := exec.LookPath(command.Args[0]); err != nil {
		return nil, fmt.Errorf("cannot start the game: %w", err)
	}
	// The seed moves the game's date, which must stay a sensible one.
	const seeds = 1 << 20
	return &Player{command: command, library: library, seed: int64(uint64(seed) % seeds), timeout: timeout}, refuseAntiCheat(command)
}

// Play implements probe.Player.
func (p *Player) Play(ctx context.Context, plan probe.Plan) (probe.Trace, error) {
	if plan.Follow == nil {
		p.byPictures = false
	}
	trace, sawPictures, err := p.playOnce(ctx, plan)
	if err != nil || plan.Follow != nil || sawPictures || len(trace.Series) > 0 || trace.Untimed != nil {
		return trace, err
	}
	p.byPictures = true
	trace, _, err = p.playOnce(ctx, plan)
	return trace, err
}

func periodOf(rate float64) time.Duration {
	if rate == 0 {
		return 0
	}
	return time.Duration(float64(time.Second) / rate)
}

func refreshPeriod(rate float64) time.Duration { return periodOf(rate / periodStretch) }

func (p *Player) share(m *memory, plan probe.Plan) {
	m.plan = sharedPlan{
		isModelled: 1, start: int64(plan.Start), lead: int64(probe.Lead), watch: int64(plan.Watch),
		firstPeriod: int64(refreshPeriod(probe.ReferenceRate)), period: int64(refreshPeriod(plan.Refresh)),
		capPeriod: int64(periodOf(plan.Cap)), stall: int64(plan.Stall), seed: p.seed, inputCount: int64(len(plan.Script)),
	}
	if plan.Reseed {
		m.plan.reseeds = 1
	}
	for i, input := range plan.Script {
		m.plan.inputs[i] = sharedInputOf(input)
	}
	if p.byPictures || plan.WantsPicture {
		m.pictures.Store(picturesAlways)
	}
}

// quietEnvironment keeps a run silent, free of the real display's pace, and away
// from the user's saved games. So nothing that one run saves changes the next.
func quietEnvironment(folder string) ([]string, error) {
	variables := []string{"SDL_AUDIODRIVER=dummy", "ALSOFT_DRIVERS=null", "vblank_mode=0", "__GL_SYNC_TO_VBLANK=0"}
	if os.Getenv("DISPLAY") != "" && os.Getenv("WAYLAND_DISPLAY") != "" {
		// Keys can be sent only to an X window.
		variables = append(variables, "WAYLAND_DISPLAY=", "XDG_SESSION_TYPE=x11", "SDL_VIDEODRIVER=x11")
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"} {
		path := filepath.Join(folder, name)
		if err := os.Mkdir(path, 0o700); err != nil {
			return nil, err
		}
		variables = append(variables, name+"="+path)
	}
	return variables, nil
}

func (p *Player) playOnce(ctx context.Context, plan probe.Plan) (trace probe.Trace, sawPictures bool, err error) {
	if err := CheckScript(plan.Script); err != nil {
		return trace, false, probe.Undecided{Reason: err.Error(), InputMissed: true}
	}
	m, err := newMemory(p.library)
	if err != nil {
		return trace, false, err
	}
	defer m.close()
	p.share(m, plan)
	folder, err := os.MkdirTemp("", "loopscope-game-")
	if err != nil {
		return trace, false, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	variables, err := quietEnvironment(folder)
	if err != nil {
		return trace, false, err
	}
	r := &run{player: p, plan: plan, memory: m}
	r.game, err = process.Start(process.Command{Args: p.command.Args, Dir: p.command.Dir, Variables: slices.Concat(m.environment(), variables), Output: &r.output})
	if err != nil {
		return trace, false, probe.Undecided{Reason: "it cannot be started: " + err.Error()}
	}
	defer r.game.Kill()
	if err := r.follow(ctx); err != nil || r.untimed != nil {
		return probe.Trace{Untimed: r.untimed}, false, err
	}
	trace = r.recorder.trace(&p.lines)
	trace.Picture = r.picture
	return trace, r.sawPictures, nil
}

// run is one play of the program.
type run struct {
	player *Player
	plan   probe.Plan
	memory *memory
	game   *process.Process
	output lastOutput

	recorder    *recorder // It is nil until the first frame.
	pid         int64
	untimed     error
	sawPictures bool
	picture     []byte // This JPEG is taken as the display changes, if the plan wants one.
}

// follow returns when there is enough to judge, or there never will be.
func (r *run) follow(ctx context.Context) error {
	started := time.Now()
	lastFrame := started
	limit := runLimit + slowestPlay*(r.plan.Start+r.plan.Watch)
	hasLooked := false
	for ctx.Err() == nil {
		// This is asked first, so that the last frames of a game that has ended are still read.
		isOver := r.game.Exit() != nil && !r.game.HasChildren()
		f, err := r.memory.next()
		if err != nil {
			return probe.Undecided{Reason: err.Error()}
		}
		if f != nil {
			lastFrame = time.Now()
			if err := r.take(f); err != nil || r.untimed != nil || r.recorder.isDone() {
				return err
			}
			continue
		}
		silence := time.Since(lastFrame)
		switch {
		case isOver:
			return r.giveUp("it ended (" + r.game.Exit().String() + ")")
		case r.recorder != nil && silence > r.player.timeout:
			return r.giveUp(fmt.Sprintf("it drew nothing for %.0f s", r.player.timeout.Seconds()))
		case r.recorder == nil && silence > r.player.timeout:
			return r.giveUp(fmt.Sprintf("it ran for %.0f s", r.player.timeout.Seconds()))
		case time.Since(started) > limit:
			return probe.Undecided{Reason: fmt.Sprintf("it is too slow to play here: one run took over %.0f s", limit.Seconds())}
		case r.recorder == nil && silence > unseenWait && !hasLooked:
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
	// A launcher may draw before the game does. The run is that of the last process to start drawing.
	if f.PID != r.pid || f.Index == 0 {
		r.pid = f.PID
		r.recorder = newRecorder(r.plan, newTracker(f.PID, r.memory.hookName, modelledLimits))
		if isGoProgram(programOf(f.PID)) {
			r.untimed = errors.New("it " + goClocks)
		}
	}
	if f.has(frameInputLost) {
		return probe.Undecided{
			Reason:      "keys and clicks can be sent only to a window that Xlib has opened, and the game has none; run it under xvfb-run, with SDL_VIDEODRIVER unset",
			InputMissed: true,
		}
	}
	if f.ShownAt < r.recorder.played {
		return probe.Undecided{Reason: fmt.Sprintf("its frames go back in time, from %v to %v", r.recorder.played, f.ShownAt)}
	}
	r.sawPictures = r.sawPictures || len(f.pixels) > 0
	if r.plan.WantsPicture && r.picture == nil && len(f.pixels) > 0 && f.ShownAt >= r.plan.Start {
		r.picture = smallJPEG(f)
	}
	r.recorder.add(f)
	return nil
}

func (r *run) whyUnseen() string {
	return lookAtGame(r.player.command.Args[0], r.game.ID(), r.player.library).why
}

// giveUp returns nil if the game has played long enough to be judged all the same.
func (r *run) giveUp(what string) error {
	if r.recorder != nil && r.recorder.watched() >= leastWatched {
		return nil
	}
	if r.recorder != nil {
		return probe.Undecided{Reason: fmt.Sprintf("%s after %.1f s of play%s", what, r.recorder.played.Seconds(), r.output.quote())}
	}
	why := "the probe sees GLX, EGL, and SDL 2 and 3"
	if os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		why = "there is no display, so try xvfb-run"
	}
	return probe.Undecided{Reason: fmt.Sprintf("%s, and no frame was seen: %s%s", what, cmp.Or(r.whyUnseen(), why), r.output.quote())}
}

// lastOutput keeps the end of what a game prints.
type lastOutput struct {
	mu   sync.Mutex
	text []byte
}

func (o *lastOutput) Write(data []byte) (int, error) {
	// This holds the last lines of an error, and keeps a verdict short.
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
