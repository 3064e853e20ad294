package native

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
)

// periodStretch makes a modelled display very slightly slow. An exact 60 Hz display would sit on the threshold of a 60
// Hz accumulator, where rounding alone causes judder. No real display is that exact.
const periodStretch = 1.00001

// Player plays a program on modelled displays. It starts a new process for each run.
type Player struct {
	command process.Line
	library string
	seed    int64
	timeout time.Duration
	lines   lineCache
	// display holds the environment variables that send the game to another display. It is nil for the user's own
	// display.
	display []string
	// byPictures makes runs measure motion from screenshots. It is set when the game's draw calls show no motion.
	byPictures bool
}

// NewPlayer returns a Player for a command. library is the path from FindLibrary. timeout is how long the game may go
// without a frame.
func NewPlayer(command process.Line, library string, seed int64, timeout time.Duration) (*Player, error) {
	if _, err := exec.LookPath(command.Args[0]); err != nil {
		return nil, fmt.Errorf("cannot start the game: %w", err)
	}
	// The seed is added to the game's date in seconds, so keep it small enough to leave a sensible date.
	const seeds = 1 << 20
	return &Player{command: command, library: library, seed: int64(uint64(seed) % seeds), timeout: timeout}, refuseAntiCheat(command)
}

// Play implements probe.Player. If a search finds no motion in the draw calls, it plays the game again and measures
// motion from screenshots.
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
		firstPeriod: int64(refreshPeriod(plan.FirstRefresh())), period: int64(refreshPeriod(plan.Refresh)),
		capPeriod: int64(periodOf(plan.Cap)), stall: int64(plan.Stall), seed: p.seed,
	}
	if plan.Reseed {
		m.plan.reseeds = 1
	}
	m.shareScript(plan.Script)
	if p.byPictures || plan.WantsPicture || plan.WantsFilm {
		m.pictures.Store(picturesAlways)
	}
}

// saveVariables are each set to a new, empty folder for a run. That protects the user's saved games, and stops one
// run's saves from affecting the next run.
var saveVariables = []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"}

// quietEnvironment returns the variables that turn off sound and the real display's vsync.
func quietEnvironment() []string {
	variables := []string{"SDL_AUDIODRIVER=dummy", "ALSOFT_DRIVERS=null", "vblank_mode=0", "__GL_SYNC_TO_VBLANK=0"}
	// Without this, SDL 2 reads mouse look from the real device, and ignores the script's mouse moves.
	variables = append(variables, "SDL_MOUSE_RELATIVE_MODE_WARP=1")
	return append(variables, usersX11()...)
}

func usersX11() []string {
	if display := os.Getenv("DISPLAY"); display != "" {
		return onlyX11(display)
	}
	return nil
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
	r := &run{player: p, plan: plan, memory: m, lines: &p.lines}
	command := process.Command{Args: p.command.Args, Dir: p.command.Dir, Variables: slices.Concat(m.environment(), quietEnvironment(), p.display), Output: &r.output}
	if r.game, err = process.Keep(command, saveVariables...); err != nil {
		return trace, false, probe.Undecided{Reason: "it cannot be started: " + err.Error()}
	}
	defer r.game.Close()
	if err := r.follow(ctx); err != nil || r.untimed != nil {
		return probe.Trace{Untimed: r.untimed}, false, err
	}
	if err := r.pacing.check(); err != nil {
		return trace, false, err
	}
	trace = r.recorder.trace()
	trace.Picture = r.picture
	trace.Film = r.filmer.stills
	trace.Hints = append(trace.Hints, r.hints(trace)...)
	return trace, r.sawPictures, nil
}
