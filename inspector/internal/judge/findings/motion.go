package findings

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

// These rules are about motion that looks uneven although no time is lost.

const (
	// visibleJudderMS is the least error in one frame that counts as seen.
	visibleJudderMS = 2
	// noisyTimerMS is the mean error from which a timer counts as noisy.
	noisyTimerMS = 0.1
	// regularShare is how far from the usual interval an evenly spaced frame may be.
	regularShare = 0.25
	// timerCorrelation is the most that successive errors may correlate if they are a timer's.
	// Pure timer noise gives -0.5, and frames that are uneven by chance give 0.
	timerCorrelation = -0.3

	// Under sparseRatio updates to a frame, the pattern is in the frames between updates.
	// It lies halfway between an update in every frame and one in every second frame.
	sparseRatio = 0.75
	// Flutter needs this many updates to show a pattern. It must leave the pattern each
	// way flutterPairs times, and once in flutterOneIn chances.
	flutterUpdates = 16
	flutterPairs   = 3
	flutterOneIn   = 200
	flutterBalance = 3
	// The time just after a stall belongs to the hitch: recoveryMS, or one part in
	// recoveryOneIn of the stretch if that is less.
	recoveryMS    = 1000
	recoveryOneIn = 20

	// A loop may take a frame or two to settle, so fewer than settlingJolts jolts
	// in the first settlingFrames frames are no beat.
	settlingJolts  = 3
	settlingFrames = 8
	// framesBeforeJolt is how many frames a beat points at before its last jolt.
	framesBeforeJolt = 60
)

// isRegular reports whether a frame came at about the usual interval.
func (f *sample) isRegular() bool {
	return f.at > 0 && f.dropped == 0 && !f.isStepped && math.Abs(float64(f.read-f.typical)) < regularShare*float64(f.typical)
}

// smoothsAndBlends reports whether the loop already does all that cures flutter.
func smoothsAndBlends(s *stretch) bool { return s.blended() && s.settingsKnown && s.kind().Denoises }

// noiseTally sums up the errors of the regular intervals, in ms.
type noiseTally struct {
	count          int
	sizes, squares float64
	products       float64 // Each is of an error and the one before it.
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

// isQuiet reports whether the regular intervals were seen to err little, or
// not as a timer makes them: each giving back what the last one took.
func (t *noiseTally) isQuiet() bool {
	givesBack := t.products <= timerCorrelation*t.squares
	return t.count > 0 && (!givesBack || t.sizes/float64(t.count) < noisyTimerMS)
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

// flutter looks for frames that leave the pattern both ways: any real difference
// of rates would push only one way. If updates are rarer than frames, the
// pattern is in the frames from one update to the next.
func flutter(s *stretch) *Finding {
	if s.fromDrawing || s.updates < flutterUpdates || s.followsFrames() || smoothsAndBlends(s) {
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
	// If one way is far commoner, the rates differ, and the few that go the other way are only noise on a beat.
	linesUp := max(over, under) <= flutterBalance*min(over, under)
	hidden := s.realStep() < visibleJudderMS || s.blended() && s.noise.isQuiet()
	if !frequent || !linesUp || hidden {
		return nil
	}
	share := float64(over+under) / float64(chances)
	f := s.findingAtEnd(share, "Frames and steps line up, so the accumulator rests on a step's edge, and the least noise in the timer tips it either way.")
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

func beat(s *stretch) *Finding {
	if s.fromDrawing {
		return drawnBeat(s)
	}
	jolts := &s.jolts
	const needs = updateCounts | stepLength
	if s.facts()&needs != needs || s.blended() || s.frames < fewestFrames || s.followsFrames() || jolts.elapsedMS == 0 {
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
	// The rates give the period better than a short count does, if the two roughly agree.
	slip := math.Abs(stepHz/fps - float64(usual))
	if slip > 0 && len(counts) == 2 && math.Abs(1/slip-oneIn) < oneIn {
		oneIn = 1 / slip
	}
	return &Finding{
		Evidence: fmt.Sprintf("One frame in %s runs %s, where the others run %d. Judder is %s ms.",
			readable.Number(math.Round(oneIn*10)/10), oddUpdates, usual, readable.Rounded(s.meanJudder(), 2)),
		Cause: fmt.Sprintf("%s Hz steps meet %s Hz frames, and the last update is drawn as it is.",
			readable.Rounded(stepHz, 2), readable.Rounded(fps, 2)),
		From:   int64(max(jolts.latest-framesBeforeJolt, 0)),
		To:     int64(jolts.latest),
		weight: s.meanJudder(),
	}
}

// isSureToBeat reports whether the stretch would have a beat however it went on, as
// its jolts only add up. No frame may be added afterwards.
func (s *stretch) isSureToBeat() bool {
	// Later frames could change which of the newest count as stalls.
	s.readUpTo(max(len(s.window)-contextLength, s.unread))
	mayComeToFollowFrames := !s.settingsKnown || s.kind().CutsSteps
	return !mayComeToFollowFrames && !s.fromDrawing && beat(s) != nil
}
