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

// A perfect 60 Hz display would sit exactly on the threshold of a 60 Hz accumulator,
// where rounding alone makes judder. No real one does, so ours is a little slow.
const periodStretch = 1.00001

// Player plays a program on modelled displays. It starts it afresh for each run.
type Player struct {
	command process.Line
	library string
	seed    int64
	timeout time.Duration
	lines   lineBook
	// display has the variables that name a display other than the user's.
	display []string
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

// saveVariables each name a new, empty folder. That keeps a run away from the
// user's saved games, and nothing that one run saves changes the next.
var saveVariables = []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"}

// quietEnvironment keeps a run silent, and free of the real display's pace.
func quietEnvironment() []string {
	variables := []string{"SDL_AUDIODRIVER=dummy", "ALSOFT_DRIVERS=null", "vblank_mode=0", "__GL_SYNC_TO_VBLANK=0"}
	// SDL 2 would otherwise take a game's mouse look from the device itself, and not from a script's moves.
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
