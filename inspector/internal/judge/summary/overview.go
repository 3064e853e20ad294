package summary

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/pacing"
)

const (
	// A run "stuttered" if it has oftenPerSecond late frames per second, or spends stalledShare of its time in stalls.
	// It was "not smooth" if roughShare of it is uneven or far slower than the rest.
	oftenPerSecond = 0.3
	stalledShare   = 0.02
	roughShare     = 0.25
	mostOfTheRun   = 0.5
	// fewestFrames is about one second. A shorter run cannot show how smooth a game is.
	fewestFrames = 60
	// Frames that were never shown get a sentence only if there are at least two, and they are notableShare of all
	// frames. The figures always have their count.
	notableShare = 0.01
)

// Describe says in a few sentences how smooth the run was, what limited its frame rate, and what its worst moment was.
func (s *Summary) Describe() []string {
	if !s.Judged() {
		return nil
	}
	sentences := []string{s.smoothness(), s.slowMotion(), s.undisplayed(), s.limit(), s.worstMoment(), s.screen()}
	return slices.DeleteFunc(sentences, func(text string) bool { return text == "" })
}

// flaws is what a player may have noticed in the frames' timing.
type flaws struct {
	texts []string
	// rough is the fraction of the run with uneven or far slower frames. stalled is the fraction spent in stalls.
	rough, stalled float64
}

func (s *Summary) flaws() (f flaws) {
	seconds := float64(s.DurationS)
	for _, finding := range s.Findings {
		f.rough += finding.Share
		for _, stall := range finding.Stalls {
			f.stalled += stall.MS / 1000 / seconds
		}
	}
	if f.rough >= mostOfTheRun {
		f.texts = append(f.texts, "uneven pacing for most of the run")
	} else if f.rough > 0 {
		f.texts = append(f.texts, "uneven pacing for part of the run")
	}
	length := readable.Rounded(seconds, 1)
	if stalls := s.StallCount(); stalls > 0 {
		f.texts = append(f.texts, fmt.Sprintf("%s in %s s", readable.Count(stalls, "stall"), length))
	}
	if len(f.texts) == 0 && s.isOften(s.Spikes) {
		f.texts = append(f.texts, fmt.Sprintf("%d frames in %s s that were long, but too short to be stalls", s.Spikes, length))
	}
	if s.Dip.LengthMS > 0 && f.rough < mostOfTheRun {
		f.rough += s.Dip.LengthMS / 1000 / seconds
		f.texts = append(f.texts, fmt.Sprintf("a slow period of %.1f s, down to %.0f fps at %.1f s", s.Dip.LengthMS/1000, s.Dip.FPS, s.Dip.StartMS/1000))
	}
	return f
}

func (s *Summary) isOften(count int) bool {
	return count > 1 && float64(count) >= oftenPerSecond*float64(s.DurationS)
}

func (s *Summary) smoothness() string {
	rate := fmt.Sprintf("The game drew %.0f fps", s.FPS)
	if s.DisplayedFPS != nil {
		rate = fmt.Sprintf("The player saw %.0f fps", *s.DisplayedFPS)
	}
	flaws := s.flaws()
	flawed := func(verdict string) string {
		return fmt.Sprintf("%s %s, with %s.", verdict, rate, readable.List(flaws.texts))
	}
	switch {
	case len(flaws.texts) > 0 && (s.isOften(s.Late) || flaws.stalled >= stalledShare):
		return flawed("It stuttered.")
	case flaws.rough >= roughShare:
		return flawed("It was not smooth.")
	case len(flaws.texts) > 0:
		return flawed("It was mostly smooth.")
	case len(s.Findings) > 0:
		return fmt.Sprintf("%s, but something is wrong: %s.", rate, lowerFirst(findings.TitleOf(s.Findings[0].ID)))
	case s.Frames < fewestFrames:
		return fmt.Sprintf("%s, but %s cannot show how smooth it is.", rate, readable.Count(s.Frames, "frame"))
	case s.IsSlow:
		return fmt.Sprintf("It was slow. %s, with no stall.", rate)
	case len(s.ModeChange) > 0:
		longest := slices.MaxFunc(s.ModeChange, func(a, b findings.Stall) int { return cmp.Compare(a.MS, b.MS) })
		return fmt.Sprintf("It was smooth, except for %s of up to %.0f ms as the present mode changed. %s.",
			readable.Count(len(s.ModeChange), "late frame"), longest.MS, rate)
	}
	return fmt.Sprintf("It was smooth. %s, with no stall.", rate)
}

func lowerFirst(text string) string { return strings.ToLower(text[:1]) + text[1:] }

func (s *Summary) slowMotion() string {
	if s.SlowMotionS == 0 {
		return ""
	}
	return fmt.Sprintf("Slow motion was on for %.1f s, and every figure includes those frames at their real length.", s.SlowMotionS)
}

func (s *Summary) limit() string {
	held := readable.Rounded(s.HeldFPS, 1)
	busy := fmt.Sprintf("busy for %.0f%% of the time", 100*s.GPUShare)
	switch {
	case s.LoopFigures != nil: // A loop's figures already say where the time went.
		return ""
	case s.Limit == pacing.ByDisplay && s.DisplayHz > 0:
		return "When the game was fast enough, the display set the rate."
	case s.Limit == pacing.ByDisplay:
		return "Vsync was on, so the display most likely held the rate at " + held + " fps."
	case s.Limit == pacing.ByCap && s.IsVsyncOff:
		return "A cap held the usual rate at " + held + " fps."
	case s.Limit == pacing.ByCap:
		return "A cap or vsync held the usual rate at " + held + " fps."
	case s.Limit == pacing.ByGPU && s.GPUShare > 0:
		return "The GPU held the rate back: it was " + busy + "."
	case s.Limit == pacing.ByGPU:
		return "The GPU held the rate back: it was still drawing one frame when the next arrived."
	case s.Limit == pacing.ByCPU:
		return "The CPU most likely held the rate back: the GPU was " + busy + ", and there is no sign of a frame cap."
	case s.GPUShare > 0:
		return "The GPU was " + busy + ", and the file does not show what else limited the frame rate."
	}
	return "The file does not show what limited the frame rate."
}

// undisplayed explains why the game's frame rate differs from the frame rate that the player saw.
func (s *Summary) undisplayed() string {
	var reasons []string
	if s.Generated > 0 {
		reasons = append(reasons, "the driver generated "+readable.Count(s.Generated, "more frame"))
	}
	if s.NeverShown != nil && float64(*s.NeverShown) >= max(notableShare*float64(s.Frames), 2) {
		reason := fmt.Sprintf("%d of its %d frames were never shown", *s.NeverShown, s.Frames)
		// spare is the number of frames beyond what the display can show. Blame the display if those are at least half
		// of the frames that were never shown.
		spare := (float64(s.FPS) - s.DisplayHz) * float64(s.DurationS)
		if s.DisplayHz > 0 && 2*spare >= float64(*s.NeverShown) {
			reason += ", as the display is slower"
		}
		reasons = append(reasons, reason)
	}
	if len(reasons) == 0 {
		return ""
	}
	return fmt.Sprintf("The game drew %.0f fps; %s.", s.FPS, readable.List(reasons))
}

func (s *Summary) screen() string {
	var sentences []string
	if s.DisplayHz > 0 {
		sentences = append(sentences, fmt.Sprintf("The display runs at %.0f Hz.", s.DisplayHz))
	}
	if s.IsComposed {
		sentences = append(sentences, "The frames went through the desktop compositor, as they do in windowed mode.")
	}
	if s.AllowsTearing {
		sentences = append(sentences, "The game allowed tearing.")
	}
	return strings.Join(sentences, " ")
}

func (s *Summary) worstMoment() string {
	if s.WorstMS == 0 {
		return ""
	}
	isWorse := func(late findings.Stall) bool { return late.MS > s.WorstMS }
	start := "The"
	if slices.ContainsFunc(s.ModeChange, isWorse) {
		start = "Apart from the change of present mode, the"
	} else if slices.ContainsFunc(s.StartUp, isWorse) {
		start = "Apart from start-up, the"
	}
	// A frame within 10% of the usual time is not worth calling the worst moment.
	const noticeable = 1.1
	if s.WorstMS < noticeable*s.UsualMS {
		return fmt.Sprintf("%s longest wait for a new frame was %.1f ms.", start, s.WorstMS)
	}
	return fmt.Sprintf("%s worst moment was at %.1f s: a wait of %.1f ms for a new frame, where %.1f ms is usual.", start, s.WorstS, s.WorstMS, s.UsualMS)
}
