package findings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/loopcore"
)

// kind is a kind of problem. The kinds are listed from most to least harmful, and findings are reported in that order.
type kind int

const (
	kindUnstable kind = iota
	kindSpiral
	kindFrameDependent
	kindLostTime
	kindTunnelling
	kindLostInput
	kindDrift
	kindCapAliasing
	kindGarbage
	kindHitch
	kindSlowdown
	kindMissedRefresh
	kindCoarseTimer
	kindUneven
	kindFlutter
	kindBeat
	kindJudder
	kindCapRounding
	kindCount
)

// facts is a set of the kinds of data that frames can have. A capture has only times, and a game that uses the protocol
// may leave out any field. A rule reports nothing if the data that it needs is missing.
type facts uint8

const (
	frameTimes facts = 1 << iota
	updateCounts
	stepLength
	gameTime
	loopDetail // The frames are not from a capture, so they may have watches, costs and dropped time.
)

// These IDs are exported because other packages also create or look for such findings.
const (
	FrameDependent = "frame-dependent"
	LostTime       = "lost-time"
	Drift          = "drift"
	CapAliasing    = "cap-aliasing"
	Beat           = "beat"
	Hitch          = "hitch"
	// Leap has no rule here, as only a check can stall a game on purpose.
	Leap = "leap"
)

// rule finds one kind of problem.
type rule struct {
	id, title string
	// where returns the end of the title: the frame, or the rates, at which the problem shows.
	where    func(*stretch, *Finding) string
	needs    facts
	detect   func(*stretch) *Finding
	count    func(*stretch, *totals) // It adds a stretch to the totals that the evidence gives.
	symptoms []kind                  // This problem causes these, so they are not reported with it.
	cures    func(*stretch) []loopcore.Patch
	advice   string // It says what to change in the code, where no setting helps.

	isStall        bool
	onlyPlayerSees bool
}

var rules = [kindCount]rule{
	kindUnstable: {
		id:     "unstable",
		title:  "The simulation blows up",
		where:  atLastFrame,
		needs:  loopDetail,
		detect: unstable,
		cures:  shorterStepOr("integrator", "semi-implicit"),
		advice: "Use a shorter step, a softer force, or an integrator that updates the speed before the position.",
	},
	kindSpiral: {
		id:     "spiral",
		title:  "Updates cannot keep up",
		where:  withStepRate,
		needs:  updateCounts | stepLength,
		detect: spiral,
		symptoms: []kind{
			kindLostTime, kindLostInput, kindCapAliasing, kindGarbage, kindHitch, kindSlowdown,
			kindMissedRefresh, kindCoarseTimer, kindUneven, kindFlutter, kindBeat, kindJudder,
		},
		cures:  longerSteps,
		advice: "Make updates cheaper or the timestep longer, until an update takes much less time than it simulates.",
	},
	kindFrameDependent: {
		id:       FrameDependent,
		title:    "The game depends on the frame rate",
		needs:    frameTimes | updateCounts | stepLength,
		detect:   orCamera(cameraFollowsFrames, frameDependent),
		symptoms: []kind{kindFlutter, kindBeat, kindJudder},
		cures:    withCameraParam(cameraFollowsFrames, "smoothing", "exponential", smoothLoop),
		advice:   "Use a fixed timestep: add delta time to an accumulator, and run one update for each whole step in it.",
	},
	kindLostTime: {
		id:       LostTime,
		title:    "The game runs too slowly",
		where:    atFrameRate,
		needs:    frameTimes | loopDetail,
		detect:   lostTime,
		count:    countLostTime,
		symptoms: []kind{kindFlutter, kindBeat, kindJudder},
		cures:    looserLimits,
		advice:   "Raise the limit on updates per frame or on delta time, or use a longer timestep.",
	},
	kindTunnelling: {
		id:     "tunnelling",
		title:  "Fast things pass through walls",
		where:  withStepRate,
		needs:  loopDetail,
		detect: tunnelling,
		count:  countShots,
		cures:  shorterStepOr("collision", "swept"),
		advice: "Test an object's whole path for collisions in each update, not only its final position.",
	},
	kindLostInput: {
		id:     "lost-input",
		title:  "Key presses get lost",
		where:  withBothRates,
		needs:  loopDetail,
		detect: lostInput,
		count:  countPresses,
		cures:  setParam("read", "latched"),
		advice: "Store each press when it arrives, and clear it only after an update has read it.",
	},
	kindDrift: {
		id:     Drift,
		title:  "Rounding errors add up",
		needs:  gameTime,
		detect: drift,
		count:  countDrift,
		cures:  setParam("precision", "float64"),
		advice: "Keep clocks and positions in float64, or count whole ticks.",
	},
	kindCapAliasing: {
		id:       CapAliasing,
		title:    "The cap gives fewer frames than it should",
		needs:    frameTimes | loopDetail,
		detect:   capAliasing,
		symptoms: []kind{kindMissedRefresh, kindCoarseTimer, kindUneven, kindFlutter, kindBeat},
		cures:    smoothLoop,
		advice:   "After each frame, add 1/fps to the cap's previous deadline, not to the current time.",
	},
	kindGarbage: {
		id:      "garbage",
		title:   "Garbage collection stalls the game",
		needs:   frameTimes | loopDetail,
		detect:  garbage,
		advice:  "Allocate less in each frame, by reusing slices and objects. A heap profile shows where. A higher GOGC makes collections rarer.",
		isStall: true,
	},
	kindHitch: {
		id:      Hitch,
		title:   "The game stalls",
		needs:   frameTimes,
		detect:  hitch,
		count:   countStalls,
		isStall: true,
	},
	kindSlowdown: {
		id:      "slowdown",
		title:   "The game gets slower and slower",
		where:   fromFirstFrame,
		needs:   frameTimes,
		detect:  slowdown,
		advice:  "Look for things that are added and never removed. Compare an early and a late part of the run, with --from and --to, and check the temperature.",
		isStall: true,
	},
	kindMissedRefresh: {
		id:       "missed-refresh",
		title:    "Frames miss the display's refresh",
		needs:    frameTimes,
		detect:   missedRefresh,
		symptoms: []kind{kindUneven, kindJudder},
		isStall:  true,
	},
	kindCoarseTimer: {
		id:       "coarse-timer",
		title:    "The game's timer is too coarse",
		needs:    frameTimes,
		detect:   coarseTimer,
		symptoms: []kind{kindUneven, kindJudder},
		advice:   "Read the time from a precise clock, such as QueryPerformanceCounter. To wait, use vsync or a high-resolution timer.",
		isStall:  true,
	},
	kindUneven: {
		id:       "uneven",
		title:    "Frame times are uneven",
		needs:    frameTimes,
		detect:   uneven,
		symptoms: []kind{kindJudder},
		isStall:  true,
	},
	kindFlutter: {
		id:             "flutter",
		title:          "Timer noise makes motion shake",
		where:          withBothRates,
		needs:          frameTimes | updateCounts | stepLength,
		detect:         flutter,
		symptoms:       []kind{kindBeat, kindJudder},
		cures:          smoothLoop,
		advice:         "Smooth delta time before adding it to the accumulator, as loopcore's smooth loop does, and interpolate when drawing.",
		onlyPlayerSees: true,
	},
	kindBeat: {
		id:             Beat,
		title:          "Motion judders",
		where:          withBothRates,
		needs:          frameTimes | loopDetail,
		detect:         orCamera(cameraShake, beat),
		symptoms:       []kind{kindJudder},
		cures:          withCameraParam(cameraShake, "position", "interpolated", interpolation),
		advice:         InterpolateAdvice,
		onlyPlayerSees: true,
	},
	kindJudder: {
		id:      "judder",
		title:   "Motion is uneven",
		where:   atFrameRate,
		needs:   frameTimes,
		detect:  judder,
		cures:   otherSync,
		advice:  "Make delta time match the time between frames on the display. With vsync, smooth delta time or round it to whole refreshes.",
		isStall: true,
	},
	kindCapRounding: {
		id:      "cap-rounding",
		title:   "The cap is rounded to whole milliseconds",
		needs:   frameTimes,
		detect:  capRounding,
		advice:  "Keep the cap's deadline in microseconds or finer, and add 1/fps to it after each frame. Or use vsync.",
		isStall: true,
	},
}

// InterpolateAdvice cures a beat.
const InterpolateAdvice = "Interpolate: draw previous + (current - previous) * accumulator / step."

// missingFlagAdvice is for a game that sends alpha without the Blended flag. It may already interpolate.
const missingFlagAdvice = "If the game already interpolates, add 64 to `flags`, because alpha is ignored without that flag. Otherwise, do the following. "

// IDs lists the kinds of finding, the worst first.
func IDs() []string {
	ids := make([]string, len(rules))
	for i, r := range rules {
		ids[i] = r.id
	}
	return append(ids, Leap)
}

// Named parses finding IDs as a user types them. "any" means all IDs.
func Named(names []string) (ids []string, err error) {
	for _, name := range names {
		switch id := strings.ReplaceAll(loopcore.NormalName(name), "_", "-"); {
		case id == "any":
			ids = append(ids, IDs()...)
		case slices.Contains(IDs(), id):
			ids = append(ids, id)
		default:
			return nil, fmt.Errorf("use any, or some of %s", strings.Join(IDs(), ", "))
		}
	}
	return ids, nil
}

// TitleOf returns the general title of a kind of finding.
func TitleOf(id string) string {
	if id == Leap {
		return "The game leaps ahead after a stall"
	}
	for _, r := range rules {
		if r.id == id {
			return r.title
		}
	}
	return id
}
