package findings

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

// The rules in this file are about motion that looks uneven although the game loses no time.

const (
	// visibleJudderMS is the smallest error in one frame that counts as visible.
	visibleJudderMS = 2
	// A timer counts as noisy if its mean error is at least noisyTimerMS.
	noisyTimerMS = 0.1
	// A frame counts as evenly spaced if its interval is within regularShare of the usual interval.
	regularShare = 0.25
	// Errors count as timer noise only if the correlation between consecutive errors is at most timerCorrelation. Pure
	// timer noise gives -0.5, and randomly uneven frames give 0.
	timerCorrelation = -0.3

	// With fewer than sparseRatio updates per frame, flutter counts frames per update instead of updates per frame. The
	// value is halfway between an update in every frame and an update in every second frame.
	sparseRatio = 0.75
	// Flutter needs at least flutterUpdates updates. The count must be too high at least flutterPairs times, and in one
	// of every flutterOneIn frames, and too low as often. Neither direction may be over flutterBalance times as common
	// as the other.
	flutterUpdates = 16
	flutterPairs   = 3
	flutterOneIn   = 200
	flutterBalance = 3
	// Frames just after a stall are ignored, because the loop is still recovering. That lasts for recoveryMS, or for
	// 1/recoveryOneIn of the stretch if that is shorter.
	recoveryMS    = 1000
	recoveryOneIn = 20

	// A loop may take a frame or two to settle. So there is no beat if there are fewer than settlingJolts jolts, all in
	// the first settlingFrames frames.
	settlingJolts  = 3
	settlingFrames = 8
	// framesBeforeJolt is how many frames before the last jolt a finding points at.
	framesBeforeJolt = 60
)

// isRegular reports whether a frame came at about the usual interval.
func (f *sample) isRegular() bool {
	return f.at > 0 && f.dropped == 0 && !f.isStepped && math.Abs(float64(f.read-f.typical)) < regularShare*float64(f.typical)
}

// smoothsAndBlends reports whether the loop already does all that cures flutter.
func smoothsAndBlends(s *stretch) bool { return s.blended() && s.settingsKnown && s.kind().Denoises }

// noiseTally sums up how far the regular frames' intervals are from the typical interval, in ms.
type noiseTally struct {
	count          int
	sizes, squares float64
	products       float64 // This is the sum of each error times the previous error.
	lastError      float64
	wasRegular     bool
}

func (t *noiseTally) read(part frames) {
	for _, f := range part {
		errorMS := float64(f.read - f.typical)
		if f.isRegular() && t.wasRegular {
			t.count++
			t.sizes += math.Abs(errorMS)
			t.squares += errorMS * errorMS
			t.products += errorMS * t.lastError
		}
		t.lastError = errorMS
		t.wasRegular = f.isRegular()
	}
}

// isQuiet reports whether the timer was seen to have little noise. That is so if the errors are small, or do not look
// like timer noise. With timer noise, a long interval is followed by a short one.
func (t *noiseTally) isQuiet() bool {
	alternates := t.products <= timerCorrelation*t.squares
	return t.count > 0 && (!alternates || t.sizes/float64(t.count) < noisyTimerMS)
}

// patternTally sums up the frames that are regular, and not just after a stall.
type patternTally struct {
	updatesPerFrame histogram
	framesPerUpdate histogram

	recoveringMS      float32
	framesSinceUpdate int
	disturbed         bool // Some frame since the last update was left out.
}

func (p *patternTally) read(part frames, elapsedMS float64) {
	for _, f := range part {
		p.framesSinceUpdate++
		p.recoveringMS -= f.interval
		if f.isLate {
			p.recoveringMS = min(recoveryMS, float32(elapsedMS)/recoveryOneIn)
		}
		if p.recoveringMS <= 0 && f.isRegular() {
			p.updatesPerFrame.add(int(f.updates))
		} else {
			p.disturbed = true
		}
		if f.updates == 0 {
			continue
		}
		if !p.disturbed {
			p.framesPerUpdate.add(p.framesSinceUpdate)
		}
		p.framesSinceUpdate = 0
		p.disturbed = false
	}
}

// flutter looks for evenly spaced frames of which some run one update too many, and about as many run one too few. A
// real difference between the two rates would err in one direction only. If updates are rarer than frames, it counts
// the frames between updates instead.
//
// It is reported if drawing is not interpolated. With interpolation, it is reported only if the timer is noisy and the
// loop is not the smooth loop. It is also reported if only the frames with an extra update miss a refresh. It is never
// reported for a page, or any other game whose judder is measured from its drawing.
func flutter(s *stretch) *Finding {
	if s.fromDrawing || s.updates < flutterUpdates || s.hasVariableStep() || smoothsAndBlends(s) {
		return nil
	}
	if extraUpdatesMiss(s) {
		return costlyFlutter(s)
	}
	ratio := float64(s.updates) / float64(s.frames)
	pattern := s.pattern.updatesPerFrame
	usual := math.Round(ratio)
	wording := "%s of frames run more or fewer updates than the usual %.0f. Judder is %s ms."
	if ratio < sparseRatio {
		pattern = s.pattern.framesPerUpdate
		usual = math.Round(1 / ratio)
		wording = "%s of updates come a frame early or late, instead of every %.0f frames. Judder is %s ms."
	}
	over, under, chances := pattern.around(int(usual))
	frequent := min(over, under) >= max(flutterPairs, chances/flutterOneIn)
	// If one direction is far more common, the rates really differ. That is a beat with a little noise.
	linesUp := max(over, under) <= flutterBalance*min(over, under)
	hidden := s.realStep() < visibleJudderMS || s.blended() && s.noise.isQuiet()
	if !frequent || !linesUp || hidden {
		return nil
	}
	share := float64(over+under) / float64(chances)
	f := s.findingAtEnd(share, "The timestep lines up with the frame time, so the accumulator is always very close to a whole step. A tiny timer error then adds or removes an update.")
	f.Evidence = fmt.Sprintf(wording, percent(share), usual, readable.Rounded(s.meanJudder(), 2))
	return f
}

// joltTally sums up the frames that neither stalled nor dropped time. A jolt is one with visible judder.
type joltTally struct {
	updatesPerFrame histogram
	frames          int
	elapsedMS       float64
	count, latest   int
}

func (t *joltTally) read(part frames) {
	for _, f := range part {
		if f.dropped > 0 || f.isStepped || f.isLate {
			continue
		}
		t.updatesPerFrame.add(int(f.updates))
		t.frames++
		t.elapsedMS += float64(f.interval)
		if math.Abs(float64(f.judder)) >= visibleJudderMS {
			t.count++
			t.latest = int(f.at)
		}
	}
}

// beat reports a game that does not interpolate, if its updates per frame vary and some frame is off by
// visibleJudderMS. Drawing counts as interpolated only with the Blended flag, which is 64 in the protocol.
func beat(s *stretch) *Finding {
	if s.fromDrawing {
		return drawnBeat(s)
	}
	jolts := &s.jolts
	const needs = updateCounts | stepLength
	if s.facts()&needs != needs || s.blended() || s.frames < fewestFrames || s.hasVariableStep() || jolts.elapsedMS == 0 {
		return nil
	}
	framesWith := jolts.updatesPerFrame
	counts := framesWith.values()
	onlySettling := jolts.count < settlingJolts && jolts.latest < settlingFrames
	if len(counts) < 2 || onlySettling {
		return nil
	}
	slices.SortFunc(counts, func(a, b int) int { return cmp.Or(framesWith[b]-framesWith[a], b-a) })
	usual, odd := counts[0], counts[1]
	oddUpdates := readable.Count(odd, "update")
	if odd == 0 {
		oddUpdates = "no update"
	}

	stepHz := 1000 / s.realStep()
	fps := 1000 * float64(jolts.frames) / jolts.elapsedMS
	oneIn := float64(jolts.frames) / float64(framesWith[odd])
	// The two rates give a more exact period than counting a few frames does. Use them if both methods roughly agree.
	slip := math.Abs(stepHz/fps - float64(usual))
	if slip > 0 && len(counts) == 2 && math.Abs(1/slip-oneIn) < oneIn {
		oneIn = 1 / slip
	}
	return &Finding{
		// The title has the same frame rate as the cause, which leaves stalls out.
		Title: fmt.Sprintf("Motion judders%s at %.0f fps", withStepRate(s, nil), fps),
		Evidence: fmt.Sprintf("One frame in %s runs %s, where the others run %d. Judder is %s ms.",
			readable.Number(math.Round(oneIn*10)/10), oddUpdates, usual, readable.Rounded(s.meanJudder(), 2)),
		Cause: fmt.Sprintf("The game updates %s times a second but draws %s times a second, and does not interpolate between updates.",
			readable.Rounded(stepHz, 2), readable.Rounded(fps, 2)),
		From:   int64(max(jolts.latest-framesBeforeJolt, 0)),
		To:     int64(jolts.latest),
		weight: s.meanJudder(),
	}
}

// isSureToBeat reports whether the stretch has a beat whatever frames would follow. That can be known early, because
// the count of jolts never falls. No frame may be added after this call.
func (s *stretch) isSureToBeat() bool {
	// Leave out the newest frames, because later frames could change which of them count as stalls.
	s.readUpTo(max(len(s.window)-contextLength, s.unread))
	mayGetVariableStep := !s.settingsKnown || s.kind().CutsSteps
	return !mayGetVariableStep && !s.fromDrawing && beat(s) != nil
}
