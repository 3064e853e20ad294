package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
)

// cause is why a group has the wrong speed.
type cause int

const (
	tiedToFrames cause = iota // It moves the same distance in every frame.
	// rounded means that each move is rounded to whole pixels.
	rounded
	clamped // Delta time is clamped, so only a slow display is wrong.
	unexplained
)

const (
	// capShortfall is how far a frame rate must fall below the expected rate to count as lower. Counting frames for 1.5
	// s is accurate to about 2%.
	capShortfall = 0.03
	// visibleJudderMS is the smallest mean judder that gets a finding. A clock that counts whole milliseconds causes
	// about half as much.
	visibleJudderMS = 1
)

// diagnosis finds the causes of what was measured on the displays. The displays include the reference.
type diagnosis struct {
	displays  []Display
	reference Display
}

func referenceIn(displays []Display) Display {
	return displays[slices.IndexFunc(displays, func(d Display) bool { return d.Refresh == probe.ReferenceRate })]
}

// diagnose returns a check's findings. A check compares displays, so it has its own rules for five of the IDs:
//   - frame-dependent: something's speed or acceleration follows the frame rate. Or it changes with the frame rate in
//     a way that lost-time and drift do not explain. If a page has a line or an outcome to report, the terminal shows
//     that instead of this finding.
//   - lost-time: the largest group is too slow below 60 Hz and right above it, as when delta time is clamped too low.
//   - drift: something has the wrong speed, and each of its moves is a whole number of pixels.
//   - cap-aliasing: see capAliasing.
//   - beat: see beat.
//
// Stall.finding has the rule for leap, which only a check reports.
func (c *checker) diagnose(ctx context.Context, o comparedRuns) ([]findings.Finding, error) {
	diag := diagnosis{displays: o.displays, reference: referenceIn(o.displays)}
	found := []findings.Finding{}
	if d, g, ok := diag.worst(tiedToFrames, unexplained); ok {
		f := diag.frameDependent(d, g)
		if err := c.proveCap(ctx, o, &f); err != nil {
			return nil, err
		}
		found = append(found, f)
	}
	if d, g, ok := diag.worst(clamped); ok {
		found = append(found, findings.Finding{
			ID: findings.LostTime, RefreshHz: d.Refresh, Evidence: describeSpeed(d, g),
			Cause:  "Its speed holds on faster displays, so the game limits the time, or the updates, of one frame to less than a slow display needs.",
			Advice: "Raise that limit to about 0.1 s, or run more updates in a long frame.",
		})
	}
	if d, g, ok := diag.worst(rounded); ok {
		found = append(found, findings.Finding{
			ID: findings.Drift, RefreshHz: d.Refresh, Evidence: describeSpeed(d, g),
			Cause:  "Its move is rounded to whole pixels in each frame. What is lost or gained adds up, and depends on the frame's length.",
			Advice: "Keep the position as a float, and round only the copy that you draw.",
		})
	}
	if f, ok := diag.capAliasing(); ok {
		found = append(found, f)
	}
	if f, ok := diag.beat(c.options.PacesItself); ok {
		found = append(found, f)
	}
	return found, nil
}

func (diag diagnosis) causeOf(d Display, g Group) cause {
	// On one display, a rounded move can match the frame rate by accident. Motion that is really tied to frames matches
	// on every display. The exception is a slow display, where an engine may take bigger steps and so be correct.
	followsFrames := func(other Display) bool {
		speed, fitted := other.speedOf(g)
		isRightWhenSlow := other.Refresh < probe.ReferenceRate && alike(speed, 1)
		return !fitted || isRightWhenSlow || alike(speed, other.FPS/diag.reference.FPS) || alike(speed, other.Refresh/probe.ReferenceRate)
	}
	offWhenFaster := func(other Display) bool {
		speed, fitted := other.speedOf(g)
		return fitted && other.Refresh > probe.ReferenceRate && !alike(speed, 1)
	}
	switch {
	case !slices.ContainsFunc(diag.displays, func(other Display) bool { return !followsFrames(other) }):
		return tiedToFrames
	case d.Refresh < probe.ReferenceRate && g.Speed < 1 && g.Speed == d.Groups[0].Speed && !slices.ContainsFunc(diag.displays, offWhenFaster):
		return clamped
	case g.wholeMoves:
		return rounded
	}
	return unexplained
}

// speedOf takes a group from another display, and returns the median speed of its subjects on display d.
func (d Display) speedOf(g Group) (speed float64, fitted bool) {
	var speeds []float64
	for _, subject := range g.members {
		if speed, ok := d.speeds[subject]; ok {
			speeds = append(speeds, speed)
		}
	}
	if len(speeds) == 0 {
		return 0, false
	}
	return quantile.Median(speeds), true
}

// worst returns the display and the group to report. It tries the causes in order, and uses the first that any group
// has.
func (diag diagnosis) worst(causes ...cause) (Display, Group, bool) {
	for _, wanted := range causes {
		largest := func(d Display) int {
			return slices.IndexFunc(d.Groups, func(g Group) bool { return !g.KeepsSpeed() && diag.causeOf(d, g) == wanted })
		}
		d, ok := displayToReport(diag.displays, func(d Display) float64 {
			if i := largest(d); i >= 0 {
				return ratioError(d.Groups[i].Speed)
			}
			return 0
		})
		if ok {
			return d, d.Groups[largest(d)], true
		}
	}
	return Display{}, Group{}, false
}

const unknownCause = "Its speed changes with the frame rate, though not in step with it. The cause is not known; " +
	"usual ones are friction, smoothing, rounding or a trail that works once in each frame."

func (diag diagnosis) frameDependent(d Display, g Group) findings.Finding {
	f := findings.Finding{
		ID: findings.FrameDependent, RefreshHz: d.Refresh, Evidence: describeSpeed(d, g),
		Cause: g.words.cause, Advice: g.words.advice,
		Title: fmt.Sprintf("%s has the wrong speed at %g Hz", readable.Capital(g.thing(true)), d.Refresh),
	}
	switch {
	case diag.causeOf(d, g) == unexplained:
		f.Cause = unknownCause
		f.Advice = "Update in fixed steps from an accumulator."
	case d.skipsRefreshes() && !d.countsRefreshesAs(diag.reference):
		f.Cause += fmt.Sprintf(" The game's own cap holds that to %s fps here.", readable.Rounded(d.FPS, 1))
	}
	return f
}

func (d Display) skipsRefreshes() bool { return d.FPS < (1-capShortfall)*d.Refresh }

// countsRefreshesAs reports whether the game draws on the same fraction of the refreshes on both displays. A game that
// draws on every sixth refresh does so, and should not be mistaken for one with a frame cap.
func (d Display) countsRefreshesAs(other Display) bool {
	return math.Abs(d.FPS/d.Refresh/(other.FPS/other.Refresh)-1) <= capShortfall
}

// proveCap plays a fast display again with a cap of 60 fps. If the cap fixes the speed, it adds the cap to the finding
// as a quick fix, with what it costs. If the capped run gives no verdict, the finding stays as it is.
func (c *checker) proveCap(ctx context.Context, o comparedRuns, f *findings.Finding) error {
	displays := o.displays
	before, ok := displayToReport(displays, func(d Display) float64 {
		if d.Refresh > probe.ReferenceRate && d.isOff() {
			return d.Refresh
		}
		return 0
	})
	if !ok {
		return nil
	}
	capped, err := c.playDisplay(ctx, o.reference, before.Refresh, probe.ReferenceRate)
	if _, undecided := errors.AsType[probe.Undecided](err); undecided {
		return nil
	}
	if err != nil {
		return err
	}
	after := o.reference.judge(capped)[0]
	if verdict, _ := verdictOf([]Display{after}); verdict != Same {
		f.Advice += fmt.Sprintf(" A cap of 60 fps was tried at %g Hz, and does not cure it.", before.Refresh)
		return nil
	}
	var costs []string
	if after.FPS < before.FPS && !alike(after.FPS, before.FPS) {
		costs = append(costs, fmt.Sprintf("it draws %.0f frames a second in place of %.0f", after.FPS, before.FPS))
	}
	if after.JudderMS-before.JudderMS >= visibleJudderMS {
		costs = append(costs, fmt.Sprintf("judder goes from %.1f ms to %.1f", before.JudderMS, after.JudderMS))
	}
	if slices.ContainsFunc(displays, func(d Display) bool { return d.Refresh < probe.ReferenceRate && d.isOff() }) {
		costs = append(costs, "a slower display stays wrong")
	}
	f.Fix = map[string]any{"fps": probe.ReferenceRate}
	f.Advice += fmt.Sprintf(" A quicker cure is to cap the game at 60 fps, by adding 1/60 s to the cap's previous deadline after each frame. We tried that at %g Hz, and the speed was right. The cost: %s.",
		before.Refresh, cmp.Or(strings.Join(costs, "; "), "none was seen"))
	return nil
}

// capAliasing looks for a frame cap that rounds each wait up to a whole refresh. Such a game draws fewer frames on one
// display than on another, although the first display is fast enough.
//
// The frame rate must be over 3% below both the refresh rate and the game's own best rate. A game that simply draws at
// every nth refresh is not reported.
func (diag diagnosis) capAliasing() (findings.Finding, bool) {
	best := slices.MaxFunc(diag.displays, func(a, b Display) int { return int(100 * (a.FPS - b.FPS)) })
	var short []string
	var fastestShort float64
	for _, d := range diag.displays {
		if d.FPS > 0 && d.FPS < (1-capShortfall)*min(d.Refresh, best.FPS) && !d.countsRefreshesAs(best) {
			short = append(short, fmt.Sprintf("%s fps at %g Hz", readable.Rounded(d.FPS, 1), d.Refresh))
			fastestShort = d.Refresh
		}
	}
	return findings.Finding{
		ID:        findings.CapAliasing,
		RefreshHz: fastestShort,
		Evidence:  fmt.Sprintf("The game draws %s fps at %g Hz, but only %s.", readable.Rounded(best.FPS, 1), best.Refresh, strings.Join(short, ", and ")),
		Cause:     "The cap restarts its timer in each frame, so every wait is rounded up to a whole refresh.",
		Advice:    "After each frame, add 1/fps to the cap's previous deadline, not to the current time.",
	}, len(short) > 0
}

// beat looks for something whose speed is correct, but which has at least 1 ms of judder. On some display, it must
// also fail to move at every refresh.
func (diag diagnosis) beat(pacesItself bool) (findings.Finding, bool) {
	// A fixed timestep shows as refreshes in which nothing moves. A thing that moves at every refresh on every display
	// has no such timestep, however rough its path. A slow thing that skips frames only to stay on whole pixels is not
	// counted either, because it has no measured judder.
	hasSteps := slices.ContainsFunc(diag.displays, func(d Display) bool {
		g := d.judderingGroup()
		return g.Count > 0 && float64(g.MovesPerS) < (1-capShortfall)*d.Refresh
	})
	d, ok := displayToReport(diag.displays, func(d Display) float64 {
		// A frame cap also causes judder, but that is not the timestep's fault.
		if _, _, tied := diag.worst(tiedToFrames); tied && d.skipsRefreshes() {
			return 0
		}
		return float64(d.judderingGroup().JudderMS)
	})
	g := d.judderingGroup()
	f := findings.Finding{
		ID: findings.Beat, RefreshHz: d.Refresh,
		Evidence: fmt.Sprintf("At %g Hz %s moves %.0f times a second, and its judder is %.1f ms.",
			d.Refresh, g.thing(true), g.MovesPerS, g.JudderMS),
		Cause:  "The game updates at a different rate than the display, and does not interpolate between updates.",
		Advice: findings.InterpolateAdvice,
	}
	movesAtEachDraw := !slices.ContainsFunc(diag.displays, func(d Display) bool {
		g := d.judderingGroup()
		return g.Count > 0 && float64(g.MovesPerS) < (1-capShortfall)*d.FPS
	})
	switch {
	case !pacesItself:
		f.Advice += " Draw in every call of requestAnimationFrame, even one with no update."
	case movesAtEachDraw:
		f.Cause = "The game draws at a pace of its own, which does not line up with the display's refreshes. So some frames are shown for longer than others."
		f.Advice = "Draw at every refresh: turn vsync on, and take any cap off. If the game updates in fixed steps, also draw between the last two."
	}
	return f, ok && hasSteps
}

// judderingGroup returns the group with the correct speed, if its judder is visible. Otherwise it returns an empty
// group.
func (d Display) judderingGroup() Group {
	if i := slices.IndexFunc(d.Groups, Group.KeepsSpeed); i >= 0 && d.Groups[i].JudderMS >= visibleJudderMS {
		return d.Groups[i]
	}
	return Group{}
}
