package findings

import "github.com/loopscope/loopscope/loopcore"

// kind is a kind of problem. The kinds stand in order of harm.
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
	kindHitch
	kindFlutter
	kindBeat
	kindCount
)

// facts is a set of things that frames may tell. A capture has only times, and
// a game that speaks the protocol may leave out any of them.
type facts uint8

const (
	frameTimes facts = 1 << iota
	updateCounts
	stepLength
	gameTime
	loopDetail // The frames are no capture, so they may have watches, costs and dropped time.
)

// These are the IDs that "loopscope check" gives too.
const (
	FrameDependent = "frame-dependent"
	LostTime       = "lost-time"
	Drift          = "drift"
	CapAliasing    = "cap-aliasing"
	Beat           = "beat"
)

// rule finds one kind of problem.
type rule struct {
	id       string
	needs    facts
	detect   func(*stretch) *Finding
	count    func(*stretch, *totals) // It adds a stretch to the totals that the evidence gives.
	symptoms []kind                  // These are explained by this problem, and so not reported.
	cures    func(*stretch) []loopcore.Patch
	advice   string // It says what to change in the code, where no setting helps.

	isStall        bool
	onlyPlayerSees bool
}

var rules = [kindCount]rule{
	kindUnstable: {
		id:     "unstable",
		needs:  loopDetail,
		detect: unstable,
		cures:  shorterStepOr("integrator", "semi-implicit"),
		advice: "Use a shorter step, a softer force, or an integrator that updates the speed before the position.",
	},
	kindSpiral: {
		id:       "spiral",
		needs:    updateCounts | stepLength,
		detect:   spiral,
		symptoms: []kind{kindLostTime, kindLostInput, kindHitch, kindCapAliasing, kindFlutter, kindBeat},
		cures:    longerSteps,
		advice:   "Make an update cheaper, or its step longer, until it costs well under the time that it covers.",
	},
	kindFrameDependent: {
		id:       FrameDependent,
		needs:    frameTimes | updateCounts | stepLength,
		detect:   frameDependent,
		symptoms: []kind{kindFlutter, kindBeat},
		cures:    smoothLoop,
		advice:   "Add each frame's time to an accumulator, and update in fixed steps while it holds one.",
	},
	kindLostTime: {
		id:       LostTime,
		needs:    frameTimes | loopDetail,
		detect:   lostTime,
		count:    countLostTime,
		symptoms: []kind{kindFlutter, kindBeat},
		cures:    looserLimits,
		advice:   "Raise the limit on updates or time in one frame, or use a longer step.",
	},
	kindTunnelling: {
		id:     "tunnelling",
		needs:  loopDetail,
		detect: tunnelling,
		count:  countShots,
		cures:  shorterStepOr("collision", "swept"),
		advice: "Test the whole path of each update against the wall, not only its end.",
	},
	kindLostInput: {
		id:     "lost-input",
		needs:  loopDetail,
		detect: lostInput,
		count:  countPresses,
		cures:  setParam("read", "latched"),
		advice: "Latch each press when it arrives, and clear it only when an update has read it.",
	},
	kindDrift: {
		id:     Drift,
		needs:  gameTime,
		detect: drift,
		count:  countDrift,
		cures:  setParam("precision", "float64"),
		advice: "Keep clocks and positions in float64, or count whole ticks.",
	},
	kindCapAliasing: {
		id:       CapAliasing,
		needs:    frameTimes | loopDetail,
		detect:   capAliasing,
		symptoms: []kind{kindFlutter, kindBeat},
		cures:    smoothLoop,
		advice:   "Move the cap's deadline on by 1/fps after each frame; do not restart it from the frame's time.",
	},
	kindHitch: {
		id:      "hitch",
		needs:   frameTimes,
		detect:  hitch,
		count:   countStalls,
		advice:  "No timestep cures a stall. Find the work in those frames with zones, then spread it out or move it off the loop.",
		isStall: true,
	},
	kindFlutter: {
		id:             "flutter",
		needs:          frameTimes | updateCounts | stepLength,
		detect:         flutter,
		symptoms:       []kind{kindBeat},
		cures:          smoothLoop,
		advice:         "Smooth the measured time before adding it, as loopcore's smooth loop does, and interpolate when drawing.",
		onlyPlayerSees: true,
	},
	kindBeat: {
		id:             Beat,
		needs:          frameTimes | loopDetail,
		detect:         beat,
		cures:          interpolation,
		advice:         "Keep the previous position, and draw previous + (current - previous) * accumulator / step.",
		onlyPlayerSees: true,
	},
}

// missingFlagAdvice is for a game that may interpolate already, and only fail to say so.
const missingFlagAdvice = "The game sends alpha without flag 64. If it does draw between updates, add 64 to `flags`. If it does not, do this. "

// IDs lists the kinds of finding, the worst first.
func IDs() []string {
	ids := make([]string, len(rules))
	for i, r := range rules {
		ids[i] = r.id
	}
	return ids
}
